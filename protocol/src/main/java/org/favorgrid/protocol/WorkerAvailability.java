package org.favorgrid.protocol;

import org.favorgrid.base.Texts;

/**
 * Whether a worker takes new attempts.
 *
 * @param reason what it waits for, such as "the keyboard was used 2 min ago"; or, while it is open, what is amiss
 */
public record WorkerAvailability(State state, String reason) {
    public static final WorkerAvailability OPEN = new WorkerAvailability(State.OPEN, "");

    public enum State {
        OPEN,
        /** Its owner uses the machine, or might be. */
        OWNER,
        PAUSED,
        DRAINING
    }

    public WorkerAvailability {
        reason = Texts.brief(reason, Limits.TEXT_CHARS);
    }

    public boolean isOpen() {
        return state == State.OPEN;
    }
}
