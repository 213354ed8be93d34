package org.favorgrid.simulator.faults;

/** Ends a simulated run in which an invariant has failed. */
final class InvariantViolation extends RuntimeException {
    final Invariant check;

    InvariantViolation(Invariant check, String how) {
        super(how);
        this.check = check;
    }
}
