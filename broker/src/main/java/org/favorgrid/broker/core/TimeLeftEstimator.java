package org.favorgrid.broker.core;

import java.util.HashMap;
import java.util.Map;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.JobProgress;

/**
 * Estimates how long the rest of a job will take. It counts only the time for which tasks ran, so waiting for a slot
 * does not make them seem longer. Times are milliseconds since the run began.
 */
public final class TimeLeftEstimator {
    /** When each running attempt began, by its serial number. Replicas are left out. */
    private final Map<Long, Long> starts = new HashMap<>();

    /** The time for which tasks have run, summed over the tasks. */
    private long taskMillis;

    private int finished;
    private int running;
    private long counted;

    public void note(BrokerEffect effect, long time) {
        if (effect instanceof BrokerEffect.Started started && !started.replica()) {
            starts.put(started.attempt().serial(), time);
        } else if (effect instanceof BrokerEffect.Accept accept) {
            finish(accept.result().attempt());
        } else if (effect instanceof BrokerEffect.Hold hold) {
            finish(hold.result().attempt());
        } else if (effect instanceof BrokerEffect.GiveUp) {
            finished++;
        } else if (effect instanceof BrokerEffect.Saved saved) {
            starts.remove(saved.result().attempt().serial());
        } else if (effect instanceof BrokerEffect.Failed failed) {
            starts.remove(failed.result().attempt().serial());
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            starts.remove(abandoned.attempt().serial());
        }
    }

    /** So many tasks run from this time on. */
    public void running(int tasks, long time) {
        taskMillis += running * (time - counted);
        counted = time;
        running = tasks;
    }

    /** The time that so many tasks, the running ones included, will take. It is unknown until one has finished, and while none runs. */
    public long millisLeft(int unfinished) {
        if (finished == 0 || running == 0) {
            return JobProgress.UNKNOWN;
        }
        long underWay =
                starts.values().stream().mapToLong(start -> counted - start).sum();
        double mean = (double) Math.max(0, taskMillis - underWay) / finished;
        return Math.max(0, Math.round((mean * unfinished - underWay) / running));
    }

    private void finish(AttemptId attempt) {
        starts.remove(attempt.serial());
        finished++;
    }
}
