package org.favorgrid.web.snapshot;

import org.favorgrid.peer.lab.LabRelation;
import org.favorgrid.peer.ledger.LabAccount;

/**
 * A lab of the grid in a table. Its size is as it reports it. Favors are between it and this lab, in core-seconds.
 *
 * @param accepted this lab's jobs may go there
 * @param weLend its jobs may run here
 * @param acceptance which side waits for the other
 * @param reached how it is reached, or nothing
 * @param lends its slots that any other lab holds
 * @param borrows the slots that it holds in any other lab
 * @param balance what this lab owes it
 */
public record LabRow(
        String id,
        String name,
        boolean self,
        boolean online,
        boolean accepted,
        boolean weLend,
        Acceptance acceptance,
        String problem,
        String reached,
        int workers,
        int slots,
        int slotsBusy,
        boolean wantsSlots,
        long lends,
        long borrows,
        double given,
        double received,
        double balance) {

    /** A lab of which only the favors are left. */
    public static LabRow removed(String id, String name, LabAccount account) {
        return new LabRow(
                id,
                name,
                false,
                false,
                false,
                false,
                Acceptance.SETTLED,
                "it was removed",
                "",
                0,
                0,
                0,
                false,
                0,
                0,
                account.given(),
                account.received(),
                account.balance());
    }

    /**
     * Whether the operator of this lab, or of the other, has yet to accept.
     *
     * @param note says so in words, or is empty
     */
    public record Acceptance(boolean awaitsOurs, boolean awaitsIts, boolean hasAcceptedUs, String note) {
        static final Acceptance SETTLED = new Acceptance(false, false, false, "");

        static Acceptance of(LabRelation relation) {
            return new Acceptance(
                    relation.awaitsAcceptance(),
                    relation.awaitsTheirAcceptance(),
                    relation.hasAcceptedUs(),
                    relation.awaitsAcceptance() ? relation.origin() + "; " + relation.waiting() : relation.waiting());
        }
    }

    /** Slots of one lab that another holds now. */
    public record Loan(String lender, String borrower, int slots) {}
}
