package org.favorgrid.worker.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.protocol.expr.WorkerAttribute;

/**
 * Makes a worker's decisions: which attempts run, which are suspended or ended, and which results are kept. Events and the
 * time go in, and {@link #drain} returns effects for the shell to carry out. It has no I/O, threads or clocks.
 *
 * <p>A <b>slot</b> is free or leased. A grant leases it to one job. The lease ends when the peer revokes or replaces it, the
 * job ends or goes out of reach, the link closes, or it has brought no work for five seconds. The attempts that were queued
 * on it are then dropped, but the one that runs goes on.
 *
 * <p>An <b>attempt</b> moves through these states:
 *
 * <ul>
 *   <li><i>Queued</i>, on a leased slot. It starts when the slot is idle, the owner allows it, and its cores, memory and
 *       GPUs are free. It is dropped if its broker withdraws it, or the worker stops taking tasks.
 *   <li><i>Running</i>, during which the owner may suspend and resume it.
 *   <li><i>Saving</i>, if it can make checkpoints and must leave: the owner evicts it, another job needs its slot, its job
 *       is put on hold, it reaches its lease's time limit, or the worker stops. It has a grace period to save and end.
 *   <li><i>Evicted</i>, if it must leave and cannot save, or its grace has passed. It is killed, at no cost to its task.
 *   <li><i>Cancelled</i>, if its broker withdraws it or its job ends. It is killed.
 *   <li><i>Uncollected</i>, once it has ended with a result while running or saving. The result is kept until its broker has
 *       journalled it, its job ends, or a limit of {@link UncollectedResults} is reached.
 * </ul>
 *
 * <p>The <b>worker</b> itself is linked to its peer or not, and may be leaving, which is final. On each new link it says
 * what it runs and holds, and repeats a job's attempts and results when the peer asks.
 *
 * <p>These always hold:
 *
 * <ul>
 *   <li>A slot runs at most one attempt. From {@link Effect.Start} to {@link #finished} that attempt holds the slot and its
 *       resources, even while it is being killed.
 *   <li>The running attempts together never hold more cores, memory or GPUs than the worker has.
 *   <li>A slot's queue holds only attempts of its current lease, and at most {@link Limits#SLOT_QUEUE} of them.
 *   <li>Each started attempt has a receipt number of its own, and its files stay until {@link Effect.Discard} names that.
 *   <li>Losing the link ends no running attempt, except one that uses a counted resource of its lab, such as a licence.
 *       That is evicted after {@link Limits#COUNTED_ALONE_MILLIS}, since the peer may then give the resource to another.
 * </ul>
 */
public final class WorkerCore {
    /** What the shell is to do. */
    public sealed interface Effect {
        record Send(Message message) implements Effect {}

        /** The shell answers with {@link WorkerCore#finished}. */
        record Start(int slot, SlotAssignment assignment) implements Effect {}

        record Kill(int slot) implements Effect {}

        /** Stop the attempt's processes and its clock, or let them go on. */
        record Suspend(int slot, boolean suspended) implements Effect {}

        /** Wake the attempt if it is suspended, and ask it to save a checkpoint and end. */
        record Save(int slot) implements Effect {}

        /** Bring the attempt's inputs into the cache, while it waits or while its first ones are being copied. */
        record Prefetch(JobId job, Attempt attempt) implements Effect {}

        /** The slot's sandbox is not needed any more. */
        record Vacate(int slot) implements Effect {}

        /** The files of this result are not needed any more. */
        record Discard(long receipt) implements Effect {}

        /** Move these files of a result into the cache. */
        record Keep(JobId job, long receipt, List<Blob> blobs) implements Effect {}
    }

    /** How long a task has to save when the machine's owner evicts it. */
    static final long OWNER_GRACE_MILLIS = 600_000;

    /** How long it has when another job needs its slot. A lab's own user must get a slot within a second. */
    static final long PREEMPTION_GRACE_MILLIS = 700;

    /** How long it has when its job is put on hold, or it reaches its lease's time limit. */
    static final long STOP_GRACE_MILLIS = 60_000;

    /** How long it has when the worker is stopped. */
    public static final long LEAVING_GRACE_MILLIS = 10_000;

    /** Reports wait up to this long to travel together, if the slot has three times that much work queued. */
    private static final long GATHER_MILLIS = 100;

    private final boolean sandboxed;
    private final WorkerCapacity capacity;
    private final long endsAt;
    private final WorkerOutbox outbox;
    private final SlotQueues slots;
    private final UncollectedResults results;
    private Message.Condition condition;
    private boolean linked;
    private boolean leaving;

    /** How many results the peer believes to be here. It is told only while nothing runs, which is when that matters. */
    private int resultsTold;

    /** When the peer, having lost this worker, may give away the counted resources that its attempts use. */
    private long countedUntil = Long.MAX_VALUE;

    /** The first receipt must differ from every one that this worker gave before its restart. */
    public WorkerCore(
            WorkerId self,
            WorkerCapacity capacity,
            boolean sandboxed,
            Message.Condition condition,
            long endsAt,
            long firstReceipt) {
        this.sandboxed = sandboxed;
        this.capacity = capacity;
        this.condition = condition;
        this.endsAt = endsAt;
        outbox = new WorkerOutbox(self);
        slots = new SlotQueues(capacity, outbox, firstReceipt);
        results = new UncollectedResults(receipt -> outbox.add(new Effect.Discard(receipt)));
    }

    public void connected(List<CachedBlob> cached, long now) {
        linked = true;
        resultsTold = 0;
        List<Message.Hello.Occupied> occupied = new ArrayList<>();
        Set<JobId> jobs = new LinkedHashSet<>();
        for (RunningAttempt running : slots.runningAttempts()) {
            if (running.isLive()) {
                occupied.add(
                        new Message.Hello.Occupied(running.slot, running.assignment.job(), running.assignment.shape()));
                jobs.add(running.assignment.job());
            }
        }
        jobs.addAll(results.jobs());
        outbox.startAgainWith(new Message.Hello(
                capacity,
                sandboxed,
                endsAt == Long.MAX_VALUE ? endsAt : Math.max(0, endsAt - now),
                condition,
                occupied,
                List.copyOf(jobs),
                cached));
    }

    /** Leases end with the link, but running attempts go on. */
    public void disconnected(long now) {
        linked = false;
        countedUntil = Math.min(countedUntil, now + Limits.COUNTED_ALONE_MILLIS);
        slots.endLeases();
    }

    public void govern(WorkerAvailability availability, AttemptAction action, long now) {
        if (leaving) {
            return;
        }
        change(new Message.Condition(availability, condition.attributes()));
        if (!availability.isOpen()) {
            slots.dropQueues();
        }
        for (RunningAttempt running : slots.runningAttempts()) {
            if (action == AttemptAction.EVICT) {
                running.evict(now + OWNER_GRACE_MILLIS);
            } else {
                running.suspend(action == AttemptAction.SUSPEND);
            }
        }
        slots.allowStarts(action == AttemptAction.RUN);
    }

    public void advertise(List<WorkerAttribute> attributes) {
        change(new Message.Condition(condition.availability(), attributes));
    }

    /** The worker is about to stop. Attempts that can save a checkpoint are asked to, and the others end. */
    public void leave(long now) {
        leaving = true;
        slots.runningAttempts().forEach(running -> running.evict(now + LEAVING_GRACE_MILLIS));
        if (!canLeave()) {
            change(new Message.Condition(
                    new WorkerAvailability(WorkerAvailability.State.DRAINING, "it is stopping"),
                    condition.attributes()));
            slots.dropQueues();
        }
        slots.allowStarts(false);
    }

    /** Its machine is being taken back. All attempts are evicted, and those that can save have until the deadline. */
    public void giveWay(long deadline) {
        change(new Message.Condition(
                new WorkerAvailability(WorkerAvailability.State.DRAINING, "it is preempted"), condition.attributes()));
        slots.dropQueues();
        slots.allowStarts(false);
        slots.runningAttempts().forEach(running -> running.evict(deadline));
    }

    /** Whether no checkpoint is being made or fetched. */
    public boolean canLeave() {
        return !linked
                || (slots.runningAttempts().stream().noneMatch(RunningAttempt::isSaving) && !results.hasCheckpoints());
    }

    public boolean isDrained() {
        return !condition.availability().isOpen()
                && results.size() == 0
                && slots.runningAttempts().isEmpty();
    }

    public int uncollected() {
        return results.size();
    }

    public void received(Message message, long now) {
        if (message instanceof Message.ToWorker relayed) {
            handleOrder(relayed.job(), relayed.order(), now);
        } else if (message instanceof Message.Granted grant) {
            slots.grant(grant, now);
        } else if (message instanceof Message.Revoked revoked) {
            slots.holding(revoked.job(), revoked.lease()).ifPresent(slots::endLease);
        } else if (message instanceof Message.CatchUp request) {
            // A link that has opened proves nothing. This shows that the peer has read the hello.
            countedUntil = Long.MAX_VALUE;
            catchUp(request.job());
        } else if (message instanceof Message.Away away) {
            slots.endLeases(away.job());
        } else if (message instanceof Message.Vacate vacate) {
            slots.endLeases(vacate.job());
            runningAttemptsOf(vacate.job()).forEach(running -> running.stop(now));
        } else if (message instanceof Message.Evict evict) {
            preempt(slots.get(evict.slot()), now);
        } else if (message instanceof Message.Ended ended) {
            end(ended.job());
        }
    }

    public void finished(int number, AttemptResult result, long now) {
        SlotState slot = slots.get(number);
        RunningAttempt running = requireNonNull(slot.running);
        JobId job = running.assignment.job();
        WorkerReport report = running.end(result);
        long gatherUntil = 0;
        if (report instanceof WorkerReport.Finished finished) {
            long queuedMillis = slot.queue.size() * Math.max(1, result.millis());
            gatherUntil = Math.min(outbox.heldUntil(), now + Math.min(GATHER_MILLIS, queuedMillis / 3));
            results.keep(job, finished, now);
            outbox.report(job, report);
        } else {
            outbox.add(new Effect.Discard(running.assignment.receipt()));
            // What a stopping worker drops must count as lost with it, or a task too long for any would run for ever.
            if (!leaving) {
                running.overTime().ifPresent(cause -> outbox.report(job, cause));
                outbox.report(job, report);
            }
        }
        slots.free(slot, now);
        outbox.holdUntil(slot.running == null ? 0 : gatherUntil);
    }

    public void printed(int number, WorkerReport.Printed output) {
        RunningAttempt running = slots.get(number).running;
        if (running != null) {
            outbox.report(running.assignment.job(), output);
        }
    }

    /** Returns the number under which the shell keeps the files of an uncollected result. */
    public OptionalLong receipt(JobId job, AttemptId attempt) {
        return results.receipt(job, attempt);
    }

    /** Ends a turn: applies the time, and hands over the effects so far. */
    public List<Effect> drain(long now) {
        results.expire(now);
        slots.expire(now);
        if (now >= countedUntil) {
            countedUntil = Long.MAX_VALUE;
            slots.runningAttempts().stream()
                    .filter(running -> !running.assignment.shape().uses().isEmpty())
                    .forEach(RunningAttempt::drop);
        }
        if (linked && resultsTold != results.size() && slots.isIdle()) {
            resultsTold = results.size();
            outbox.send(new Message.Holding(resultsTold));
        }
        return outbox.drain(now);
    }

    /** When {@link #drain} next has something to do by itself. */
    public long nextWake() {
        return Math.min(Math.min(outbox.heldUntil(), countedUntil), Math.min(results.nextExpiry(), slots.nextExpiry()));
    }

    private void change(Message.Condition next) {
        if (!next.equals(condition)) {
            condition = next;
            outbox.send(next);
        }
    }

    private void handleOrder(JobId job, BrokerInstruction order, long now) {
        if (order instanceof BrokerInstruction.Run start) {
            accept(job, start, now);
        } else if (order instanceof BrokerInstruction.Forget forget) {
            results.forget(job, forget.attempt());
        } else if (order instanceof BrokerInstruction.Configure configure) {
            slots.holding(job, configure.lease()).ifPresent(slot -> {
                slot.setting = configure.setting();
                slot.idleSince = now;
            });
        } else if (order instanceof BrokerInstruction.Keep keep) {
            results.receipt(job, keep.attempt())
                    .ifPresent(receipt -> outbox.add(new Effect.Keep(job, receipt, keep.blobs())));
        } else if (order instanceof BrokerInstruction.Withdraw withdraw) {
            slots.withdraw(job, withdraw);
        }
    }

    private void accept(JobId job, BrokerInstruction.Run order, long now) {
        Attempt attempt = order.attempt();
        SlotState slot = slots.holding(job, order.lease()).orElse(null);
        if (slot == null || !slots.hasRoom(slot) || !condition.availability().isOpen()) {
            outbox.report(job, WorkerReport.Dropped.free(attempt.id()));
            // The peer ignores the news of a vacant slot while an attempt is on its way there.
            slots.repeatVacated(order.lease().slot());
            return;
        }
        if (!attempt.bulk().isEmpty()
                || attempt.inputs().entries().stream()
                        .anyMatch(entry -> entry.blob().size() > 0)) {
            outbox.add(new Effect.Prefetch(job, attempt));
        }
        // Not at the grant, which the borrower may turn down because other labs were quicker.
        if (!slot.runsFor(job)) {
            preempt(slot, now);
        }
        slots.enqueue(slot, attempt, now);
    }

    private static void preempt(SlotState slot, long now) {
        if (slot.running != null) {
            slot.running.evict(now + PREEMPTION_GRACE_MILLIS);
        }
    }

    private void catchUp(JobId job) {
        results.of(job).forEach(kept -> outbox.report(job, kept));
        runningAttemptsOf(job).filter(RunningAttempt::isLive).forEach(RunningAttempt::announce);
        outbox.report(job, new WorkerReport.CaughtUp());
    }

    private void end(JobId job) {
        slots.endLeases(job);
        runningAttemptsOf(job).forEach(RunningAttempt::cancel);
        for (WorkerReport.Finished kept : results.of(job)) {
            AttemptResult result = kept.result();
            results.forget(job, result.attempt());
            // Its lab has charged for it, and the borrower has yet to hear how long it took.
            if (result.outcome() == AttemptOutcome.SUCCEEDED || result.outcome() == AttemptOutcome.CHECKPOINTED) {
                outbox.report(job, new WorkerReport.Dropped(result.attempt(), result.millis(), kept.receipt()));
            }
        }
    }

    private Stream<RunningAttempt> runningAttemptsOf(JobId job) {
        return slots.runningAttempts().stream()
                .filter(running -> running.assignment.job().equals(job));
    }
}
