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
    /** A stage's name, and its most tasks at once. */
    public record Stage(String name, int maxRunning) {}

    final List<StageQueue> stations;
    final StageStats whole;

    /** Zero for none. */
    final long deadlineMillis;

    private final Map<Long, StreamItem> items = new LinkedHashMap<>();
    private final NavigableMap<Long, StreamItem> blocked = new TreeMap<>();
    private final Map<String, StreamItem> claimed = new HashMap<>();
    private final Map<Integer, StreamItem> byTask = new HashMap<>();

    /** How many items have tasks of different numbers. */
    private final long round;

    /** The most tasks that have run at once since this was last reset. */
    int mostRunning;

    private int running;

    /** Stages keep the figures that an earlier run had under their names. */
    public ItemFlow(List<Stage> stages, long deadlineMillis, StreamStats before) {
        this.deadlineMillis = deadlineMillis;
        whole = new StageStats(before.whole());
        stations = stages.stream()
                .map(stage -> new StageQueue(
                        stage.maxRunning(),
                        new StageStats(before.stages().stream()
                                .filter(row -> row.name().equals(stage.name()))
                                .findFirst()
                                .orElse(StreamStats.Row.empty(stage.name())))))
                .toList();
        round = (Integer.MAX_VALUE - 1L) / stages.size();
    }

    /** The number of its present task. The core runs the lowest first, whatever its stage. */
    public int task(StreamItem item) {
        return (int) ((item.id - 1) % round) * stations.size() + item.stage + 1;
    }

    public boolean isEmpty() {
        return items.isEmpty();
    }

    public boolean hasRoomAt(int stage) {
        StageQueue station = stations.get(stage);
        return station.blocked + station.ready.size() < StageQueue.AHEAD;
    }

    /** Before task numbers start again, the older items leave, or they would come last. */
    public boolean hasRoomForNew(long id) {
        return hasRoomAt(0) && (id == 1 || (id - 1) % round != 0 || isEmpty());
    }

    public Optional<StreamItem> item(long id) {
        return Optional.ofNullable(items.get(id));
    }

    public Optional<StreamItem> withTask(int task) {
        return Optional.ofNullable(byTask.get(task));
    }

    public void add(StreamItem item) {
        items.put(item.id, item);
        if (!claim(item)) {
            blocked.put(item.id, item);
            stations.get(item.stage).blocked++;
        }
    }

    /** One that an earlier run had given a task. */
    public void resume(StreamItem item) {
        items.put(item.id, item);
        item.claims.forEach(path -> claimed.putIfAbsent(path, item));
        send(item);
    }

    /** An item that is to have a task now. */
    public Optional<StreamItem> next() {
        StreamItem first = null;
        for (int stage = 0; stage < stations.size(); stage++) {
            StageQueue station = stations.get(stage);
            if (!station.ready.isEmpty()
                    && station.takesATask()
                    && (stage + 1 == stations.size() || !stations.get(stage + 1).isFull())) {
                StreamItem oldest = station.ready.first();
                first = (first == null || oldest.id < first.id) && !byTask.containsKey(task(oldest)) ? oldest : first;
            }
        }
        if (first != null) {
            stations.get(first.stage).ready.remove(first);
            send(first);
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

    /** Its task has succeeded on that worker, in that time. Returns whether the item has a stage to go. */
    public boolean advance(StreamItem item, WorkerId worker, long taskMillis, long now) {
        StageQueue station = stations.get(item.stage);
        recall(item);
        checkDeadline(item, now);
        station.took(taskMillis);
        station.meter.passed(now - item.entered);
        if (item.stage + 1 == stations.size()) {
            whole.passed(now - item.arrived);
            leave(item);
            return false;
        }
        item.stage++;
        item.entered = now;
        item.holder = Optional.of(worker);
        stations.get(item.stage).ready.add(item);
        return true;
    }

    /** One that has a task goes no further, and holds up nothing. */
    public void remove(StreamItem item) {
        recall(item);
        leave(item);
    }

    public void countAside(int stage, long more) {
        stations.get(stage).meter.setAside += more;
        whole.setAside += more;
    }

    /** Counts the misses of items that are still on their way, and returns those items. */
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
        stations.get(item.stage).meter.misses++;
        whole.misses++;
        return true;
    }

    private boolean claim(StreamItem item) {
        if (item.claims.stream().anyMatch(claimed::containsKey)) {
            return false;
        }
        item.claims.forEach(path -> claimed.put(path, item));
        stations.get(item.stage).ready.add(item);
        return true;
    }

    private void send(StreamItem item) {
        byTask.put(task(item), item);
        stations.get(item.stage).out++;
    }

    private void recall(StreamItem item) {
        StageQueue station = stations.get(item.stage);
        byTask.remove(task(item));
        station.out--;
        station.copies -= item.copies;
        countRunning(item, item.attemptsRunning.isEmpty() ? 0 : -1);
        item.copies = 0;
        item.attemptsRunning.clear();
    }

    private void leave(StreamItem item) {
        items.remove(item.id);
        item.claims.forEach(path -> claimed.remove(path, item));
        for (Iterator<StreamItem> waiting = blocked.values().iterator(); waiting.hasNext(); ) {
            StreamItem next = waiting.next();
            if (claim(next)) {
                waiting.remove();
                stations.get(next.stage).blocked--;
            }
        }
    }

    private void countRunning(StreamItem item, int more) {
        stations.get(item.stage).running += more;
        running += more;
        mostRunning = Math.max(mostRunning, running);
    }
}
