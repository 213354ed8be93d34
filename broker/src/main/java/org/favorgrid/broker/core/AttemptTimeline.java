package org.favorgrid.broker.core;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.WorkerId;

/** Records when attempts start and end in a sample of a job's slots, for the job's web page. Its size does not grow with the job. */
public final class AttemptTimeline {
    private static final int MAX_SLOTS = 48;
    private static final int MAX_WITH_REPLICAS = 64;

    /** A slot that has been empty this long makes way for another. */
    private static final long STALE_MILLIS = 10_000;

    private record Lane(WorkerId site, int slot) {}

    /** The slots that are followed, each with the time since which it has been empty. */
    private final Map<Lane, Long> lanes = new HashMap<>();

    private final Map<Long, JobProgress.Span> open = new HashMap<>();
    private final Map<Long, JobProgress.Span> news = new LinkedHashMap<>();

    /** Notes an effect. The time is in milliseconds since the run began. */
    public void note(BrokerEffect effect, long time) {
        if (effect instanceof BrokerEffect.Started started) {
            start(started, time);
        } else if (effect instanceof BrokerEffect.Accept accept) {
            end(accept.result().attempt(), JobProgress.Fate.SUCCEEDED, time);
        } else if (effect instanceof BrokerEffect.Hold hold) {
            end(hold.result().attempt(), JobProgress.Fate.SUCCEEDED, time);
        } else if (effect instanceof BrokerEffect.Saved saved) {
            end(saved.result().attempt(), JobProgress.Fate.CHECKPOINTED, time);
        } else if (effect instanceof BrokerEffect.Failed failed) {
            end(failed.result().attempt(), JobProgress.Fate.FAILED, time);
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            JobProgress.Fate fate = switch (abandoned.waste()) {
                case LOST -> JobProgress.Fate.LOST;
                case PREEMPTED -> JobProgress.Fate.PREEMPTED;
                case OUTRUN -> JobProgress.Fate.OUTRUN;
                case CHECK -> JobProgress.Fate.CHECK;
                case VOID, LACKED_SOFTWARE, STALE -> JobProgress.Fate.VOID;
            };
            end(abandoned.attempt(), fate, time);
        }
    }

    /** Reports the running attempts again, for a peer that has not heard of them. */
    public void repeat() {
        news.putAll(open);
    }

    public boolean hasNews() {
        return !news.isEmpty();
    }

    /** Returns the attempts that have begun or ended since the last call. */
    public List<JobProgress.Span> drain(long time) {
        lanes.values().removeIf(emptySince -> time - emptySince > STALE_MILLIS);
        List<JobProgress.Span> drained =
                news.values().stream().limit(JobProgress.MAX_SPANS).toList();
        drained.forEach(span -> news.remove(span.serial()));
        return drained;
    }

    private void start(BrokerEffect.Started started, long time) {
        var lane = new Lane(started.site(), started.slot());
        // Replicas are few and of most interest, so they may use some further slots.
        if (news.size() < JobProgress.MAX_SPANS
                && (lanes.containsKey(lane) || lanes.size() < (started.replica() ? MAX_WITH_REPLICAS : MAX_SLOTS))) {
            AttemptId id = started.attempt();
            var span = new JobProgress.Span(
                    id.serial(),
                    id.task(),
                    lane.site(),
                    lane.slot(),
                    started.replica(),
                    time,
                    time,
                    JobProgress.Fate.RUNNING);
            lanes.put(lane, Long.MAX_VALUE);
            open.put(id.serial(), span);
            news.put(id.serial(), span);
        }
    }

    private void end(AttemptId attempt, JobProgress.Fate fate, long time) {
        JobProgress.Span span = open.remove(attempt.serial());
        if (span != null) {
            lanes.put(new Lane(span.site(), span.slot()), time);
            news.put(span.serial(), span.ended(time, fate));
        }
    }
}
