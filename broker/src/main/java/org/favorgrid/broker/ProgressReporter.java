package org.favorgrid.broker;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.broker.core.AttemptTimeline;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.core.TimeLeftEstimator;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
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
    private final TimeLeftEstimator estimator = new TimeLeftEstimator();
    private final Journal journal;
    private final boolean isStream;

    /** Present while the peer has a page for the job. */
    private Optional<FailureReporter> failures = Optional.empty();

    private boolean asked;
    private @Nullable JobStatus told;
    private StreamStats figuresTold = StreamStats.NONE;
    private long notBefore;

    ProgressReporter(JobId job, int kept, Journal journal, boolean isStream, long now) {
        this.job = job;
        this.kept = kept;
        this.journal = journal;
        this.isStream = isStream;
        began = now;
    }

    /** Notes that the peer has asked for reports, which it does on each new link. */
    void asked(boolean hasPage) {
        failures = hasPage ? Optional.of(new FailureReporter(job, journal, isStream)) : Optional.empty();
        asked = true;
        told = null;
        notBefore = 0;
        timeline.repeat();
    }

    void linkClosed() {
        asked = false;
        failures = Optional.empty();
    }

    void note(BrokerEffect effect, long now) {
        estimator.note(effect, now - began);
        // The end of an attempt is always noted, since its start may have been reported over an earlier link.
        if (asked || !(effect instanceof BrokerEffect.Started)) {
            timeline.note(effect, now - began);
        }
    }

    long nextWake(JobStatus status, StreamStats figures) {
        long due = progressDue(status, figures);
        return failures.isPresent() ? Math.min(due, failures.get().nextWake(status)) : due;
    }

    /** Returns the reports that are due. The last ones of a run are always due, even if the peer has yet to ask. */
    List<Message> report(JobStatus status, StreamStats figures, long bytesNeeded, boolean isLast, long now) {
        estimator.running(status.running(), now - began);
        List<Message> due = new ArrayList<>();
        if (isLast || now >= progressDue(status, figures)) {
            told = status;
            figuresTold = figures;
            notBefore = now + PERIOD_MILLIS;
            due.add(new Message.Progress(job, progress(status, figures, bytesNeeded, now)));
        }
        if (failures.isPresent()) {
            failures.get().report(status, isLast, now).ifPresent(due::add);
        }
        return due;
    }

    Message outcome(JobState state) {
        return new Message.Outcome(job, state.forPeer());
    }

    private long progressDue(JobStatus status, StreamStats figures) {
        return asked && (timeline.hasNews() || !status.equals(told) || !figures.equals(figuresTold))
                ? notBefore
                : Long.MAX_VALUE;
    }

    private JobProgress progress(JobStatus status, StreamStats figures, long bytesNeeded, long now) {
        JobStatus.Costs costs = status.costs();
        return new JobProgress(
                status.name(),
                status.state().forPeer(),
                new JobProgress.Tasks(status.total(), status.running(), status.succeeded(), status.failed(), kept),
                status.error().isEmpty() ? status.reason() : status.error(),
                now - began,
                isStream ? JobProgress.UNKNOWN : estimator.millisLeft(status.waiting() + status.running()),
                new JobProgress.Costs(
                        bytesNeeded,
                        costs.bytesSent(),
                        costs.replicaMillis(),
                        costs.preemptedMillis(),
                        costs.checkMillis()),
                timeline.drain(now - began),
                figures);
    }
}
