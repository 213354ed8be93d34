package org.favorgrid.broker;

import java.util.Optional;
import org.favorgrid.broker.core.AttemptTimeline;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.StreamStats;
import org.jspecify.annotations.Nullable;

/** Tells the peer how the job is getting on, at most once a second, and only if the peer has asked. */
final class ProgressReporter {
    private static final long PERIOD_MILLIS = 1000;

    private final JobId job;
    private final int kept;
    private final long began;
    private final AttemptTimeline timeline = new AttemptTimeline();
    private boolean asked;
    private @Nullable JobStatus told;
    private StreamStats figuresTold = StreamStats.NONE;
    private long notBefore;

    ProgressReporter(JobId job, int kept, long now) {
        this.job = job;
        this.kept = kept;
        began = now;
    }

    /** Notes that the peer has asked for reports, which it does on each new link. */
    void asked() {
        asked = true;
        told = null;
        notBefore = 0;
        timeline.repeat();
    }

    void linkClosed() {
        asked = false;
    }

    void note(BrokerEffect effect, long now) {
        // The end of an attempt is always noted, since its start may have been reported over an earlier link.
        if (asked || !(effect instanceof BrokerEffect.Started)) {
            timeline.note(effect, now - began);
        }
    }

    long nextWake(JobStatus status, StreamStats figures) {
        return asked && (timeline.hasNews() || !status.equals(told) || !figures.equals(figuresTold))
                ? notBefore
                : Long.MAX_VALUE;
    }

    /** Returns a report if one is due. The report of how the job ended is always due. */
    Optional<Message> report(JobStatus status, StreamStats figures, long bytesNeeded, long now) {
        if (status.state() == JobState.RUNNING ? now < nextWake(status, figures) : !asked) {
            return Optional.empty();
        }
        told = status;
        figuresTold = figures;
        notBefore = now + PERIOD_MILLIS;
        JobStatus.Costs costs = status.costs();
        return Optional.of(new Message.Progress(
                job,
                new JobProgress(
                        status.name(),
                        status.state() == JobState.REFUSED
                                ? JobProgress.State.FAILED
                                : JobProgress.State.valueOf(status.state().name()),
                        new JobProgress.Tasks(
                                status.total(), status.running(), status.succeeded(), status.failed(), kept),
                        status.error().isEmpty() ? status.reason() : status.error(),
                        now - began,
                        new JobProgress.Costs(
                                bytesNeeded,
                                costs.bytesSent(),
                                costs.replicaMillis(),
                                costs.preemptedMillis(),
                                costs.checkMillis()),
                        timeline.drain(now - began),
                        figures)));
    }
}
