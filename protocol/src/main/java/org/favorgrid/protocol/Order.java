package org.favorgrid.protocol;

/** What a broker tells a worker. */
public sealed interface Order {
    /** Comes before the first attempt on a lease. */
    record Configure(Lease lease, Setting setting) implements Order {}

    record Run(Lease lease, Attempt attempt) implements Order {}

    /** Takes an attempt back if it has not started or, with {@code kill}, in any case. */
    record Withdraw(AttemptId attempt, boolean kill) implements Order {}

    /**
     * The result is journalled or unwanted, so the worker may forget it.
     *
     * @param accepted it has just become its task's result
     */
    record Forget(AttemptId attempt, boolean accepted) implements Order {}
}
