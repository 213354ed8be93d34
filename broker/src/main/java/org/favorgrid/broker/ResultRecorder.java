package org.favorgrid.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.output.OutputWriter;
import org.favorgrid.broker.plan.TaskPlanner;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.FileTrees;

/** Writes what the core decides into the journal, places accepted results, and keeps the job's totals. */
final class ResultRecorder {
    /** Starts a job's own check of a result. The answer comes to {@link ResultRecorder#checked}. */
    interface Checker {
        void start(TaskRecord task, AttemptRecord attempt);
    }

    private record Unplaced(AttemptId attempt, LabId lab) {}

    private final Journal journal;
    private final OutputWriter placer;
    private final Checker checker;
    private final JobStatus atStart;
    private final Map<String, Long> resultsByLab;
    private final Map<LabId, String> labNames = new HashMap<>();
    private final Queue<Unplaced> unplaced = new ArrayDeque<>();
    private final Set<AttemptId> printing = new HashSet<>();
    private final Map<BrokerEffect.Waste, Long> wasted = new EnumMap<>(BrokerEffect.Waste.class);
    private int succeeded;
    private int failed;
    private int held;
    private int checking;
    private boolean checkpointsChanged;
    private long bytesNeeded;
    private long attempts;
    private long attemptsLost;

    ResultRecorder(Journal journal, OutputWriter placer, Checker checker) {
        this.journal = journal;
        this.checker = checker;
        this.placer = placer;
        atStart = journal.status().orElseThrow();
        resultsByLab = new TreeMap<>(atStart.resultsByLab());
        succeeded = atStart.succeeded();
        held = atStart.held();
        attempts = atStart.attempts();
        attemptsLost = atStart.attemptsLost();
    }

    void record(int part, BrokerEffect effect) throws IOException {
        if (effect instanceof BrokerEffect.Started started) {
            labNames.put(started.site().lab(), started.labName());
            attempts += journal.attempts()
                            .start(
                                    started.attempt(),
                                    started.site(),
                                    started.labName(),
                                    started.slot(),
                                    started.reason())
                    ? 1
                    : 0;
            bytesNeeded += started.inputBytes();
        } else if (effect instanceof BrokerEffect.Accept accept) {
            accept(accept);
        } else if (effect instanceof BrokerEffect.Saved saved) {
            journal.attempts().finish(saved.result());
            journal.checkpoints().save(saved.result());
            endLive(saved.result().attempt());
        } else if (effect instanceof BrokerEffect.Failed failure) {
            journal.attempts().finish(failure.result());
            placer.keepAside(failure.result());
            endLive(failure.result().attempt());
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            journal.attempts()
                    .end(
                            abandoned.attempt(),
                            abandoned.waste() == BrokerEffect.Waste.LOST
                                    ? AttemptRecord.State.LOST
                                    : AttemptRecord.State.DROPPED,
                            abandoned.cause());
            attemptsLost += abandoned.waste() == BrokerEffect.Waste.LOST ? 1 : 0;
            wasted.merge(abandoned.waste(), abandoned.millis(), Long::sum);
            endLive(abandoned.attempt());
        } else if (effect instanceof BrokerEffect.GiveUp giveUp) {
            journal.tasks().decide(giveUp.attempt(), TaskRecord.State.FAILED);
            placer.salvage(giveUp.attempt().task());
            failed++;
        } else if (effect instanceof BrokerEffect.Hold hold) {
            journal.attempts().finish(hold.result());
            journal.tasks().hold(hold.result().attempt());
            endLive(hold.result().attempt());
            held++;
        } else if (effect instanceof BrokerEffect.Release release) {
            release(part, release.lab());
        } else if (effect instanceof BrokerEffect.Judged judged) {
            journal.judge(judged.lab(), judged.labName(), judged.honest());
        } else if (effect instanceof BrokerEffect.Printed printed) {
            live(printed.news());
        }
        checkpointsChanged |= effect instanceof BrokerEffect.Saved
                || effect instanceof BrokerEffect.Accept
                || effect instanceof BrokerEffect.GiveUp;
    }

    /** A checkpoint's files go only once the journal is sure to have its successor. */
    void commit() throws IOException {
        List<Long> unused = checkpointsChanged ? journal.checkpoints().dropUnused() : List.of();
        checkpointsChanged = false;
        placer.flushIfStream();
        journal.commit();
        for (long serial : unused) {
            FileTrees.delete(journal.folder().blobsOf(serial));
        }
    }

    boolean isChecking() {
        return checking > 0;
    }

    /** Settles a task whose check has ended, or else reopens it. Returns where it has failed in this run. */
    List<WorkerId> checked(AttemptRecord attempt, Optional<String> objection) throws IOException {
        checking--;
        int task = attempt.id().task();
        if (objection.isEmpty()) {
            journal.tasks().settle(task, TaskRecord.State.SUCCEEDED);
            count(new Unplaced(attempt.id(), attempt.site().lab()));
            return List.of();
        }
        placer.withdraw(attempt.id(), objection.get());
        long firstSerial = Journal.firstSerial(journal.header().orElseThrow().run());
        return journal.attempts().of(task).stream()
                .filter(each -> each.state() == AttemptRecord.State.FAILED
                        && (each.id().serial() > firstSerial || each.id().equals(attempt.id())))
                .map(AttemptRecord::site)
                .toList();
    }

    /** Takes back all that is held from a lab. Returns how many tasks wait again. */
    int reopen(int part, LabId lab) {
        int before = held;
        for (var page = journal.tasks().held(part, lab, 0);
                !page.isEmpty();
                page = journal.tasks()
                        .held(part, lab, page.get(page.size() - 1).id().task())) {
            for (AttemptRecord attempt : page) {
                journal.tasks().reopen(attempt.id().task());
                journal.attempts().end(attempt.id(), AttemptRecord.State.DROPPED, "its lab's sample did not pass");
                wasted.merge(BrokerEffect.Waste.CHECK, attempt.millis(), Long::sum);
                held--;
            }
        }
        return before - held;
    }

    private void release(int part, LabId lab) throws IOException {
        for (var page = journal.tasks().held(part, lab, 0);
                !page.isEmpty();
                page = journal.tasks()
                        .held(part, lab, page.get(page.size() - 1).id().task())) {
            for (AttemptRecord attempt : page) {
                journal.tasks().decide(attempt.id(), TaskRecord.State.ACCEPTED);
                unplaced.add(new Unplaced(attempt.id(), lab));
                held--;
            }
            journal.commit();
            placeAccepted();
        }
    }

    /** Places the results whose acceptance has been committed. Returns whether there were any. */
    boolean placeAccepted() throws IOException {
        boolean any = !unplaced.isEmpty();
        while (!unplaced.isEmpty()) {
            Unplaced next = unplaced.remove();
            TaskRecord task = journal.tasks().find(next.attempt().task()).orElseThrow();
            OutputWriter.Placed placed = placer.place(task);
            for (AttemptRecord revoked : placed.revoked()) {
                succeeded--;
                failed++;
                resultsByLab.merge(revoked.labName(), -1L, Long::sum);
            }
            switch (placed.state()) {
                case SUCCEEDED -> count(next);
                case FAILED -> failed++;
                default -> {
                    checking++;
                    checker.start(task, journal.attempts().find(task.result()).orElseThrow());
                }
            }
        }
        placer.flushIfStream();
        return any;
    }

    /** A phase has begun for which an earlier run has these results. */
    void kept(TaskPlanner.Kept kept) {
        succeeded += kept.succeeded();
        held += kept.held();
        if (kept.succeeded() > 0) {
            journal.planned(atStart.total(), succeeded, held);
            resultsByLab.putAll(journal.status().orElseThrow().resultsByLab());
        }
    }

    boolean hasFailures() {
        return failed > 0;
    }

    long bytesNeeded() {
        return bytesNeeded;
    }

    JobStatus status(JobState state, int running, String reason, String error, long bytesSent) {
        return new JobStatus(
                atStart.name(),
                atStart.folder(),
                atStart.source(),
                state,
                atStart.total(),
                running + unplaced.size() + (state == JobState.RUNNING ? checking : 0),
                succeeded,
                failed,
                held,
                attempts,
                attemptsLost,
                new JobStatus.Costs(
                        bytesSent,
                        Math.max(0, bytesNeeded - bytesSent),
                        wasted.getOrDefault(BrokerEffect.Waste.OUTRUN, 0L),
                        wasted.getOrDefault(BrokerEffect.Waste.PREEMPTED, 0L),
                        wasted.getOrDefault(BrokerEffect.Waste.CHECK, 0L)),
                reason.isEmpty() && held > 0 && state == JobState.RUNNING
                        ? "results are held until their labs' samples have passed"
                        : reason,
                error,
                atStart.started(),
                state == JobState.RUNNING ? 0 : System.currentTimeMillis(),
                new TreeMap<>(resultsByLab));
    }

    private void accept(BrokerEffect.Accept accept) throws IOException {
        AttemptResult result = accept.result();
        journal.attempts().finish(result);
        endLive(result.attempt());
        if (!accept.checked() && placer.needsNoPlacing(result)) {
            journal.tasks().decide(result.attempt(), TaskRecord.State.SUCCEEDED);
            count(new Unplaced(result.attempt(), accept.site().lab()));
        } else {
            journal.tasks().decide(result.attempt(), TaskRecord.State.ACCEPTED);
            unplaced.add(new Unplaced(result.attempt(), accept.site().lab()));
        }
    }

    private void count(Unplaced result) {
        succeeded++;
        String lab = labNames.computeIfAbsent(
                result.lab(),
                id -> journal.attempts()
                        .find(result.attempt().serial())
                        .orElseThrow()
                        .labName());
        resultsByLab.merge(lab, 1L, Long::sum);
    }

    /** A piece that was lost on the way leaves the file short, and the result fills in the rest. */
    private void live(WorkerReport.Printed news) throws IOException {
        Path file = journal.folder().liveOf(news.attempt(), news.stderr());
        Files.createDirectories(journal.folder().live());
        if (file.toFile().length() == news.offset()) {
            Files.write(file, news.bytes().array(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            printing.add(news.attempt());
        }
    }

    private void endLive(AttemptId attempt) throws IOException {
        if (printing.remove(attempt)) {
            Files.deleteIfExists(journal.folder().liveOf(attempt, false));
            Files.deleteIfExists(journal.folder().liveOf(attempt, true));
        }
    }
}
