package org.favorgrid.replication;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingContext.Attempt;
import org.favorgrid.replication.SchedulingContext.Slot;
import org.favorgrid.replication.SchedulingContext.Task;

/**
 * Runs one task group's {@link SchedulingPolicy}. The broker calls the public methods. The others are the steps from which a
 * policy builds its turn, in the order in which they are usually taken.
 */
public final class Scheduler {
    /** A worker that has not reported what it holds gets work after this long anyway. A replica can then make up for its silence. */
    private static final long CATCH_UP_MILLIS = 2_000;

    /** Among this many queued attempts, the one whose inputs are nearest is recalled. */
    private static final int RECALLS_COMPARED = 32;

    private final SchedulingPolicy policy;
    private final SchedulingContext group;
    private final StorageAffinity affinity;
    private final SlotQueueDepth queueDepth = new SlotQueueDepth();
    private final RunTimeEstimator runTimes = new RunTimeEstimator();
    private long catchUpBy = Long.MAX_VALUE;

    public Scheduler(SchedulingPolicy policy, SchedulingContext group) {
        this.policy = policy;
        this.group = group;
        affinity = group.queue().affinity();
    }

    /** States the group's demand to a peer that has just been connected. */
    public void connected() {
        policy.connected(this);
    }

    /** Fills the slots, gives back those that are of no use, and states the group's demand. */
    public void run(long now) {
        catchUpBy = Long.MAX_VALUE;
        policy.schedule(this, now);
    }

    /** Returns when {@link #run} is due even if nothing happens. */
    public long nextWake() {
        return Math.min(catchUpBy, policy.nextWake(group));
    }

    /** Learns how long tasks take from an attempt that has run to its end. */
    public void finished(Attempt attempt, AttemptResult result, long now) {
        queueDepth.observe(result.millis());
        if (result.outcome() == AttemptOutcome.SUCCEEDED) {
            runTimes.observe(attempt.site(), result.millis());
            if (attempt.bytesToFetch() > 0) {
                runTimes.observeFetch(attempt.bytesToFetch(), Math.max(0, now - attempt.since() - result.millis()));
            }
        }
    }

    /** See {@link SchedulingPolicy#outputToKeep}. */
    public String outputToKeep(int task) {
        return policy.outputToKeep(task);
    }

    SchedulingContext group() {
        return group;
    }

    RunTimeEstimator runTimes() {
        return runTimes;
    }

    /** Gives each idle slot a waiting task. Returns the slots that are left without one. */
    List<Slot> fillIdleSlots(long now) {
        return fill(List.copyOf(group.idleSlots()), slot -> false, now);
    }

    /**
     * Gives each of these idle slots in turn a waiting task. Returns the slots that are left without one.
     *
     * @param urgent is offered each slot first, and returns whether it has used it
     */
    List<Slot> fill(List<Slot> slots, Predicate<Slot> urgent, long now) {
        List<Slot> left = new ArrayList<>();
        for (Slot slot : slots) {
            if (!group.isCaughtUp(slot.site()) && now < slot.grantedAt() + CATCH_UP_MILLIS) {
                catchUpBy = Math.min(catchUpBy, slot.grantedAt() + CATCH_UP_MILLIS);
            } else if (group.room() == 0 || !(urgent.test(slot) || sendNext(slot, now))) {
                left.add(slot);
            }
        }
        return left;
    }

    /** Kills the replicas whose slots a waiting task could use, and sends those tasks there. */
    void displaceReplicas(long now) {
        if (group.waitingTasks() == 0) {
            return;
        }
        for (Attempt replica : List.copyOf(group.replicas())) {
            Slot slot = replica.slot();
            if (slot != null
                    && hasLeaseToItself(replica)
                    && group.isCaughtUp(slot.site())
                    && group.replicas().contains(replica)) {
                choose(slot, now).ifPresent(waiting -> {
                    group.withdraw(replica, "a task that was waiting needed its slot", now);
                    sendWaiting(waiting, slot, now);
                });
            }
        }
    }

    /** Queues waiting tasks behind running ones, one round of slots at a time, as deep as {@link SlotQueueDepth} advises. */
    void queueAtBusySlots(int maxPerSlot, long now) {
        long depth = Math.min(
                Math.min(queueDepth.attemptsPerSlot(), 1 + group.tasksThatFit() / Math.max(1, group.busySlots())),
                maxPerSlot);
        for (List<Slot> round = List.copyOf(group.changedSlots()); !round.isEmpty(); ) {
            List<Slot> nextRound = new ArrayList<>();
            for (Slot slot : round) {
                int held = slot.attemptCount();
                if (held > 0 && held < Math.max(2, depth) && group.isCaughtUp(slot.site())) {
                    (held < depth ? choose(slot, now) : chooseAhead(slot)).ifPresent(next -> {
                        sendWaiting(next, slot, now);
                        nextRound.add(slot);
                    });
                }
            }
            round = nextRound;
        }
        group.clearChangedSlots();
    }

    /** Recalls a queued attempt from a busy slot for each idle slot that may be used. Returns the slots that may be used. */
    List<Slot> recallQueuedFor(List<Slot> idle, long now) {
        List<Slot> usable = idle.stream()
                .filter(slot -> group.mayUse(slot.site()))
                .limit(group.room())
                .toList();
        while (group.recalledAttempts() < usable.size()
                && !group.movableAttempts().isEmpty()) {
            LabId lab = usable.get(group.recalledAttempts()).site().lab();
            List<Attempt> oldest = new ArrayList<>();
            group.movableAttempts().stream().limit(RECALLS_COMPARED).forEach(oldest::add);
            Comparator<Attempt> byMissingBytes = Comparator.comparingLong(
                    queued -> affinity.missingIn(lab, queued.task().bulk()));
            group.recall(Collections.min(oldest, byMissingBytes), now);
        }
        return usable;
    }

    /** Whether the task is in a slot, and may safely have one more attempt. */
    boolean mayReplicate(Task task) {
        SchedulingOptions options = group.options();
        return task.goesAnywhere()
                && !task.attempts().isEmpty()
                && task.attempts().size() < options.maxAttempts()
                && task.attempts().stream()
                        .allMatch(attempt -> attempt.slot() != null
                                && !group.isUnconfirmed(attempt)
                                && (attempt.isSandboxed() || options.copiesOutsideSandbox()));
    }

    /** Whether a replica may safely run in this slot. */
    boolean takesReplicas(Slot slot) {
        return slot.grant().sandboxed() || group.options().copiesOutsideSandbox();
    }

    /** Whether the slot has room for the task's inputs, and is on a worker that has no attempt of it. */
    static boolean suitsReplica(Task task, Slot slot) {
        return hasRoomAndTime(task, slot) && !task.hasAttemptOn(slot.site());
    }

    private static boolean hasRoomAndTime(Task task, Slot slot) {
        return task.inputBytes() <= slot.grant().room()
                && task.outlastedMillis() < slot.grant().maxTaskMillis();
    }

    /** Sends an attempt of the task, and notes that its worker will hold the inputs. */
    void send(Task task, Slot slot, String reason, long now) {
        LabId lab = slot.site().lab();
        group.send(task, slot, reason, lab.equals(group.home()) ? 0 : affinity.missingIn(lab, task.bulk()), now);
        affinity.heldBy(slot.site(), task.bulk());
    }

    /** Returns the workers on which none of the waiting tasks may run. */
    AvoidList unwantedWorkers() {
        group.readAhead();
        return group.queue().unwanted();
    }

    /**
     * Ends the turn: states the group's demand, and gives back the idle slots that are not kept.
     *
     * @param spareWanted how many further slots the policy could use for replicas, or would keep idle
     * @param avoid the workers whose slots are not wanted
     */
    void settle(List<Slot> idle, Collection<Slot> kept, int spareWanted, AvoidList avoid) {
        Set<Slot> keep = new HashSet<>(kept);
        List<Slot> surplus = idle.stream().filter(slot -> !keep.contains(slot)).toList();
        group.readAhead();
        int replicaSlots = (int)
                group.replicas().stream().filter(Scheduler::hasLeaseToItself).count();
        int room = group.room();
        int placeable =
                Math.min(room, group.waitingTasks() + group.movableAttempts().size() + group.recalledAttempts());
        // If the demand stayed too high, the peer would grant the released slots again.
        group.demand(
                group.busyLeasedSlots() - replicaSlots + placeable,
                replicaSlots + Math.min(room - placeable, spareWanted),
                avoid,
                !surplus.isEmpty() || placeable == 0);
        surplus.forEach(group::release);
    }

    private static boolean hasLeaseToItself(Attempt attempt) {
        Slot slot = attempt.slot();
        return slot != null && slot.isLeased() && slot.attemptCount() == 1;
    }

    private boolean sendNext(Slot slot, long now) {
        Optional<TaskChoice> choice = choose(slot, now);
        choice.ifPresent(chosen -> sendWaiting(chosen, slot, now));
        return choice.isPresent();
    }

    private void sendWaiting(TaskChoice choice, Slot slot, long now) {
        send(group.task(choice.task()).orElseThrow(), slot, choice.reason(), now);
        policy.sent(choice.task(), now);
    }

    private Optional<TaskChoice> choose(Slot slot, long now) {
        while (group.mayUse(slot.site())) {
            group.readAhead();
            Optional<TaskChoice> choice = group.queue().choose(slot.site());
            Task task =
                    choice.isEmpty() ? null : group.task(choice.get().task()).orElse(null);
            if (task == null || fits(task, slot)) {
                return choice;
            }
            group.ruleOut(task, slot.site(), now);
        }
        return Optional.empty();
    }

    /** A task is queued behind a long one only if its inputs can travel meanwhile. */
    private Optional<TaskChoice> chooseAhead(Slot slot) {
        WorkerId site = slot.site();
        return group.queue()
                .chooseAhead(site, group::slotsLeasedIn)
                .filter(next ->
                        group.mayUse(site) && fits(group.task(next.task()).orElseThrow(), slot));
    }

    /** The queue keeps a task that stays at home only from the labs that were known when it was queued, so the lab is checked here. */
    private boolean fits(Task task, Slot slot) {
        return hasRoomAndTime(task, slot)
                && (!task.staysAtHome() || slot.site().lab().equals(group.home()));
    }
}
