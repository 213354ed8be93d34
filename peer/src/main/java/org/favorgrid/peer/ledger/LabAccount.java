package org.favorgrid.peer.ledger;

/**
 * What this lab has given to one other lab and received from it, in core-seconds.
 *
 * @param balance what this lab still owes it. Never below zero, so a lab gains nothing by taking a new identity.
 */
public record LabAccount(double given, double received, double balance) {
    public static final LabAccount NONE = new LabAccount(0, 0, 0);

    public LabAccount plus(Favor favor) {
        double amount = favor.coreSeconds();
        return favor.direction() == Favor.Direction.RECEIVED
                ? new LabAccount(given, received + amount, balance + amount)
                : new LabAccount(given + amount, received, Math.max(0, balance - amount));
    }

    /**
     * The other lab's weight when slots are scarce. A contributor whose balance is spent stays ahead of free
     * riders, but only while it has given a quarter of what it took. So one early favor does not pay for ever.
     */
    public double standing() {
        return balance + (received >= given / 4 ? Math.sqrt(received) : 0);
    }

    /** An estimate of the account that the other lab keeps of this one. */
    public LabAccount seenFromThere() {
        return new LabAccount(/* given= */ received, /* received= */ given, Math.max(0, given - received));
    }

    /** As if so much had never been received. What was lent against it stays lent. */
    public LabAccount withoutReceived(double amount) {
        return new LabAccount(given, Math.max(0, received - amount), Math.max(0, balance - amount));
    }
}
