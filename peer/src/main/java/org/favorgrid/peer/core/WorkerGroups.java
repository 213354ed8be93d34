package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.favorgrid.protocol.expr.Value;
import org.jspecify.annotations.Nullable;

/**
 * The connected workers, grouped by a key. What is found of one member of a group holds for all, so matching takes time
 * by the group and not by the worker. A set of workers is a {@link BitSet} of their numbers in the {@link WorkerIndex}.
 */
final class WorkerGroups {
    /** How many of a group's members are in some set, and the first few of those. */
    record Found(int count, List<ConnectedWorker> first) {}

    static final class Group {
        /** Up to this many members are looked at one by one. More are looked at 64 at a time. */
        private static final int FEW = 32;

        final List<Object> key;
        private final Set<ConnectedWorker> members = new LinkedHashSet<>(2);
        private @Nullable BitSet numbers;
        private ConnectedWorker sample;

        private Group(List<Object> key, ConnectedWorker first) {
            this.key = key;
            sample = first;
        }

        ConnectedWorker sample() {
            return sample;
        }

        int size() {
            return members.size();
        }

        void addTo(BitSet set) {
            if (numbers == null) {
                members.forEach(worker -> set.set(worker.number()));
            } else {
                set.or(numbers);
            }
        }

        /** Takes its members out of the set. */
        void removeFrom(BitSet set) {
            if (numbers == null) {
                members.forEach(worker -> set.clear(worker.number()));
            } else {
                set.andNot(numbers);
            }
        }

        Found among(BitSet set, WorkerIndex index) {
            if (numbers == null) {
                List<ConnectedWorker> found = members.stream()
                        .filter(worker -> set.get(worker.number()))
                        .toList();
                return new Found(found.size(), found);
            }
            var both = (BitSet) numbers.clone();
            both.and(set);
            return new Found(both.cardinality(), index.workers(both).limit(FEW).toList());
        }

        private void add(ConnectedWorker worker) {
            members.add(worker);
            if (numbers != null) {
                numbers.set(worker.number());
            } else if (members.size() > FEW) {
                var all = new BitSet();
                addTo(all);
                numbers = all;
            }
        }

        private void remove(ConnectedWorker worker) {
            members.remove(worker);
            if (numbers != null) {
                numbers.clear(worker.number());
            }
            if (sample.equals(worker) && !members.isEmpty()) {
                sample = members.iterator().next();
            }
        }
    }

    /** The filters whose verdicts go by these groups. */
    final Set<WorkerFilter> filters = new LinkedHashSet<>();

    private final Function<ConnectedWorker, List<Object>> keyOf;
    private final Map<List<Object>, Group> groups = new LinkedHashMap<>();
    private final List<@Nullable Group> byWorker = new ArrayList<>();
    private final BitSet incomplete = new BitSet();

    WorkerGroups(Function<ConnectedWorker, List<Object>> keyOf) {
        this.keyOf = keyOf;
    }

    Collection<Group> all() {
        return Collections.unmodifiableCollection(groups.values());
    }

    Group of(int number) {
        return requireNonNull(byWorker.get(number));
    }

    /** The workers whose key has an attribute that they lack. The caller must not change the set. */
    BitSet incomplete() {
        return incomplete;
    }

    /** Puts a new or changed worker in its group, and returns false if it was there already. */
    boolean place(ConnectedWorker worker) {
        List<Object> key = keyOf.apply(worker);
        while (byWorker.size() <= worker.number()) {
            byWorker.add(null);
        }
        Group old = byWorker.get(worker.number());
        if (old != null && old.key.equals(key)) {
            return false;
        }
        remove(worker);
        Group group = groups.computeIfAbsent(key, each -> new Group(key, worker));
        group.add(worker);
        byWorker.set(worker.number(), group);
        incomplete.set(worker.number(), key.contains(Value.Missing.UNDEFINED));
        return true;
    }

    void remove(ConnectedWorker worker) {
        Group old = byWorker.set(worker.number(), null);
        if (old != null) {
            old.remove(worker);
            if (old.size() == 0) {
                groups.remove(old.key);
            }
            filters.forEach(filter -> filter.forget(worker));
        }
    }
}
