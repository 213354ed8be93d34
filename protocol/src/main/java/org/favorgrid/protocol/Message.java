package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.expr.WorkerAttribute;

/**
 * Every message that brokers, peers and workers send to each other. A peer that borrows slots sends the lending peer
 * the same messages that a broker would.
 */
public sealed interface Message {
    // From a broker.

    /**
     * The number of slots that the job wants. It replaces the job's last demand.
     *
     * @param slots how many it wants for first attempts, those it holds included
     * @param spare how many more it could use for replicas, if nobody has a first attempt for them
     * @param avoid where it has no use for more slots now
     * @param ageMillis how long the job has had attempts out, which bounds the credit for one that the peer did not
     *     see leave
     */
    record Demand(JobId job, int slots, int spare, boolean homeOnly, AvoidList avoid, long ageMillis)
            implements Message {
        public Demand {
            Require.that(
                    slots >= 0 && spare >= 0 && slots <= Integer.MAX_VALUE - spare && ageMillis >= 0, "bad demand");
        }

        public static Demand of(JobId job, int slots, boolean homeOnly) {
            return new Demand(job, slots, 0, homeOnly, AvoidList.NONE, 0);
        }
    }

    /**
     * The job's needs and its largest inputs. It comes just before the first demand, unless it would be empty.
     *
     * @param inputs its largest, so that slots which hold them can be preferred
     */
    record Introduction(JobId job, TaskNeeds needs, List<Blob> inputs) implements Message {
        public static final int MAX_INPUTS = 1024;

        public Introduction {
            inputs = List.copyOf(inputs);
            Require.that(inputs.size() <= MAX_INPUTS, "too many inputs");
        }

        public boolean saysNothing() {
            return inputs.isEmpty() && needs.equals(TaskNeeds.NONE);
        }
    }

    /** That worker fails tasks of this job which succeed elsewhere. */
    record Blame(JobId job, WorkerId site, String cause) implements Message {
        public Blame {
            cause = Texts.brief(cause, 300);
        }
    }

    /** That lab returned a wrong result, and loses the credit for all its work on this job. */
    record Disown(JobId job, LabId lab) implements Message {}

    /** Gives a slot back. A worker sends it too, when its slot has gone unused. */
    record Release(JobId job, Lease lease) implements Message {}

    record ToWorker(JobId job, WorkerId site, BrokerInstruction order) implements Message {}

    /** The job is over: its attempts are killed and its results forgotten. A broker's own peer says it back, to show that it has heard. */
    record Ended(JobId job) implements Message {}

    /** The job's broker is out of reach: its leases end, but running attempts go on and results are kept. */
    record Away(JobId job) implements Message {}

    /** The progress of the whole job. A broker sends it only to its own peer, and only after {@link Watched}. */
    record Progress(JobId job, JobProgress progress) implements Message {}

    /** Why the whole job's tasks have failed so far. A broker sends it only to its own peer, and only if the job has a page. */
    record Failures(JobId job, List<TaskFailure> groups) implements Message {
        public Failures {
            groups = List.copyOf(groups);
            Require.that(groups.size() <= TaskFailure.MAX_GROUPS, "too many failures");
        }
    }

    /** How the whole job has ended. It goes to the job's own peer, just before {@link Ended}. */
    record Outcome(JobId job, JobProgress.State state) implements Message {}

    /** Comes first on each link of a run but its first, so that a run can be told of a cancellation that it has missed. */
    record Reconnected(JobId job) implements Message {}

    // Between two labs' peers.

    /** What the sender allows the receiver. It comes first on each link, and again whenever it changes. */
    record Consent(LabGrants grants) implements Message {}

    /** One JGroups message, as JGroups wrote it. It holds a {@link Gossip}. */
    record GridFrame(Bytes bytes) implements Message {}

    /**
     * The receiver's jobs that the sender's workers may hold attempts or results for, and that have no demand there
     * now. It replaces the last such list on this link. The receiver says which of them have ended.
     */
    record Unclaimed(List<JobId> jobs) implements Message {
        public static final int MAX_JOBS = 1000;

        public Unclaimed {
            jobs = List.copyOf(jobs);
            Require.that(jobs.size() <= MAX_JOBS, "too many jobs");
        }
    }

    /** From a restored peer to the copy that was backed up, which stops if that is a later contact of its own lab. */
    record Successor(SignedContact contact) implements Message {}

    // From a borrowing peer to a lending one.

    /** The job is on hold. Its leases end and its attempts stop, after saving if they can. A peer tells its workers too. */
    record Vacate(JobId job) implements Message {}

    /** Orders the job among those of its own lab. */
    record Prioritized(JobId job, JobPriority priority) implements Message {}

    /** How long the job's tasks have been found to take. */
    record TaskTime(JobId job, long millis) implements Message {}

    // To a broker.

    /** The peer shows the job at this address, unless that is empty, and wants to hear of its progress. */
    record Watched(String page) implements Message {}

    /** The lab's operator has cancelled the job. */
    record Cancelled() implements Message {}

    /** A message for the broker of one job. */
    sealed interface ToBroker {
        JobId job();
    }

    /**
     * What one lab has, so that a broker can say why it waits.
     *
     * @param obstacle why the job cannot use that lab now, such as "is offline", or nothing. Its leases there are over.
     * @param slots how many attempts its matching workers could hold
     * @param workers a few of those, to tell whether a retry has anywhere else to go
     * @param heldUp a few more that match, but are drained, paused or in use by their owners
     * @param holds those of the job's largest inputs that are in that lab
     * @param excluded its other workers
     * @param maxTaskMillis the longest that a task may run on any matching worker, or zero if none matches
     */
    record Supply(
            JobId job,
            LabId lab,
            String labName,
            String obstacle,
            int slots,
            List<String> workers,
            List<String> heldUp,
            List<Blob> holds,
            List<ExclusionReason> excluded,
            long maxTaskMillis)
            implements Message, ToBroker {
        public static final int MAX_WORKERS = 16;

        /** The obstacle of a lab that this one would send jobs to, but that does not lend to it. */
        public static final String NOT_LENDING = "has not accepted this lab";

        /** The start of the obstacle of a lab that this one sends no jobs to. */
        public static final String NOT_ACCEPTED = "is not accepted";

        /** The obstacle of every other lab while the operator keeps the job at home. */
        public static final String KEPT_HOME = "is barred by the operator";

        public Supply {
            MemberNames.check(labName);
            workers = List.copyOf(workers);
            workers.forEach(MemberNames::checkWorker);
            heldUp = List.copyOf(heldUp);
            heldUp.forEach(MemberNames::checkWorker);
            excluded = List.copyOf(excluded);
            Require.that(excluded.size() <= ExclusionReason.MAX_COUNT, "too many reasons");
            holds = List.copyOf(holds);
            Require.that(
                    slots >= 0
                            && Math.max(workers.size(), heldUp.size()) <= MAX_WORKERS
                            && holds.size() <= Introduction.MAX_INPUTS,
                    "bad supply");
        }

        public static Supply none(JobId job, LabId lab, String labName, String obstacle) {
            return new Supply(job, lab, labName, obstacle, 0, List.of(), List.of(), List.of(), List.of(), 0);
        }
    }

    /**
     * What a broker needs to know of the labs that its job is not told to, in a grid that is too large to ask them all.
     *
     * @param note counts those labs by cause, in words
     * @param searching more of them are about to be asked, so the supplies so far are not all that there are
     * @param withdrawn labs that are no longer asked, and whose {@link Supply} no longer holds
     */
    record OtherLabs(JobId job, String note, boolean searching, List<LabId> withdrawn) implements Message, ToBroker {
        public OtherLabs {
            note = Texts.brief(note, 300);
            withdrawn = List.copyOf(withdrawn);
        }
    }

    /**
     * The job has a lease on a slot. The slot's worker gets this message too.
     *
     * @param sandboxed a task there has no effect but its outputs
     * @param room the most input bytes that a task there may have
     * @param holds those of the job's largest inputs that the worker has
     * @param maxTaskMillis the worker stops an attempt that has held the slot for this long
     */
    record Granted(
            JobId job,
            Lease lease,
            ResourceRequest shape,
            boolean sandboxed,
            long room,
            List<Blob> holds,
            long maxTaskMillis)
            implements Message, ToBroker {
        public Granted {
            holds = List.copyOf(holds);
            Require.that(holds.size() <= Introduction.MAX_INPUTS, "too many inputs");
            Require.that(maxTaskMillis > 0, "bad time limit");
        }

        /** A lease on which attempts may run for any time. */
        public Granted(JobId job, Lease lease, ResourceRequest shape, boolean sandboxed, long room, List<Blob> holds) {
            this(job, lease, shape, sandboxed, room, holds, Long.MAX_VALUE);
        }
    }

    /**
     * The lease has ended. The slot's worker gets this message too, and lets the running attempt go on until another
     * job sends one.
     */
    record Revoked(JobId job, Lease lease) implements Message, ToBroker {}

    record WorkerLost(JobId job, WorkerId site, Cause cause) implements Message, ToBroker {
        public enum Cause {
            UNKNOWN,
            TIME_UP,
            /** It was a pilot's, and its cluster wanted the node back. */
            SURRENDERED
        }
    }

    /** The job gets no slots, for this reason, or is released if that is empty. A hold is repeated on each link. */
    record Held(JobId job, String reason) implements Message, ToBroker {
        public Held {
            reason = Texts.brief(reason, 300);
        }
    }

    record FromWorker(JobId job, WorkerId site, WorkerReport report) implements Message, ToBroker {}

    // Between a worker and its peer.

    /**
     * A worker's first message on each link.
     *
     * @param sandboxed a worker without a sandbox serves only its own lab
     * @param millisLeft until it is stopped, as a cluster's pilot is; or {@link Long#MAX_VALUE}
     * @param jobs those that it holds an attempt or a result for
     * @param cached the large inputs that it keeps
     */
    record Hello(
            WorkerCapacity capacity,
            boolean sandboxed,
            long millisLeft,
            Condition condition,
            List<Occupied> occupied,
            List<JobId> jobs,
            List<CachedBlob> cached)
            implements Message {
        public Hello {

            occupied = List.copyOf(occupied);
            jobs = List.copyOf(jobs);
            cached = List.copyOf(cached);
            Require.that(millisLeft >= 0, "negative time left");
            Require.that(occupied.stream().allMatch(o -> o.slot() >= 0 && o.slot() < capacity.slots()), "no such slot");
        }

        public record Occupied(int slot, JobId job, ResourceRequest shape) {}
    }

    /** What can change about a worker. It sends this again whenever it does. */
    record Condition(WorkerAvailability availability, List<WorkerAttribute> attributes) implements Message {
        public Condition {
            attributes = List.copyOf(attributes);
            Require.that(attributes.size() <= WorkerAttribute.MAX_COUNT, "a worker can have at most 256 attributes");
        }
    }

    /** The pool that the peer has put the worker in, which a task's conditions may read. */
    record InPool(String pool) implements Message {
        public InPool {
            MemberNames.check(pool);
        }
    }

    /** The attempt that runs on without a lease in this slot is in the way of a larger one. */
    record Evict(int slot) implements Message {}

    /** Asks a worker to repeat what it holds for the job. */
    record CatchUp(JobId job) implements Message {}

    /** A slot without a lease has no attempt running any more. */
    record Vacated(int slot) implements Message {}

    /** Nothing runs on the worker, and it holds so many results that no broker has collected. */
    record Holding(int results) implements Message {}

    // Between a cluster and the peer. The cluster is one worker of the lab, and its pilots share its key.

    /** Comes before a hello: the worker on this link goes by {@link Identity#pilot}. */
    record AsPilot(String name) implements Message {
        public AsPilot {
            MemberNames.check(name);
        }
    }

    /** A pilot's last message, when its cluster wants the node back. */
    record Surrender() implements Message {}

    /** The note says how the cluster stands, for the operator. */
    record AskWants(String note) implements Message {
        public AskWants {
            note = Texts.brief(note, Limits.TEXT_CHARS);
        }
    }

    /** The lab's own jobs that lack slots, and the workers of this cluster's pilots. */
    record Wants(List<Job> jobs, List<Pilot> pilots) implements Message {
        public Wants {
            jobs = List.copyOf(jobs);
            pilots = List.copyOf(pilots);
        }

        /**
         * One job.
         *
         * @param tasks that have no slot
         * @param taskMillis as declared or learnt, or zero
         * @param outlastedMillis as in {@link TaskDurationEstimator}
         * @param unfit why more pilots would be of no use to it, or nothing
         */
        public record Job(int tasks, int cpus, long taskMillis, long outlastedMillis, String unfit) {}

        public record Pilot(String name, boolean busy) {}
    }

    // Between an operator and the peer.

    /** The peer reads its members again, which the operator may have changed, and answers with its status. */
    record AskStatus() implements Message {}

    record Status(LabStatus status) implements Message {}

    /** Comes before a status, as {@link LabStatusMessages} says. */
    record Workers(List<LabStatus.Worker> workers) implements Message {
        public Workers {
            workers = List.copyOf(workers);
        }
    }

    /** The peer will not serve this link, or this job. */
    record Refused(String reason) implements Message {}
}
