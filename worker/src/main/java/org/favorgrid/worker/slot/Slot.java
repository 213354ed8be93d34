package org.favorgrid.worker.slot;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.Outcome;
import org.favorgrid.protocol.Report;
import org.favorgrid.protocol.Require;
import org.favorgrid.protocol.Result;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.Listings;
import org.favorgrid.transport.loop.Daemons;
import org.favorgrid.worker.core.Assignment;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/** Runs one attempt at a time on a thread of its own, and keeps its sandbox for as long as the terms stay the same. */
public final class Slot {
    private final Host host;

    private final ExecutorService thread = Executors.newSingleThreadExecutor(Daemons.named("slot"));
    private volatile @Nullable Execution current;

    // Only the slot's thread sets the session. The lock on this keeps it in step with the times.
    private @Nullable Session session;
    private long earlierCpuMillis;
    private long sessionCpuMillis;

    public Slot(Host host) {
        this.host = host;
    }

    /** Calls back exactly once. The result of a killed attempt means nothing but for its time. */
    public void start(Assignment assignment, Consumer<Result> done) {
        var run = new Execution(assignment, host);
        current = run;
        thread.execute(() -> {
            Result result = runOrFault(run);
            current = null;
            done.accept(result);
        });
    }

    public void kill() {
        execution().ifPresent(Execution::kill);
    }

    public void suspend(boolean wanted) {
        execution().ifPresent(run -> run.suspend(wanted));
    }

    /** Asks the attempt to save and end. If it leaves no checkpoint that can be used, its result is a fault. */
    public void save() {
        execution().ifPresent(Execution::save);
    }

    /** What the running attempt has printed since the last call. */
    public List<Report.Printed> news() {
        return execution().map(Execution::news).orElse(List.of());
    }

    public Load load() {
        long cpu = cpuMillis();
        return execution()
                .map(run -> new Load(1, cpu, run.memory(), run.millis()))
                .orElse(new Load(0, cpu, 0, 0));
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

    Optional<Execution> execution() {
        return Optional.ofNullable(current);
    }

    private Result runOrFault(Execution run) {
        Blobs.Source saved = host.inputs().direct(run.assignment.job());
        try (run.out) {
            Terms terms = Terms.of(run.assignment, host.attributes());
            Session open = sessionFor(terms);
            while (!prepare(run, open, saved)) {
                endSession();
                open = sessionFor(terms);
            }
            Execution.Ending ending = run.runIn(open);
            if (ending.exit().isEmpty() || !open.launcher().isAlive()) {
                open.launcher().close();
            }
            Result result = Harvest.of(run, open, ending, saved);
            if (open.launcher().isAlive()) {
                open.clearScratch();
            } else {
                endSession();
            }
            return result;
        } catch (IOException | RuntimeException e) {
            // Whatever state the folder is in, the next attempt gets a new one.
            endSession();
            Result fault = Result.workerFault(
                    run.assignment.attempt().id(),
                    run.millis(),
                    e instanceof IOException io ? FileTrees.describe(io) : e.toString());
            return e instanceof Workspace.DeclinedException ? fault.with(Outcome.DECLINED, fault.cause()) : fault;
        }
    }

    /** False if the session's engine was started on other files, and so must go. */
    private boolean prepare(Execution run, Session open, Blobs.Source saved) throws IOException {
        Attempt attempt = run.assignment.attempt();
        try {
            run.beginCopying();
            TaskFolder folder = host.inputs()
                    .folder(run.assignment, run, open.folders().root().resolve("inputs"));
            if (!open.workspace()
                    .prepare(folder, attempt.outputs(), cause -> run.stop(Judge.Verdict.workerFault(cause)))) {
                return false;
            }
            if (!attempt.resume().equals(Checkpoint.NONE)) {
                Require.that(open.engine().isEmpty(), "an engine's task has no checkpoint");
                open.workspace().restore(Listings.expand(attempt.resume().changes(), saved), saved);
                Blobs.copy(saved, attempt.resume().stdout(), run.out);
                Blobs.copy(saved, attempt.resume().stderr(), run.err);
            }
            return true;
        } finally {
            run.endCopying();
        }
    }

    private Session sessionFor(Terms terms) throws IOException {
        if (session != null && session.terms().equals(terms)) {
            return session;
        }
        endSession();
        Session opened = Session.open(host, terms);
        replaceSession(opened);
        return opened;
    }

    private void endSession() {
        Session last = session;
        if (last != null) {
            replaceSession(null);
            last.close();
        }
    }

    private synchronized void replaceSession(@Nullable Session next) {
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
