package org.favorgrid.protocol;

import java.util.List;

/** Everything that travels on a link. Towards a lender, a borrowing peer speaks as its brokers do. */
public sealed interface Message {
    // From a broker.

    /**
     * The job's standing wish, which replaces its last.
     *
     * @param slots how many it wants for first attempts, those it holds included
     * @param spare how many more it could use for replicas, if nobody has a first attempt for them
     * @param avoid where it has no use for more slots now
     * @param ageMillis how long the job has had attempts out, which bounds the credit for one that the peer did not
     *     see leave
     */
    record Demand(JobId job, int slots, int spare, boolean homeOnly, Barred avoid, long ageMillis) implements Message {
        public Demand {
            Require.that(
                    slots >= 0 && spare >= 0 && slots <= Integer.MAX_VALUE - spare && ageMillis >= 0, "bad demand");
        }

        public static Demand of(JobId job, int slots, boolean homeOnly) {
            return new Demand(job, slots, 0, homeOnly, Barred.NONE, 0);
        }
    }

    /** The job's largest inputs, so that slots which hold them can be preferred. It comes just before the first demand. */
    record Inputs(JobId job, List<Blob> blobs) implements Message {
        public static final int MOST = 1024;

        public Inputs {
            blobs = List.copyOf(blobs);
            Require.that(blobs.size() <= MOST, "too many inputs");
        }
    }

    /** That lab returned a wrong result, and loses the credit for all its work on this job. */
    record Disown(JobId job, LabId lab) implements Message {}

    /** Also comes from a worker whose slot has gone unused. */
    record Release(JobId job, Lease lease) implements Message {}

    record ToWorker(JobId job, Site site, Order order) implements Message {}

    /** The job is over: its attempts are killed and its results forgotten. */
    record Ended(JobId job) implements Message {}

    /** The job's broker is out of reach: its leases end, but running attempts go on and results are kept. */
    record Away(JobId job) implements Message {}

    // To a broker.

    /**
     * What one lab has, so that a broker can say why it waits.
     *
     * @param obstacle why the job cannot use that lab now, such as "is offline", or nothing. Its leases there are over.
     * @param workers a few of them, to tell whether a retry has anywhere else to go
     * @param holds those of the job's largest inputs that are in that lab
     */
    record Supply(
            JobId job, LabId lab, String labName, String obstacle, int slots, List<String> workers, List<Blob> holds)
            implements Message {
        public static final int MOST_WORKERS = 16;

        public Supply {
            Names.check(labName);
            workers = List.copyOf(workers);
            workers.forEach(Names::check);
            holds = List.copyOf(holds);
            Require.that(slots >= 0 && workers.size() <= MOST_WORKERS && holds.size() <= Inputs.MOST, "bad supply");
        }

        public static Supply none(JobId job, LabId lab, String labName, String obstacle) {
            return new Supply(job, lab, labName, obstacle, 0, List.of(), List.of());
        }
    }

    /**
     * Also sent to the slot's worker.
     *
     * @param sandboxed a task there has no effect but its outputs
     * @param room the most input bytes that a task there may have
     * @param holds those of the job's largest inputs that the worker has
     */
    record Granted(JobId job, Lease lease, boolean sandboxed, long room, List<Blob> holds) implements Message {
        public Granted {
            holds = List.copyOf(holds);
            Require.that(holds.size() <= Inputs.MOST, "too many inputs");
        }
    }

    /** Also sent to the slot's worker, which lets the running attempt go on until another job sends one. */
    record Revoked(JobId job, Lease lease) implements Message {}

    record WorkerLost(JobId job, Site site) implements Message {}

    record FromWorker(JobId job, Site site, Report report) implements Message {}

    // Between a worker and its peer.

    /**
     * A worker's first message on each link.
     *
     * @param sandboxed a worker without a sandbox serves only its own lab
     * @param room the most input bytes that a task may have
     * @param jobs those that it holds an attempt or a result for
     * @param cached the large inputs that it keeps
     */
    record Hello(
            int slots,
            boolean sandboxed,
            long room,
            List<Attribute> attributes,
            List<Occupied> occupied,
            List<JobId> jobs,
            List<Cached> cached)
            implements Message {
        public Hello {
            attributes = List.copyOf(attributes);
            occupied = List.copyOf(occupied);
            jobs = List.copyOf(jobs);
            cached = List.copyOf(cached);
            Require.that(slots >= 1 && slots <= Limits.SLOTS_PER_WORKER, "bad number of slots");
            Require.that(occupied.stream().allMatch(o -> o.slot() >= 0 && o.slot() < slots), "no such slot");
        }

        public record Occupied(int slot, JobId job) {}
    }

    /** Asks a worker to repeat what it holds for the job. */
    record CatchUp(JobId job) implements Message {}

    /** A slot without a lease has no attempt running any more. */
    record Vacated(int slot) implements Message {}

    // Between an operator and the peer.

    /** The peer reads its members again, which the operator may have changed, and answers with its status. */
    record AskStatus() implements Message {}

    record Status(LabStatus status) implements Message {}

    /** The peer will not serve this link, or this job. */
    record Refused(String reason) implements Message {}
}
