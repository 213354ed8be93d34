package org.favorgrid.broker.core;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.replication.StorageAffinity;
import org.favorgrid.replication.WorkQueue;

/** The tasks that the core holds in memory: those that have been sent, those that wait to be tried again, and the next few. */
final class TaskWindow {
    /** New tasks are left in the journal while this many wait for a retry or a check. */
    private static final int MAX_WAITING = 50_000;

    /** How far ahead to look for a task whose inputs a worker holds. */
    private static final int AFFINITY_LOOKAHEAD = 4096;

    final WorkQueue queue = new WorkQueue(new StorageAffinity());

    private final TaskSource source;
    private final boolean byAffinity;
    private final Map<Integer, OpenTask> open = new HashMap<>();

    /** The source learns of a decision only when the turn's effects are applied. */
    private final Set<Integer> decidedThisTurn = new HashSet<>();

    private long openBytes;
    private int undecided;
    private boolean exhausted;

    TaskWindow(TaskSource source, int undecided, boolean byAffinity) {
        this.source = source;
        this.undecided = undecided;
        this.byAffinity = byAffinity;
    }

    int undecided() {
        return undecided;
    }

    /** Counts the tasks that are in no slot, whether or not they have been read yet. */
    int waiting() {
        return queue.size() + undecided - open.size();
    }

    Collection<OpenTask> all() {
        return open.values();
    }

    /** Finds a task that has no result, and reads it from the source if need be. */
    Optional<OpenTask> find(int number) {
        if (!open.containsKey(number)) {
            source.find(number).ifPresent(this::admit);
        }
        return Optional.ofNullable(open.get(number));
    }

    void enqueue(OpenTask task, AvoidList barred) {
        queue.add(task.number(), barred, byAffinity ? task.bulk() : List.of());
    }

    /** Reads enough tasks from the source for the next choice. A group that has no slot chooses nothing, and needs few. */
    void readAhead(boolean hasSlots) {
        while (!exhausted
                && queue.unrestricted() < (byAffinity && hasSlots ? AFFINITY_LOOKAHEAD : 1)
                && queue.size() < Math.min(MAX_WAITING, tasksThatFit())) {
            List<SchedulableTask> next = source.next();
            next.forEach(this::admit);
            exhausted = next.isEmpty();
        }
    }

    /** How many tasks as large as the open ones are worth holding ahead of their turn. */
    long tasksThatFit() {
        return Math.max(1, source.maxHeldBytes() * (open.size() + 1) / (openBytes + 1));
    }

    /** Reads all of the source's tasks, so that none that arrives later can overtake one with a lower number. */
    void readAll() {
        for (List<SchedulableTask> next = source.next(); !next.isEmpty(); next = source.next()) {
            next.forEach(this::admit);
        }
        exhausted = true;
    }

    void markDecided(OpenTask task) {
        remove(task);
        decidedThisTurn.add(task.number());
    }

    void remove(OpenTask task) {
        if (open.remove(task.number()) != null) {
            openBytes -= task.spec.footprint();
        }
        queue.remove(task.number());
        undecided--;
    }

    int lastNumber() {
        return source.lastNumber();
    }

    /** Moves the task to the front of the queue. Returns its number, unless it has a result. */
    Optional<Integer> hurry(int number) {
        return find(number).map(task -> {
            queue.hurry(number);
            return number;
        });
    }

    /** Adds a task that has just arrived, or whose result does not stand. */
    OpenTask add(int number) {
        undecided++;
        return find(number).orElseThrow();
    }

    /** Notes that the source has this many more tasks without a result, anywhere in its order. */
    void reopen(int count) {
        undecided += count;
        exhausted = false;
        source.rewind();
    }

    void endTurn() {
        decidedThisTurn.clear();
    }

    private void admit(SchedulableTask task) {
        if (!decidedThisTurn.contains(task.number()) && !open.containsKey(task.number())) {
            var admitted = new OpenTask(task);
            open.put(task.number(), admitted);
            openBytes += task.footprint();
            enqueue(admitted, AvoidList.NONE);
        }
    }
}
