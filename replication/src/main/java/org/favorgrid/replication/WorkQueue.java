package org.favorgrid.replication;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.favorgrid.protocol.Site;

/** The tasks that wait for a slot. The lowest number goes first, so that output can be printed as it comes. */
public final class WorkQueue {
    /** How many failed tasks are looked at for one slot, which keeps a choice cheap when thousands have failed. */
    private static final int RETRIES_CONSIDERED = 64;

    private final NavigableSet<Integer> anywhere = new TreeSet<>();
    private final NavigableMap<Integer, Set<Site>> elsewhere = new TreeMap<>();

    /** Queues a task that must not go to the given workers. */
    public void add(int task, Set<Site> avoid) {
        remove(task);
        if (avoid.isEmpty()) {
            anywhere.add(task);
        } else {
            elsewhere.put(task, Set.copyOf(avoid));
        }
    }

    public void remove(int task) {
        anywhere.remove(task);
        elsewhere.remove(task);
    }

    /** Takes the next task that may run on this worker. */
    public OptionalInt take(Site site) {
        int considered = 0;
        for (var retry : elsewhere.entrySet()) {
            int task = retry.getKey();
            if (!retry.getValue().contains(site)) {
                elsewhere.remove(task);
                return OptionalInt.of(task);
            }
            if (++considered == RETRIES_CONSIDERED) {
                break;
            }
        }
        Integer first = anywhere.pollFirst();
        return first == null ? OptionalInt.empty() : OptionalInt.of(first);
    }

    /** The workers to keep away from, once all that waits is retries: those that the first of them has tried. */
    public Set<Site> unwanted() {
        return !anywhere.isEmpty() || elsewhere.isEmpty()
                ? Set.of()
                : requireNonNull(elsewhere.firstEntry()).getValue();
    }

    /** Whether some task could go to any worker. */
    public boolean hasUntried() {
        return !anywhere.isEmpty();
    }

    public List<Integer> retries() {
        return List.copyOf(elsewhere.keySet());
    }

    public int size() {
        return anywhere.size() + elsewhere.size();
    }
}
