package org.favorgrid.worker.slot;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.core.SlotAssignment;
import org.favorgrid.worker.inputs.InputWaiter;
import org.favorgrid.worker.process.ProcessTree;
import org.favorgrid.worker.runner.TaskExit;
import org.favorgrid.worker.runner.TaskRunner;
import org.jspecify.annotations.Nullable;

/**
 * The attempt that a slot is running, as other threads measure, suspend and kill it. The slot's thread records which
 * phase the attempt is in, so that a late kill or signal can never reach the next attempt.
 */
final class AttemptProcess implements InputWaiter, TaskRunner.Task {
    /** A task waits at least this long for a broker that is out of reach. */
    private static final long MIN_PATIENCE_MILLIS = 30_000;

    /**
     * How the task's processes ended.
     *
     * @param exit empty if they were killed
     * @param stoppedFor the limit that they were killed for
     * @param termination present if they were asked to save
     */
    record Ending(
            Optional<TaskExit> exit,
            Optional<ExitClassifier.Verdict> stoppedFor,
            Optional<ProcessTree.Termination> termination) {}

    final SlotAssignment assignment;
    final ResultFiles files;
    final OutputCapture out;
    final OutputCapture err;
    private final SlotContext context;

    // Guarded by this.
    private final Stopwatch clock = new Stopwatch();
    private @Nullable SandboxSession running;
    private @Nullable Thread copying;
    private ExitClassifier.@Nullable Verdict stoppedFor;
    private @Nullable Future<?> alarm;
    private boolean killed;
    private boolean suspended;
    private boolean waiting;
    private boolean saving;
    private boolean ended;
    private Optional<TaskRunner.StartUp> startUp = Optional.empty();
    private long startUpMillis;
    private long memory;
    private long peakMemory;

    /** Held while signals are sent, which takes too long to keep a kill waiting. It guards the two fields below. */
    private final Object signals = new Object();

    private boolean frozen;
    private Optional<ProcessTree.Termination> termination = Optional.empty();

    AttemptProcess(SlotAssignment assignment, SlotContext context) {
        this.assignment = assignment;
        this.context = context;
        files = new ResultFiles(context.results().resolve(Long.toString(assignment.receipt())));
        out = new OutputCapture(files, false);
        err = new OutputCapture(files, true);
    }

    /** Marks the start of file copying, during which a kill interrupts this thread. */
    synchronized void beginCopying() throws IOException {
        checkAlive();
        copying = Thread.currentThread();
    }

    synchronized void endCopying() {
        copying = null;
        Thread.interrupted();
    }

    /** Runs the task's line, once the attempt is not suspended, and returns when all its processes have ended. */
    Ending runIn(SandboxSession session) throws IOException {
        begin(session);
        Optional<TaskExit> exit;
        try {
            exit = session.launcher().run(this);
            session.limitMet(exit).ifPresent(this::stop);
        } finally {
            end(session);
        }
        synchronized (signals) {
            synchronized (this) {
                return new Ending(exit, Optional.ofNullable(stoppedFor), termination);
            }
        }
    }

    private synchronized void begin(SandboxSession session) throws IOException {
        try {
            while (suspended && !killed) {
                wait();
            }
        } catch (InterruptedException e) {
            throw new InterruptedIOException("stopped");
        }
        checkAlive();
        running = session;
        startUp = session.runner().nextStartUp();
        clock.run(true, context.clock().now());
        checkTime();
    }

    @Override
    public Attempt attempt() {
        return assignment.attempt();
    }

    @Override
    public OutputStream stdout() {
        return out;
    }

    @Override
    public OutputStream stderr() {
        return err;
    }

    @Override
    public long printedBytes() {
        return out.receivedBytes() + err.receivedBytes();
    }

    @Override
    public synchronized void startUpEnded() {
        startUp = Optional.empty();
        startUpMillis = millis();
        checkTime();
    }

    private void end(SandboxSession session) {
        synchronized (signals) {
            if (frozen || termination.isPresent()) {
                session.waitForAllProcesses(false);
            }
            synchronized (this) {
                running = null;
                ended = true;
                memory = 0;
                clock.run(false, context.clock().now());
                if (alarm != null) {
                    alarm.cancel(false);
                }
            }
        }
    }

    private void checkAlive() throws IOException {
        if (killed) {
            throw new IOException("killed");
        }
    }

    synchronized void kill() {
        killed = true;
        notifyAll();
        if (running != null) {
            running.launcher().kill();
        }
        if (copying != null) {
            copying.interrupt();
        }
    }

    /** Kills its processes, if they still run, and makes this verdict the attempt's result. */
    synchronized void stop(ExitClassifier.Verdict verdict) {
        if (running != null && stoppedFor == null) {
            stoppedFor = verdict;
            running.launcher().kill();
        }
    }

    synchronized void suspend(boolean wanted) {
        suspended = wanted;
        notifyAll();
        if (running != null) {
            clock.run(!wanted && !waiting, context.clock().now());
            checkTime();
            context.signaller().execute(this::applySignals);
        }
    }

    /** An attempt waits for as long as it has run, since that is the work that giving up would lose. */
    @Override
    public long patienceMillis() {
        return Math.max(MIN_PATIENCE_MILLIS, millis());
    }

    @Override
    public synchronized void setWaiting(boolean now) {
        waiting = now;
        if (running != null) {
            clock.run(!now && !suspended, context.clock().now());
            checkTime();
        }
    }

    synchronized void save() {
        saving = true;
        if (running == null && !ended) {
            kill();
        }
        suspend(false);
    }

    /** Sets the alarm for what is left of the time limit. A task that is saving has its grace instead. */
    private synchronized void checkTime() {
        long limit = Math.max(
                assignment.setting().timeoutMillis(),
                startUp.isPresent() ? startUp.get().limitMillis() : 0);
        if (limit == 0 || running == null || suspended || waiting || saving) {
            return;
        }
        if (alarm != null) {
            alarm.cancel(false);
        }
        long left = limit - (millis() - startUpMillis);
        if (left <= 0) {
            stop(
                    startUp.isPresent()
                            ? ExitClassifier.neverStarted(startUp.get(), limit)
                            : ExitClassifier.timedOut(limit));
        } else {
            alarm = context.timer().schedule(this::checkTime, left, TimeUnit.MILLISECONDS);
        }
    }

    /**
     * Suspends, resumes or terminates its processes, as last requested. A further call catches any that were forked
     * since.
     */
    void applySignals() {
        synchronized (signals) {
            SandboxSession session;
            boolean freeze;
            boolean terminate;
            synchronized (this) {
                session = session().orElse(null);
                freeze = suspended;
                terminate = saving;
            }
            if (session == null || termination.isPresent() || !(freeze || terminate || frozen)) {
                return;
            }
            try {
                ProcessTree tree = session.launcher().tree();
                session.waitForAllProcesses(true);
                if (terminate) {
                    termination = tree.terminate();
                } else if (freeze) {
                    tree.suspend();
                } else {
                    tree.resume();
                }
                frozen = freeze;
                session.waitForAllProcesses(frozen || termination.isPresent());
            } catch (IOException e) {
                stop(ExitClassifier.Verdict.workerFault("cannot signal the task: " + FileTrees.describe(e)));
            }
        }
    }

    /** Returns its sandbox, while its processes run and have not been killed. */
    synchronized Optional<SandboxSession> session() {
        return killed || stoppedFor != null ? Optional.empty() : Optional.ofNullable(running);
    }

    synchronized void measured(long bytes) {
        memory = running == null ? 0 : bytes;
        peakMemory = Math.max(peakMemory, bytes);
    }

    synchronized long memory() {
        return memory;
    }

    synchronized long peakMemory() {
        return peakMemory;
    }

    synchronized boolean isSuspended() {
        return suspended;
    }

    /** Says whether it runs among processes that are older than it is. */
    synchronized boolean hasOlderProcesses() {
        return running != null && running.runner().keepsProcesses();
    }

    @Override
    public synchronized long millis() {
        return clock.millis(context.clock().now());
    }

    /** Returns what it has printed since the last call. */
    synchronized List<WorkerReport.Printed> newOutput() {
        return ended
                ? List.of()
                : Stream.of(out, err)
                        .flatMap(capture ->
                                capture.newOutput(assignment.attempt().id()).stream())
                        .toList();
    }
}
