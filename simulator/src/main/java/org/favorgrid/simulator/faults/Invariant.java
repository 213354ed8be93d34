package org.favorgrid.simulator.faults;

import java.util.function.Supplier;

/** The properties that must hold in every simulated run, whatever the faults. */
public enum Invariant {
    ONE_RESULT("each task ends with exactly one result, and the right one"),
    ONE_PASS("each item of a stream passes each stage once"),
    ONE_LEASE("no slot has two leases"),
    NO_OVERDRAFT("no counted resource is overdrawn"),
    ONE_FAVOR("no favor counts twice"),
    JOBS_END("every job ends once the faults stop"),
    NO_EXCEPTION("no core throws");

    public final String claim;

    Invariant(String claim) {
        this.claim = claim;
    }

    /** Ends the run with a violation of this invariant, unless the condition holds. */
    void require(boolean holds, Supplier<String> otherwise) {
        if (!holds) {
            throw new InvariantViolation(this, otherwise.get());
        }
    }
}
