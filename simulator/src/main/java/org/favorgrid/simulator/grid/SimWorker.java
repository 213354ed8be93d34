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

/** A simulated worker, which runs the shipped worker core. Its tasks only take time. */
public final class SimWorker extends SimMember {
    /** A task takes up to this long to save when it is asked to, which is at times more than it is given. */
    private static final int SAVING_MILLIS = 1_000;

    public final WorkerCapacity capacity;

    private final List<WorkerAttribute> attributes;
    private final MachineModel machine;
    private final @Nullable SimAttempt[] attempts;
    private final Set<CachedBlob> cached = new LinkedHashSet<>();
    private long endsAt = Long.MAX_VALUE;
    private WorkerCore core;

    SimWorker(
            SimLab lab, String name, WorkerCapacity capacity, List<WorkerAttribute> attributes, MachineModel machine) {
        super(lab, Role.WORKER, name);
        this.capacity = capacity;
        this.attributes = attributes;
        this.machine = machine;
        attempts = new SimAttempt[capacity.slots()];
        core = newCore();
    }

    @Override
    public void start() {
        boot();
        core = newCore();
        dial();
    }

    /** Starts this as a pilot's worker, which knows that it will end after the given time. */
    void startFor(long millis) {
        endsAt = time.now() + millis;
        start();
        time.after(millis, this::kill);
    }

    /** Tells the peer and ends, as a pilot's worker does when it is preempted. */
    public void surrender() {
        send(new Message.Surrender());
        time.after(2 * SimGrid.LAN_MILLIS, this::kill);
    }

    @Override
    public void kill() {
        hangUp();
        attempts().forEach(this::end);
    }

    /** Pauses the worker. Its tasks stop if the machine sleeps, but keep running if only the worker is frozen. */
    @Override
    public void pause(long millis, boolean asleep) {
        if (asleep) {
            List<SimAttempt> sleepers = attempts();
            sleepers.forEach(attempt -> stop(attempt, true));
            time.after(millis, () -> sleepers.forEach(attempt -> stop(attempt, false)));
        }
        super.pause(millis, asleep);
    }

    public void govern(WorkerAvailability availability, AttemptAction action) {
        after(0, () -> {
            core.govern(availability, action, now());
            requestTurn();
        });
    }

    /** How many of its slots run this job's attempts. */
    public int running(SimJob job) {
        return (int)
                attempts().stream().filter(attempt -> attempt.job.equals(job)).count();
    }

    @Override
    void connected() {
        // Messages that the core sent while there was no link are dropped.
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

    /** Carries out the core's effects, and returns the messages that are to be sent. */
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
                attemptIn(kill.slot()).ifPresent(attempt -> after(1, () -> finish(attempt)));
            } else if (effect instanceof WorkerCore.Effect.Save save) {
                attemptIn(save.slot())
                        .ifPresent(attempt -> after(grid.random.nextInt(SAVING_MILLIS), () -> finish(attempt)));
            } else if (effect instanceof WorkerCore.Effect.Suspend suspend) {
                attemptIn(suspend.slot()).ifPresent(attempt -> stop(attempt, suspend.suspended()));
            }
        }
        return outbox;
    }

    private void begin(int slot, SlotAssignment assignment) {
        SimJob job = requireNonNull(grid.jobs.get(assignment.job().whole()));
        var attempt = new SimAttempt(
                slot, assignment, job, machine, time.now(), fetch(assignment.job(), assignment.attempt()));
        attempts[slot] = attempt;
        job.began(lab);
        grid.observers.forEach(observer -> observer.began(this, slot, assignment));
        if (isDiskFull()) {
            after(1, () -> finish(attempt, outOfRoom(attempt)));
        } else {
            awaitEnd(attempt);
        }
    }

    private void stop(SimAttempt attempt, boolean stopped) {
        attempt.stop(stopped, time.now());
        awaitEnd(attempt);
    }

    private void awaitEnd(SimAttempt attempt) {
        if (attempt.due() != Long.MAX_VALUE) {
            time.after(attempt.due() - time.now(), () -> {
                if (attempt.due() <= time.now()) {
                    finish(attempt);
                }
            });
        }
    }

    /** Fetches an attempt's inputs, and returns when they will have arrived. Within a lab they take no time. */
    private long fetch(JobId job, Attempt attempt) {
        long ready = time.now();
        for (Blob blob : attempt.bulk()) {
            cached.add(new CachedBlob(job.owner(), blob));
            ready = Math.max(ready, job.lab().equals(lab.id()) ? 0 : lab.downlink.fetch(blob, time.now()));
        }
        return ready;
    }

    private void finish(SimAttempt attempt) {
        if (attempt.equals(attempts[attempt.slot])) {
            finish(attempt, isDiskFull() ? outOfRoom(attempt) : attempt.result(time.now()));
        }
    }

    private void finish(SimAttempt attempt, AttemptResult result) {
        if (attempt.equals(attempts[attempt.slot])) {
            end(attempt);
            handle(() -> {
                core.finished(attempt.slot, result, now());
                requestTurn();
            });
        }
    }

    private AttemptResult outOfRoom(SimAttempt attempt) {
        return AttemptResult.workerFault(
                attempt.assignment.attempt().id(), attempt.millis(time.now()), "no space left on device");
    }

    private void end(SimAttempt attempt) {
        attempts[attempt.slot] = null;
        attempt.job.ended(lab, time.now() - attempt.since);
        grid.observers.forEach(
                observer -> observer.ended(this, attempt.slot, attempt.assignment, attempt.millis(time.now())));
    }

    private Optional<SimAttempt> attemptIn(int slot) {
        return Optional.ofNullable(attempts[slot]);
    }

    private List<SimAttempt> attempts() {
        return IntStream.range(0, attempts.length)
                .boxed()
                .flatMap(slot -> attemptIn(slot).stream())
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
