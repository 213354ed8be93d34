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

/** The tasks that the core holds: those that are out, those that wait to be tried again, and the next few. */
final class TaskWindow {
    /** New tasks are left in the journal while this many wait for a retry or a check. */
    private static final int MAX_WAITING = 50_000;

    /** How far ahead to look for a task whose inputs a worker holds. */
    private static final int AFFINITY_LOOKAHEAD = 4096;

    final StorageAffinity affinity = new StorageAffinity();
    final WorkQueue queue = new WorkQueue(affinity);

    private final TaskSource source;
    private boolean byAffinity;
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

    /** Those that are in no slot, whether or not they have been read yet. */
    int waiting() {
        return queue.size() + undecided - open.size();
    }

    Collection<OpenTask> all() {
        return open.values();
    }

    Optional<OpenTask> find(int number) {
        if (!open.containsKey(number)) {
            source.find(number).ifPresent(this::admit);
        }
        return Optional.ofNullable(open.get(number));
    }

    void enqueue(OpenTask task, AvoidList barred) {
        queue.add(task.task.number(), barred, byAffinity ? task.task.bulk() : List.of());
    }

    void fill() {
        while (!exhausted
                && queue.unrestricted() < (byAffinity ? AFFINITY_LOOKAHEAD : 1)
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

    /** A stream's few tasks go strictly by number, so all are read at once. */
    void readAllInOrder() {
        byAffinity = false;
        for (List<SchedulableTask> next = source.next(); !next.isEmpty(); next = source.next()) {
            next.forEach(this::admit);
        }
        exhausted = true;
    }

    void decide(OpenTask task) {
        remove(task);
        decidedThisTurn.add(task.task.number());
    }

    void remove(OpenTask task) {
        if (open.remove(task.task.number()) != null) {
            openBytes -= task.task.footprint();
        }
        queue.remove(task.task.number());
        undecided--;
    }

    int lastNumber() {
        return source.lastNumber();
    }

    /** Has the task go before others. Returns it, if it has no result yet. */
    Optional<Integer> hurry(int number) {
        return find(number).map(task -> {
            queue.hurry(number);
            return number;
        });
    }

    /** A task has arrived, or its result does not stand. */
    OpenTask add(int number) {
        undecided++;
        return find(number).orElseThrow();
    }

    /** So many tasks of the source have lost their results. */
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
