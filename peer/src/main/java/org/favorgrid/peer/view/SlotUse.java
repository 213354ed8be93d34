package org.favorgrid.peer.view;

/**
 * How many slots are in each use. Every slot is counted once.
 *
 * @param own slots that run this lab's jobs
 * @param lent slots that run other labs' jobs
 * @param owner slots whose machine is in use by its owner
 * @param out slots that are drained, disabled or paused
 */
public record SlotUse(int own, int lent, int owner, int out, int idle) {
    public static final SlotUse NONE = new SlotUse(0, 0, 0, 0, 0);

    public int busy() {
        return own + lent;
    }

    public int total() {
        return own + lent + owner + out + idle;
    }

    public SlotUse plus(SlotUse other) {
        return new SlotUse(own + other.own, lent + other.lent, owner + other.owner, out + other.out, idle + other.idle);
    }
}
