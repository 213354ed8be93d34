package org.favorgrid.peer.ledger;

/**
 * This lab's dealings with one other, in core-seconds.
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
     * The other lab's weight when slots are scarce. History keeps a contributor whose balance is spent ahead of free
     * riders; the condition stops one early favor from paying for ever.
     */
    public double standing() {
        return balance + (received >= given / 4 ? Math.sqrt(received) : 0);
    }

    /** As if so much had never been received. What was lent against it stays lent. */
    public LabAccount withoutReceived(double amount) {
        return new LabAccount(given, Math.max(0, received - amount), Math.max(0, balance - amount));
    }
}
