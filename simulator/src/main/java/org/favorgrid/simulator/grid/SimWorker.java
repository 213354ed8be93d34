package org.favorgrid.simulator.grid;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.Site;
import org.favorgrid.worker.core.Assignment;
import org.favorgrid.worker.core.WorkerCore;
import org.jspecify.annotations.Nullable;

/** A worker whose tasks only take time. */
public final class SimWorker extends Member {
    private record Run(Assignment assignment, SimJob job, long since) {}

    private final Machine machine;
    private final @Nullable Run[] runs;
    private WorkerCore core;

    SimWorker(SimLab lab, String name, int slots, Machine machine) {
        super(lab, Role.WORKER, name);
        this.machine = machine;
        runs = new Run[slots];
        core = newCore();
    }

    public void start() {
        stopped = false;
        core = newCore();
        dial();
    }

    /** As kill -9. */
    public void kill() {
        hangUp();
        for (int slot = 0; slot < runs.length; slot++) {
            end(slot);
        }
    }

    /** How many of its slots run this job's attempts. */
    public int running(SimJob job) {
        return (int) Arrays.stream(runs)
                .filter(run -> run != null && run.job().equals(job))
                .count();
    }

    @Override
    void connected() {
        core.connected();
    }

    @Override
    void disconnected() {
        core.disconnected();
    }

    @Override
    void received(Message message) {
        core.received(message, time.now());
    }

    @Override
    long endTurn() {
        for (WorkerCore.Effect effect : core.drain(time.now())) {
            if (effect instanceof WorkerCore.Effect.Send send) {
                send(send.message());
            } else if (effect instanceof WorkerCore.Effect.Start start) {
                begin(start.slot(), start.assignment());
            } else if (effect instanceof WorkerCore.Effect.Kill kill) {
                Run run = runs[kill.slot()];
                time.after(1, () -> finish(kill.slot(), run));
            }
        }
        return core.nextWake();
    }

    private void begin(int slot, Assignment assignment) {
        SimJob job = requireNonNull(lab.grid.jobs.get(assignment.job()));
        var run = new Run(assignment, job, time.now());
        runs[slot] = run;
        int task = assignment.attempt().id().task();
        job.began(task, lab);
        time.after(machine.millisFor(job.workload.work().applyAsLong(task), time.now()), () -> finish(slot, run));
    }

    @SuppressWarnings("ReferenceEquality") // this very run, which a kill may have ended already
    private void finish(int slot, @Nullable Run run) {
        if (run != null && runs[slot] == run) {
            end(slot);
            AttemptId attempt = run.assignment().attempt().id();
            core.finished(
                    slot,
                    machine.report(
                            attempt,
                            time.now() - run.since(),
                            !run.job().workload.failing().test(attempt.task())),
                    time.now());
            stir();
        }
    }

    private void end(int slot) {
        Run run = runs[slot];
        if (run != null) {
            runs[slot] = null;
            run.job().ended(lab);
        }
    }

    private WorkerCore newCore() {
        return new WorkerCore(
                new Site(lab.id(), identity.name()), runs.length, true, List.of(), lab.grid.random.nextLong() >>> 2);
    }
}
