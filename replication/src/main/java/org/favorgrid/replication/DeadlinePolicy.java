package org.favorgrid.replication;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingContext.Attempt;
import org.favorgrid.replication.SchedulingContext.Slot;
import org.favorgrid.replication.SchedulingContext.Task;

/**
 * The policy of a stream. Tasks go by number, which is the order of their deadlines, and each goes to the worker that made its
 * input if that has an idle slot. A task whose deadline is at risk gets a replica before any waiting task gets a slot. A few idle
 * slots are kept warm for the next items.
 */
public final class DeadlinePolicy implements SchedulingPolicy {
    /** A worker gives back a lease that it has heard nothing of for 5 s. */
    private static final long RENEW_MILLIS = 2000;

    /** Risks are reviewed when the next task is due to be at risk, but within these bounds, since every result moves the estimates. */
    private static final long MIN_REVIEW_MILLIS = 20;

    private static final long MAX_REVIEW_MILLIS = 1000;

    private final StageDeadlines deadlines;
    private final List<Task> atRisk = new ArrayList<>();
    private long reviewAt;
    private long renewAt;

    public DeadlinePolicy(StageDeadlines deadlines) {
        this.deadlines = deadlines;
    }

    @Override
    public void schedule(Scheduler scheduler, long now) {
        SchedulingContext group = scheduler.group();
        reviewRisks(scheduler, now);
        List<Slot> idle = scheduler.fill(idleSlotsInOrder(group), slot -> sendReplica(scheduler, slot, now), now);
        scheduler.queueAtBusySlots(deadlines.maxAttemptsPerSlot(), now);
        List<Slot> usable = scheduler.recallQueuedFor(idle, now);
        int wanted = idleSlotsWanted(group);
        List<Slot> kept = usable.subList(0, Math.min(usable.size(), group.recalledAttempts() + wanted));
        scheduler.settle(idle, kept, wanted, unwantedWorkers(scheduler));
        if (now >= renewAt) {
            renewAt = now + RENEW_MILLIS;
            group.idleSlots().forEach(group::renew);
        }
    }

    @Override
    public void connected(Scheduler scheduler) {
        scheduler.settle(List.of(), List.of(), idleSlotsWanted(scheduler.group()), unwantedWorkers(scheduler));
    }

    @Override
    public void sent(int task, long now) {
        reviewAt = Math.min(reviewAt, Math.max(deadlines.riskAt(task, now), now + MIN_REVIEW_MILLIS));
    }

    @Override
    public long nextWake(SchedulingContext group) {
        return Math.min(
                group.busySlots() == 0 ? Long.MAX_VALUE : reviewAt,
                group.idleSlots().isEmpty() ? Long.MAX_VALUE : renewAt);
    }

    @Override
    public boolean keepsTaskOrder() {
        return true;
    }

    @Override
    public String outputToKeep(int task) {
        return deadlines.outputForNextStage(task);
    }

    /**
     * Orders the idle slots so that each waiting task in turn meets the worker that holds its input. The other slots come with the
     * most recently used first, so that the same few stay warm.
     */
    private List<Slot> idleSlotsInOrder(SchedulingContext group) {
        if (group.idleSlots().isEmpty()) {
            return List.of();
        }
        List<Slot> recent = new ArrayList<>(group.idleSlots());
        Collections.reverse(recent);
        Map<WorkerId, Queue<Slot>> bySite = new HashMap<>();
        recent.forEach(slot ->
                bySite.computeIfAbsent(slot.site(), site -> new ArrayDeque<>()).add(slot));
        List<Optional<Slot>> preferred = group.queue().first(recent.size()).stream()
                .map(task -> deadlines.inputHolder(task).map(bySite::get).map(Queue::poll))
                .toList();
        Set<Slot> rest = new LinkedHashSet<>(recent);
        preferred.forEach(slot -> slot.ifPresent(rest::remove));
        Iterator<Slot> others = rest.iterator();
        List<Slot> order = new ArrayList<>(recent.size());
        preferred.forEach(slot -> order.add(slot.orElseGet(others::next)));
        others.forEachRemaining(order::add);
        return order;
    }

    private void reviewRisks(Scheduler scheduler, long now) {
        if (now < reviewAt) {
            atRisk.removeIf(task -> riskAt(scheduler, task) > now);
            return;
        }
        atRisk.clear();
        long next = now + MAX_REVIEW_MILLIS;
        for (Task task : scheduler.group().openTasks()) {
            long due = riskAt(scheduler, task);
            if (due <= now) {
                atRisk.add(task);
            } else {
                next = Math.min(next, due);
            }
        }
        atRisk.sort(Comparator.comparingInt(Task::number));
        reviewAt = Math.max(next, now + MIN_REVIEW_MILLIS);
    }

    /** Gives the slot a replica of the most urgent task at risk that it can run. Returns whether there was one. */
    private boolean sendReplica(Scheduler scheduler, Slot slot, long now) {
        for (int at = 0; at < atRisk.size() && scheduler.takesReplicas(slot); at++) {
            Task task = atRisk.get(at);
            if (riskAt(scheduler, task) <= now && Scheduler.suitsReplica(task, slot)) {
                atRisk.remove(at);
                deadlines.replicated(task.number());
                scheduler.send(task, slot, "a replica: its item's deadline was at risk", now);
                return true;
            }
        }
        return false;
    }

    /** A slot that books a licence is not kept warm, since that would keep the licence from others. */
    private int idleSlotsWanted(SchedulingContext group) {
        boolean mayIdle = group.waitingTasks() == 0 && !group.booksResources();
        return atRisk.size() + (mayIdle ? Math.max(0, deadlines.warmSlots() - group.busyLeasedSlots()) : 0);
    }

    /** While no task waits, a slot is of no use on a worker that already has the most urgent task at risk. */
    private AvoidList unwantedWorkers(Scheduler scheduler) {
        AvoidList unwanted = scheduler.unwantedWorkers();
        return atRisk.isEmpty() || scheduler.group().waitingTasks() > 0
                ? unwanted
                : unwanted.and(
                        atRisk.get(0).attempts().stream().map(Attempt::site).toList(), Set.of());
    }

    private long riskAt(Scheduler scheduler, Task task) {
        return scheduler.mayReplicate(task)
                ? deadlines.riskAt(
                        task.number(),
                        task.attempts().get(task.attempts().size() - 1).since())
                : Long.MAX_VALUE;
    }
}
