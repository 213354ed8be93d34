package org.favorgrid.peer.core;

import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.TaskDurationEstimator;

/** How long one of a job's tasks is expected to take: as declared, as its results here show, or as its own lab has found. */
final class ExpectedTaskTime {
    final TaskDurationEstimator results = new TaskDurationEstimator();
    private final long declaredMillis;
    private long learntMillis;
    private long toldMillis;

    /** Its tasks have saved checkpoints, so any stretch of time is of use to them. */
    private boolean savesCheckpoints;

    ExpectedTaskTime(long declaredMillis) {
        this.declaredMillis = declaredMillis;
    }

    /** It is zero while unknown. */
    long millis() {
        return Math.max(declaredMillis, savesCheckpoints ? 0 : Math.max(learntMillis, toldMillis));
    }

    void told(long millis) {
        toldMillis = millis;
    }

    /** Returns whether {@link #millis} has changed. It moves in steps, since each change calls for a new survey. */
    boolean learn(AttemptResult result) {
        long before = millis();
        savesCheckpoints |= result.outcome() == AttemptOutcome.CHECKPOINTED;
        if (result.outcome() == AttemptOutcome.SUCCEEDED) {
            results.finished(result.millis());
            long expected = (results.expectedMillis() + 999) / 1000 * 1000;
            learntMillis = expected > learntMillis || expected < learntMillis / 10 * 9 ? expected : learntMillis;
        }
        return millis() != before;
    }
}
