package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/** A message from a worker to a broker about the attempts of its job. */
public sealed interface WorkerReport {
    record Started(AttemptId attempt, int slot) implements WorkerReport {
        public Started {
            Require.that(slot >= 0 && slot < Limits.SLOTS_PER_WORKER, "no such slot");
        }
    }

    /** More of a running attempt's standard output or error, from the given offset. */
    record Printed(AttemptId attempt, boolean stderr, long offset, Bytes bytes) implements WorkerReport {
        public Printed {
            Require.that(
                    offset >= 0 && offset <= Limits.LIVE_STREAM_BYTES - bytes.array().length, "too much live output");
        }
    }

    /** A running attempt was stopped for its machine's owner, or goes on. */
    record Suspended(AttemptId attempt, boolean suspended) implements WorkerReport {}

    /** The receipt is the worker's own number for this run, the same each time that it repeats the result. */
    record Finished(AttemptResult result, long receipt) implements WorkerReport {}

    /**
     * The attempt was withdrawn or lost its slot, and has no result.
     *
     * @param cancelledMillis how long it had run, if its own broker killed it
     * @param receipt as for a result, if there is such a time to charge for
     */
    record Dropped(AttemptId attempt, long cancelledMillis, long receipt) implements WorkerReport {
        public static Dropped free(AttemptId attempt) {
            return new Dropped(attempt, 0, 0);
        }
    }

    /** The attempt was stopped at its lease's time limit. It is reported as dropped next. */
    record OverTime(AttemptId attempt, long limitMillis) implements WorkerReport {
        public OverTime {
            Require.that(limitMillis > 0 && limitMillis < Long.MAX_VALUE, "bad time limit");
        }
    }

    /** The worker has just repeated every attempt and result that it holds for the job, and has no others. */
    record CaughtUp() implements WorkerReport {}

    /** How many bytes the worker has of the job's software and large inputs that it is fetching, or zero of zero. It is only shown. */
    record Fetching(long done, long total) implements WorkerReport {
        public Fetching {
            Require.that(done >= 0 && done <= total && total <= Limits.BLOB_BYTES, "bad progress");
        }
    }

    /** It is sent again until an {@link BrokerInstruction.Reply} with its id comes. */
    record Ask(long id, FolderQuery query) implements WorkerReport {}
}
