package org.favorgrid.protocol;

import java.util.List;

/** Everything that travels on a link. Towards a lender, a borrowing peer speaks as its brokers do. */
public sealed interface Message {
    // From a broker.

    /**
     * The job's standing wish, which replaces its last.
     *
     * @param slots how many it wants in all, those it holds included
     * @param avoid workers that it has no use for now
     * @param ageMillis how long the job has had attempts out, which bounds the credit for one that the peer did not
     *     see leave
     */
    record Demand(JobId job, int slots, boolean homeOnly, List<Site> avoid, long ageMillis) implements Message {
        public Demand {
            avoid = List.copyOf(avoid);
            Require.that(slots >= 0 && ageMillis >= 0, "negative demand");
        }
    }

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
     */
    record Supply(JobId job, LabId lab, String labName, String obstacle, int slots, List<String> workers)
            implements Message {
        public static final int MOST_WORKERS = 16;

        public Supply {
            Names.check(labName);
            workers = List.copyOf(workers);
            workers.forEach(Names::check);
            Require.that(slots >= 0 && workers.size() <= MOST_WORKERS, "bad supply");
        }
    }

    /** Also sent to the slot's worker. */
    record Granted(JobId job, Lease lease) implements Message {}

    /** Also sent to the slot's worker, which lets the running attempt go on until another job sends one. */
    record Revoked(JobId job, Lease lease) implements Message {}

    record WorkerLost(JobId job, Site site) implements Message {}

    record FromWorker(JobId job, Site site, Report report) implements Message {}

    // Between a worker and its peer.

    /**
     * A worker's first message on each link.
     *
     * @param sandboxed a worker without a sandbox serves only its own lab
     * @param jobs those that it holds an attempt or a result for
     */
    record Hello(int slots, boolean sandboxed, List<Attribute> attributes, List<Occupied> occupied, List<JobId> jobs)
            implements Message {
        public Hello {
            attributes = List.copyOf(attributes);
            occupied = List.copyOf(occupied);
            jobs = List.copyOf(jobs);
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

    /** The last message on a link that the peer will not serve. */
    record Refused(String reason) implements Message {}
}
