package org.favorgrid.simulator.grid;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.worker.core.AttemptAction;
import org.favorgrid.worker.core.SlotAssignment;
import org.favorgrid.worker.core.WorkerCore;
import org.jspecify.annotations.Nullable;

/** A worker whose tasks only take time. */
public final class SimWorker extends SimMember {
    /** A task takes up to this long to save when it is asked to, which is at times more than it is given. */
    private static final int SAVING_MILLIS = 1_000;

    public final WorkerCapacity capacity;

    private final List<WorkerAttribute> attributes;
    private final MachineModel machine;
    private final @Nullable SimAttempt[] runs;
    private final Set<CachedBlob> cached = new LinkedHashSet<>();
    private long endsAt = Long.MAX_VALUE;
    private WorkerCore core;

    SimWorker(
            SimLab lab, String name, WorkerCapacity capacity, List<WorkerAttribute> attributes, MachineModel machine) {
        super(lab, Role.WORKER, name);
        this.capacity = capacity;
        this.attributes = attributes;
        this.machine = machine;
        runs = new SimAttempt[capacity.slots()];
        core = newCore();
    }

    @Override
    public void start() {
        boot();
        core = newCore();
        dial();
    }

    /** As a pilot's worker, which knows when it will end. */
    void startFor(long millis) {
        endsAt = time.now() + millis;
        start();
        time.after(millis, this::kill);
    }

    /** As a pilot's worker whose node is wanted back. */
    public void surrender() {
        send(new Message.Surrender());
        time.after(2 * SimGrid.LAN_MILLIS, this::kill);
    }

    @Override
    public void kill() {
        hangUp();
        runs().forEach(this::end);
    }

    /** Its tasks sleep with its machine, but go on while only the worker is frozen. */
    @Override
    public void pause(long millis, boolean asleep) {
        if (asleep) {
            List<SimAttempt> sleepers = runs();
            sleepers.forEach(run -> stop(run, true));
            time.after(millis, () -> sleepers.forEach(run -> stop(run, false)));
        }
        super.pause(millis, asleep);
    }

    public void govern(WorkerAvailability availability, AttemptAction hold) {
        after(0, () -> {
            core.govern(availability, hold, now());
            stir();
        });
    }

    /** How many of its slots run this job's attempts. */
    public int running(SimJob job) {
        return (int) runs().stream().filter(run -> run.job.equals(job)).count();
    }

    @Override
    void connected() {
        // What the core said while there was no link goes nowhere.
        perform(core.drain(now()));
        core.connected(List.copyOf(cached), now());
    }

    @Override
    void disconnected() {
        core.disconnected(now());
    }

    @Override
    void received(Message message) {
        core.received(message, now());
    }

    @Override
    boolean serves(SimLink.End asker, BlobRequest request) {
        return core.receipt(request.job(), request.origin().orElseThrow().attempt())
                .isPresent();
    }

    @Override
    long endTurn() {
        return sendAll(perform(core.drain(now())), this::send) ? core.nextWake() : Long.MAX_VALUE;
    }

    /** Returns what is to be sent. */
    private List<Message> perform(List<WorkerCore.Effect> effects) {
        List<Message> outbox = new ArrayList<>();
        for (WorkerCore.Effect effect : effects) {
            if (effect instanceof WorkerCore.Effect.Send send) {
                outbox.add(send.message());
            } else if (effect instanceof WorkerCore.Effect.Start start) {
                begin(start.slot(), start.assignment());
            } else if (effect instanceof WorkerCore.Effect.Prefetch next) {
                fetch(next.job(), next.attempt());
            } else if (effect instanceof WorkerCore.Effect.Kill kill) {
                runIn(kill.slot()).ifPresent(run -> after(1, () -> finish(run)));
            } else if (effect instanceof WorkerCore.Effect.Save save) {
                runIn(save.slot()).ifPresent(run -> after(grid.random.nextInt(SAVING_MILLIS), () -> finish(run)));
            } else if (effect instanceof WorkerCore.Effect.Suspend suspend) {
                runIn(suspend.slot()).ifPresent(run -> stop(run, suspend.suspended()));
            }
        }
        return outbox;
    }

    private void begin(int slot, SlotAssignment assignment) {
        SimJob job = requireNonNull(grid.jobs.get(assignment.job().whole()));
        var run = new SimAttempt(
                slot, assignment, job, machine, time.now(), fetch(assignment.job(), assignment.attempt()));
        runs[slot] = run;
        job.began(lab);
        grid.witnesses.forEach(witness -> witness.began(this, slot, assignment));
        if (isDiskFull()) {
            after(1, () -> finish(run, outOfRoom(run)));
        } else {
            awaitEnd(run);
        }
    }

    private void stop(SimAttempt run, boolean stopped) {
        run.stop(stopped, time.now());
        awaitEnd(run);
    }

    private void awaitEnd(SimAttempt run) {
        if (run.due() != Long.MAX_VALUE) {
            time.after(run.due() - time.now(), () -> {
                if (run.due() <= time.now()) {
                    finish(run);
                }
            });
        }
    }

    /** Returns when its inputs will be here. Within a lab they take no time. */
    private long fetch(JobId job, Attempt attempt) {
        long ready = time.now();
        for (Blob blob : attempt.bulk()) {
            cached.add(new CachedBlob(job.owner(), blob));
            ready = Math.max(ready, job.lab().equals(lab.id()) ? 0 : lab.downlink.fetch(blob, time.now()));
        }
        return ready;
    }

    private void finish(SimAttempt run) {
        if (run.equals(runs[run.slot])) {
            finish(run, isDiskFull() ? outOfRoom(run) : run.result(time.now()));
        }
    }

    private void finish(SimAttempt run, AttemptResult result) {
        if (run.equals(runs[run.slot])) {
            end(run);
            handle(() -> {
                core.finished(run.slot, result, now());
                stir();
            });
        }
    }

    private AttemptResult outOfRoom(SimAttempt run) {
        return AttemptResult.workerFault(
                run.assignment.attempt().id(), run.millis(time.now()), "no space left on device");
    }

    private void end(SimAttempt run) {
        runs[run.slot] = null;
        run.job.ended(lab, time.now() - run.since);
        grid.witnesses.forEach(witness -> witness.ended(this, run.slot, run.assignment, run.millis(time.now())));
    }

    private Optional<SimAttempt> runIn(int slot) {
        return Optional.ofNullable(runs[slot]);
    }

    private List<SimAttempt> runs() {
        return IntStream.range(0, runs.length)
                .boxed()
                .flatMap(slot -> runIn(slot).stream())
                .toList();
    }

    private WorkerCore newCore() {
        return new WorkerCore(
                new WorkerId(lab.id(), identity.name()),
                capacity,
                true,
                new Message.Condition(WorkerAvailability.OPEN, attributes),
                endsAt,
                grid.random.nextLong() >>> 2);
    }
}
