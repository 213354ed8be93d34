package org.favorgrid.worker.slot;

import java.io.Closeable;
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
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.ManifestCodec;
import org.favorgrid.worker.core.SlotAssignment;
import org.favorgrid.worker.software.InstalledSoftware;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Runs one slot's attempts, one at a time, on a thread of its own. It keeps the sandbox from one attempt to the next if
 * it can.
 */
public final class SlotRunner {
    private final SlotContext context;

    private final ExecutorService thread = Executors.newSingleThreadExecutor(DaemonThreads.named("slot"));
    private volatile @Nullable AttemptProcess current;

    // Only the slot's thread sets the session. The lock on this keeps it in step with the times.
    private @Nullable SandboxSession session;
    private long earlierCpuMillis;
    private long sessionCpuMillis;

    public SlotRunner(SlotContext context) {
        this.context = context;
    }

    /**
     * Starts an attempt, and calls back exactly once. In the result of a killed attempt, only the time means anything.
     */
    public void start(SlotAssignment assignment, Consumer<AttemptResult> done) {
        var process = new AttemptProcess(assignment, context);
        current = process;
        thread.execute(() -> {
            AttemptResult result = runOrFault(process);
            current = null;
            done.accept(result);
        });
    }

    public void kill() {
        current().ifPresent(AttemptProcess::kill);
    }

    public void suspend(boolean wanted) {
        current().ifPresent(process -> process.suspend(wanted));
    }

    /** Asks the attempt to save and end. If it leaves no checkpoint that can be used, its result is a fault. */
    public void save() {
        current().ifPresent(AttemptProcess::save);
    }

    /** Returns what the running attempt has printed since the last call. */
    public List<WorkerReport.Printed> newOutput() {
        return current().map(AttemptProcess::newOutput).orElse(List.of());
    }

    public boolean isBusy() {
        return current != null;
    }

    public TaskResourceUsage load() {
        long cpu = cpuMillis();
        return current()
                .map(process -> new TaskResourceUsage(1, cpu, process.memory(), process.millis()))
                .orElse(new TaskResourceUsage(0, cpu, 0, 0));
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

    Optional<AttemptProcess> current() {
        return Optional.ofNullable(current);
    }

    @SuppressWarnings("try") // the inputs are only released
    private AttemptResult runOrFault(AttemptProcess process) {
        Blobs.Source saved = context.inputs().direct(process.assignment.job());
        try (process.out;
                Closeable inputs = () -> context.inputs().release(process.assignment)) {
            SandboxConfig config = SandboxConfig.of(process.assignment, context.attributes());
            SandboxSession open = sessionFor(process, config);
            while (!prepare(process, open, saved)) {
                endSession();
                open = sessionFor(process, config);
            }
            AttemptProcess.Ending ending = process.runIn(open);
            if (ending.exit().isEmpty() || !open.launcher().isAlive()) {
                open.launcher().close();
            }
            AttemptResult result = ResultCollector.of(process, open, ending, saved);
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
                    process.assignment.attempt().id(),
                    process.millis(),
                    e instanceof IOException io ? FileTrees.describe(io) : e.toString());
            return e instanceof Workspace.DeclinedException
                    ? fault.with(AttemptOutcome.DECLINED, fault.cause())
                    : fault;
        }
    }

    /**
     * Puts the attempt's files in place. Returns false if the session has loaded other versions of them, and must be
     * replaced.
     */
    private boolean prepare(AttemptProcess process, SandboxSession open, Blobs.Source saved) throws IOException {
        Attempt attempt = process.assignment.attempt();
        try {
            process.beginCopying();
            TaskFolder folder = context.inputs()
                    .folder(process.assignment, process, open.folders().root().resolve("inputs"));
            if (!open.workspace()
                    .prepare(
                            folder,
                            attempt.outputs(),
                            cause -> process.stop(ExitClassifier.Verdict.workerFault(cause)))) {
                return false;
            }
            if (!attempt.resume().equals(Checkpoint.NONE)) {
                open.runner().checkCanResume();
                open.workspace().restore(ManifestCodec.expand(attempt.resume().changes(), saved), saved);
                Blobs.copy(saved, attempt.resume().stdout(), process.out);
                Blobs.copy(saved, attempt.resume().stderr(), process.err);
            }
            return true;
        } finally {
            process.endCopying();
        }
    }

    private SandboxSession sessionFor(AttemptProcess process, SandboxConfig config) throws IOException {
        OutsidePaths outside = process.assignment.attempt().folder().outside();
        if (session != null && session.config().equals(config) && session.serves(outside)) {
            return session;
        }
        // The last session's software is let go first, so that the cache can make room.
        endSession();
        InstalledSoftware software;
        try {
            process.beginCopying();
            software = context.inputs().software(process.assignment, process);
        } finally {
            process.endCopying();
        }
        try {
            SandboxSession opened = SandboxSession.open(context, config, software, outside);
            replaceSession(opened);
            return opened;
        } catch (IOException | RuntimeException e) {
            software.close();
            throw e;
        }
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

    /** Returns the slot's processor time so far. It lacks what killed processes used after they were last measured. */
    private synchronized long cpuMillis() {
        if (session != null && session.launcher().isAlive()) {
            sessionCpuMillis =
                    Math.max(sessionCpuMillis, session.launcher().tree().cpuMillis());
        }
        return earlierCpuMillis + sessionCpuMillis;
    }
}
