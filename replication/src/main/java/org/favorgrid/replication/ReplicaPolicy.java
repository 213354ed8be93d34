package org.favorgrid.replication;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingContext.Slot;
import org.favorgrid.replication.SchedulingContext.Task;
import org.jspecify.annotations.Nullable;

/**
 * A work queue with replication (WQR). Once no task waits, idle slots run replicas of the tasks that are still running, so that a
 * slow worker does not hold up the end of the job. {@link ReplicaRanking} picks those tasks.
 */
public final class ReplicaPolicy implements SchedulingPolicy {
    /** With this many busy slots, tasks are ranked on a timer and not in every turn. */
    private static final int MANY_BUSY_SLOTS = 512;

    /** Workers whose slots were of no use for a replica. The peer is asked not to grant them again. */
    private final Set<WorkerId> unwanted = new LinkedHashSet<>();

    /** Those of them that have no sandbox or no room, which time will not change. */
    private final Set<WorkerId> unfit = new HashSet<>();

    /** Null while no replica is wanted. */
    private @Nullable ReplicaRanking ranking;

    private long rankingExpires = Long.MAX_VALUE;

    @Override
    public void schedule(Scheduler scheduler, long now) {
        List<Slot> idle = scheduler.fillIdleSlots(now);
        scheduler.displaceReplicas(now);
        scheduler.queueAtBusySlots(Limits.SLOT_QUEUE, now);
        List<Slot> usable = scheduler.recallQueuedFor(idle, now);
        updateRanking(scheduler, now);

        // An idle slot runs a replica, or else waits for a recalled attempt, or else goes back.
        int recalled = scheduler.group().recalledAttempts();
        List<Slot> kept = new ArrayList<>();
        for (Slot slot : usable) {
            if (sendReplica(scheduler, slot, now) || recalled-- > 0) {
                kept.add(slot);
            } else if (ranking != null) {
                unwanted.add(slot.site());
            }
        }
        if (ranking == null) {
            scheduler.settle(idle, kept, 0, scheduler.unwantedWorkers());
        } else {
            scheduler.settle(idle, kept, ranking.slotsWanted(), AvoidList.NONE.and(unwanted, Set.of()));
        }
    }

    @Override
    public void connected(Scheduler scheduler) {
        ranking = null;
        SchedulingPolicy.super.connected(scheduler);
    }

    @Override
    public long nextWake(SchedulingContext group) {
        return ranking == null ? Long.MAX_VALUE : rankingExpires;
    }

    private void updateRanking(Scheduler scheduler, long now) {
        SchedulingContext group = scheduler.group();
        if (group.waitingTasks() > 0 || !group.movableAttempts().isEmpty() || group.undecidedTasks() == 0) {
            ranking = null;
            unwanted.clear();
            unfit.clear();
            return;
        }
        boolean few = group.busySlots() < MANY_BUSY_SLOTS;
        if (ranking == null || now >= rankingExpires || few) {
            var fresh = new ReplicaRanking(
                    group.openTasks().stream()
                            .filter(scheduler::mayReplicate)
                            .map(ReplicaPolicy::candidate)
                            .toList(),
                    scheduler.runTimes(),
                    group.queue().affinity(),
                    group.home(),
                    group.options().maxAttempts(),
                    group.options().plainReplicas(),
                    now);
            ranking = fresh;
            rankingExpires = now + (few ? fresh.validMillis() : Math.min(1000, fresh.validMillis()));
            unwanted.removeIf(site -> !unfit.contains(site) && fresh.hasUseFor(site));
        }
    }

    private static ReplicaCandidate candidate(Task task) {
        return new ReplicaCandidate(
                task.number(),
                task.bulk(),
                task.attempts().stream()
                        .map(each -> new ReplicaCandidate.Attempt(each.site(), each.since(), each.bytesToFetch()))
                        .toList());
    }

    private boolean sendReplica(Scheduler scheduler, Slot slot, long now) {
        if (ranking == null) {
            return false;
        }
        if (scheduler.takesReplicas(slot)) {
            Optional<TaskChoice> choice = ranking.take(slot.site());
            if (choice.isEmpty()) {
                return false;
            }
            // The ranking may be a moment old, so the task is checked again.
            Task task = scheduler.group().task(choice.get().task()).orElse(null);
            if (task != null && scheduler.mayReplicate(task) && Scheduler.suitsReplica(task, slot)) {
                scheduler.send(task, slot, choice.get().reason(), now);
                return true;
            }
        }
        unfit.add(slot.site());
        return false;
    }
}
