package org.favorgrid.worker.slot;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.ManifestCodec;
import org.favorgrid.worker.core.SlotAssignment;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/** Runs one attempt at a time on a thread of its own, and keeps its sandbox for as long as the terms stay the same. */
public final class SlotRunner {
    private final SlotContext host;

    private final ExecutorService thread = Executors.newSingleThreadExecutor(DaemonThreads.named("slot"));
    private volatile @Nullable AttemptProcess current;

    // Only the slot's thread sets the session. The lock on this keeps it in step with the times.
    private @Nullable SandboxSession session;
    private long earlierCpuMillis;
    private long sessionCpuMillis;

    public SlotRunner(SlotContext host) {
        this.host = host;
    }

    /** Calls back exactly once. The result of a killed attempt means nothing but for its time. */
    public void start(SlotAssignment assignment, Consumer<AttemptResult> done) {
        var run = new AttemptProcess(assignment, host);
        current = run;
        thread.execute(() -> {
            AttemptResult result = runOrFault(run);
            current = null;
            done.accept(result);
        });
    }

    public void kill() {
        execution().ifPresent(AttemptProcess::kill);
    }

    public void suspend(boolean wanted) {
        execution().ifPresent(run -> run.suspend(wanted));
    }

    /** Asks the attempt to save and end. If it leaves no checkpoint that can be used, its result is a fault. */
    public void save() {
        execution().ifPresent(AttemptProcess::save);
    }

    /** What the running attempt has printed since the last call. */
    public List<WorkerReport.Printed> news() {
        return execution().map(AttemptProcess::news).orElse(List.of());
    }

    public TaskLoad load() {
        long cpu = cpuMillis();
        return execution()
                .map(run -> new TaskLoad(1, cpu, run.memory(), run.millis()))
                .orElse(new TaskLoad(0, cpu, 0, 0));
    }

    /** Gives up the sandbox and its files, after the attempt under way. */
    public void vacate() {
        thread.execute(this::endSession);
    }

    /** Kills what runs. The future completes when its processes and files are gone. */
    public CompletableFuture<Void> shutDown() {
        kill();
        var gone = CompletableFuture.runAsync(this::endSession, thread);
        thread.shutdown();
        return gone;
    }

    Optional<AttemptProcess> execution() {
        return Optional.ofNullable(current);
    }

    private AttemptResult runOrFault(AttemptProcess run) {
        Blobs.Source saved = host.inputs().direct(run.assignment.job());
        try (run.out) {
            SandboxConfig terms = SandboxConfig.of(run.assignment, host.attributes());
            SandboxSession open = sessionFor(terms);
            while (!prepare(run, open, saved)) {
                endSession();
                open = sessionFor(terms);
            }
            AttemptProcess.Ending ending = run.runIn(open);
            if (ending.exit().isEmpty() || !open.launcher().isAlive()) {
                open.launcher().close();
            }
            AttemptResult result = ResultCollector.of(run, open, ending, saved);
            if (open.launcher().isAlive()) {
                open.clearScratch();
            } else {
                endSession();
            }
            return result;
        } catch (IOException | RuntimeException e) {
            // Whatever state the folder is in, the next attempt gets a new one.
            endSession();
            AttemptResult fault = AttemptResult.workerFault(
                    run.assignment.attempt().id(),
                    run.millis(),
                    e instanceof IOException io ? FileTrees.describe(io) : e.toString());
            return e instanceof Workspace.DeclinedException
                    ? fault.with(AttemptOutcome.DECLINED, fault.cause())
                    : fault;
        }
    }

    /** False if the session's engine was started on other files, and so must go. */
    private boolean prepare(AttemptProcess run, SandboxSession open, Blobs.Source saved) throws IOException {
        Attempt attempt = run.assignment.attempt();
        try {
            run.beginCopying();
            TaskFolder folder = host.inputs()
                    .folder(run.assignment, run, open.folders().root().resolve("inputs"));
            if (!open.workspace()
                    .prepare(folder, attempt.outputs(), cause -> run.stop(ExitClassifier.Verdict.workerFault(cause)))) {
                return false;
            }
            if (!attempt.resume().equals(Checkpoint.NONE)) {
                open.runner().checkCanResume();
                open.workspace().restore(ManifestCodec.expand(attempt.resume().changes(), saved), saved);
                Blobs.copy(saved, attempt.resume().stdout(), run.out);
                Blobs.copy(saved, attempt.resume().stderr(), run.err);
            }
            return true;
        } finally {
            run.endCopying();
        }
    }

    private SandboxSession sessionFor(SandboxConfig terms) throws IOException {
        if (session != null && session.terms().equals(terms)) {
            return session;
        }
        endSession();
        SandboxSession opened = SandboxSession.open(host, terms);
        replaceSession(opened);
        return opened;
    }

    private void endSession() {
        SandboxSession last = session;
        if (last != null) {
            replaceSession(null);
            last.close();
        }
    }

    private synchronized void replaceSession(@Nullable SandboxSession next) {
        earlierCpuMillis = cpuMillis();
        sessionCpuMillis = 0;
        session = next;
    }

    /** Processes that were killed take with them what they used since the last look. */
    private synchronized long cpuMillis() {
        if (session != null && session.launcher().isAlive()) {
            sessionCpuMillis =
                    Math.max(sessionCpuMillis, session.launcher().tree().cpuMillis());
        }
        return earlierCpuMillis + sessionCpuMillis;
    }
}
