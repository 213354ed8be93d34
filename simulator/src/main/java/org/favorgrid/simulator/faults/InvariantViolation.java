package org.favorgrid.simulator.faults;

/** A check has failed. */
final class InvariantViolation extends RuntimeException {
    final Invariant check;

    InvariantViolation(Invariant check, String how) {
        super(how);
        this.check = check;
    }
}
