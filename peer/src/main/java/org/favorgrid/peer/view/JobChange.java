package org.favorgrid.peer.view;

import static java.util.Objects.requireNonNull;

import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.JobPriority;

/** Something that a user or an operator does to a job in the queue. The priority counts only where that is what is set. */
public record JobChange(Action action, int priority) {
    public enum Action {
        HOLD,
        RELEASE,
        PRIORITY,
        CANCEL
    }

    public static final JobChange HOLD = new JobChange(Action.HOLD, 0);
    public static final JobChange RELEASE = new JobChange(Action.RELEASE, 0);
    public static final JobChange CANCEL = new JobChange(Action.CANCEL, 0);

    public JobChange {
        requireNonNull(action);
        if (!JobPriority.isValid(priority)) {
            throw new FavorException("a priority is a whole number from -1,000,000 to 1,000,000. Jobs start at 0.");
        }
    }

    public static JobChange priority(int priority) {
        return new JobChange(Action.PRIORITY, priority);
    }
}
