package org.favorgrid.protocol;

/** What a worker tells a broker. */
public sealed interface Report {
    record Started(AttemptId attempt, int slot) implements Report {
        public Started {
            Require.that(slot >= 0 && slot < Limits.SLOTS_PER_WORKER, "no such slot");
        }
    }

    /** More of a running attempt's standard output or error, from the given offset. */
    record Printed(AttemptId attempt, boolean stderr, long offset, Bytes bytes) implements Report {
        public Printed {
            Require.that(
                    offset >= 0 && offset <= Limits.LIVE_STREAM_BYTES - bytes.array().length, "too much live output");
        }
    }

    /** A running attempt was stopped for its machine's owner, or goes on. */
    record Suspended(AttemptId attempt, boolean suspended) implements Report {}

    /** The receipt is the worker's own number for this run, the same each time that it repeats the result. */
    record Finished(Result result, long receipt) implements Report {}

    /**
     * The attempt was withdrawn or lost its slot, and has no result.
     *
     * @param cancelledMillis how long it had run, if its own broker killed it
     * @param receipt as for a result, if there is such a time to charge for
     */
    record Dropped(AttemptId attempt, long cancelledMillis, long receipt) implements Report {
        public static Dropped free(AttemptId attempt) {
            return new Dropped(attempt, 0, 0);
        }
    }

    /** The worker has just repeated every attempt and result that it holds for the job, and has no others. */
    record CaughtUp() implements Report {}

    /** It is sent again until an {@link Order.Reply} with its id comes. */
    record Ask(long id, FolderQuery query) implements Report {}
}
