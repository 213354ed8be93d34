package org.favorgrid.peer.view;

/**
 * Counts of slots by state: running this lab's jobs, lent, in use by the owner, out of service or idle. Every slot is counted once.
 *
 * @param own slots that run this lab's jobs
 * @param lent slots that run other labs' jobs
 * @param owner slots whose machine is in use by its owner
 * @param out slots that are drained, disabled or paused
 */
public record SlotCounts(int own, int lent, int owner, int out, int idle) {
    public static final SlotCounts NONE = new SlotCounts(0, 0, 0, 0, 0);

    public int busy() {
        return own + lent;
    }

    public int total() {
        return own + lent + owner + out + idle;
    }

    public SlotCounts plus(SlotCounts other) {
        return new SlotCounts(
                own + other.own, lent + other.lent, owner + other.owner, out + other.out, idle + other.idle);
    }
}
