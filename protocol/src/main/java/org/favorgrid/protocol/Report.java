package org.favorgrid.protocol;

/** What a worker tells a broker. */
public sealed interface Report {
    record Started(AttemptId attempt, int slot) implements Report {}

    /** More of a running attempt's standard output or error, from the given offset. */
    record Printed(AttemptId attempt, boolean stderr, long offset, Bytes bytes) implements Report {}

    record Finished(Result result) implements Report {}

    /** The attempt was withdrawn or lost its slot, and has no result. */
    record Dropped(AttemptId attempt) implements Report {}

    /** The worker has just repeated every attempt and result that it holds for the job, and has no others. */
    record CaughtUp() implements Report {}
}
