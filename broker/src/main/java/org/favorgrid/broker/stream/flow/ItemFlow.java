package org.favorgrid.broker.stream.flow;

import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.protocol.WorkerId;

/**
 * Decides which item enters which stage. The oldest goes first, since its deadline is nearest. A stage gets only a few more tasks
 * than it runs, and none while the next is full, so the items on their way are always few.
 */
public final class ItemFlow {
    /** A stage's name, and how many of its tasks may run at once. */
    public record Stage(String name, int maxRunning) {}

    final List<StageQueue> queues;
    final StageStats whole;

    /** The time that an item has for all stages, or zero if there is no deadline. */
    final long deadlineMillis;

    private final Map<Long, StreamItem> items = new LinkedHashMap<>();
    private final NavigableMap<Long, StreamItem> blocked = new TreeMap<>();
    private final Map<String, StreamItem> claimed = new HashMap<>();
    private final Map<Integer, StreamItem> byTask = new HashMap<>();

    /** After this many items, task numbers start again from 1. */
    private final long itemsPerNumbering;

    /** The most tasks that have run at once since this was last reset. */
    int peakRunning;

    private int running;

    /** A stage goes on from the figures that an earlier run had for a stage of the same name. */
    public ItemFlow(List<Stage> stages, long deadlineMillis, StreamStats before) {
        this.deadlineMillis = deadlineMillis;
        whole = new StageStats(before.whole());
        queues = stages.stream()
                .map(stage -> new StageQueue(
                        stage.maxRunning(),
                        new StageStats(before.stages().stream()
                                .filter(row -> row.name().equals(stage.name()))
                                .findFirst()
                                .orElse(StreamStats.Row.empty(stage.name())))))
                .toList();
        itemsPerNumbering = (Integer.MAX_VALUE - 1L) / stages.size();
    }

    /** Returns the number of the item's present task. Older items have lower numbers, and so run first, whatever their stage. */
    public int task(StreamItem item) {
        return (int) ((item.id - 1) % itemsPerNumbering) * queues.size() + item.stage + 1;
    }

    public boolean isEmpty() {
        return items.isEmpty();
    }

    public boolean hasRoomAt(int stage) {
        StageQueue queue = queues.get(stage);
        return queue.blocked + queue.ready.size() < StageQueue.AHEAD;
    }

    /** Whether a new item may enter. Before task numbers start again, all older items must leave, or they would run last. */
    public boolean hasRoomForNew(long id) {
        return hasRoomAt(0) && (id == 1 || (id - 1) % itemsPerNumbering != 0 || isEmpty());
    }

    public Optional<StreamItem> item(long id) {
        return Optional.ofNullable(items.get(id));
    }

    public Optional<StreamItem> withTask(int task) {
        return Optional.ofNullable(byTask.get(task));
    }

    /** Adds an item, which waits while another item has claimed one of its paths. */
    public void add(StreamItem item) {
        items.put(item.id, item);
        if (!claim(item)) {
            blocked.put(item.id, item);
            queues.get(item.stage).blocked++;
        }
    }

    /** Adds an item that an earlier run had given a task. */
    public void resume(StreamItem item) {
        items.put(item.id, item);
        item.claims.forEach(path -> claimed.putIfAbsent(path, item));
        assignTask(item);
    }

    /** Takes the next item that is to be given a task now, if there is one. */
    public Optional<StreamItem> next() {
        StreamItem first = null;
        for (int stage = 0; stage < queues.size(); stage++) {
            StageQueue queue = queues.get(stage);
            if (!queue.ready.isEmpty()
                    && queue.takesATask()
                    && (stage + 1 == queues.size() || !queues.get(stage + 1).isFull())) {
                StreamItem oldest = queue.ready.first();
                first = (first == null || oldest.id < first.id) && !byTask.containsKey(task(oldest)) ? oldest : first;
            }
        }
        if (first != null) {
            queues.get(first.stage).ready.remove(first);
            assignTask(first);
        }
        return Optional.ofNullable(first);
    }

    public void began(AttemptId attempt) {
        StreamItem item = byTask.get(attempt.task());
        if (item != null && item.attemptsRunning.add(attempt.serial()) && item.attemptsRunning.size() == 1) {
            countRunning(item, 1);
        }
    }

    public void ended(AttemptId attempt) {
        StreamItem item = byTask.get(attempt.task());
        if (item != null && item.attemptsRunning.remove(attempt.serial()) && item.attemptsRunning.isEmpty()) {
            countRunning(item, -1);
        }
    }

    /** Moves on an item whose task has succeeded. Returns whether it has another stage to go through. */
    public boolean advance(StreamItem item, WorkerId worker, long taskMillis, long now) {
        StageQueue queue = queues.get(item.stage);
        unassignTask(item);
        checkDeadline(item, now);
        queue.took(taskMillis);
        queue.stats.passed(now - item.entered);
        if (item.stage + 1 == queues.size()) {
            whole.passed(now - item.arrived);
            leave(item);
            return false;
        }
        item.stage++;
        item.entered = now;
        item.inputHolder = Optional.of(worker);
        queues.get(item.stage).ready.add(item);
        return true;
    }

    /** Takes an item that has a task out of the flow, and frees its paths. */
    public void remove(StreamItem item) {
        unassignTask(item);
        leave(item);
    }

    /** Changes the count of the items that have been set aside at a stage. */
    public void countAside(int stage, long more) {
        queues.get(stage).stats.setAside += more;
        whole.setAside += more;
    }

    /** Returns the items in the flow that have missed their deadline since the last call, and counts those misses. */
    public List<StreamItem> newlyLate(long now) {
        return items.values().stream().filter(item -> checkDeadline(item, now)).toList();
    }

    int size() {
        return items.size();
    }

    int running() {
        return running;
    }

    private boolean checkDeadline(StreamItem item, long now) {
        if (item.missed || deadlineMillis == 0 || now - item.arrived <= deadlineMillis) {
            return false;
        }
        item.missed = true;
        queues.get(item.stage).stats.misses++;
        whole.misses++;
        return true;
    }

    private boolean claim(StreamItem item) {
        if (item.claims.stream().anyMatch(claimed::containsKey)) {
            return false;
        }
        item.claims.forEach(path -> claimed.put(path, item));
        queues.get(item.stage).ready.add(item);
        return true;
    }

    private void assignTask(StreamItem item) {
        byTask.put(task(item), item);
        queues.get(item.stage).assigned++;
    }

    private void unassignTask(StreamItem item) {
        StageQueue queue = queues.get(item.stage);
        byTask.remove(task(item));
        queue.assigned--;
        queue.replicas -= item.replicas;
        countRunning(item, item.attemptsRunning.isEmpty() ? 0 : -1);
        item.replicas = 0;
        item.attemptsRunning.clear();
    }

    private void leave(StreamItem item) {
        items.remove(item.id);
        item.claims.forEach(path -> claimed.remove(path, item));
        for (Iterator<StreamItem> waiting = blocked.values().iterator(); waiting.hasNext(); ) {
            StreamItem next = waiting.next();
            if (claim(next)) {
                waiting.remove();
                queues.get(next.stage).blocked--;
            }
        }
    }

    private void countRunning(StreamItem item, int more) {
        queues.get(item.stage).running += more;
        running += more;
        peakRunning = Math.max(peakRunning, running);
    }
}
