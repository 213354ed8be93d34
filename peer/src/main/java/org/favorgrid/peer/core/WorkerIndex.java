package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.expr.Expression;
import org.jspecify.annotations.Nullable;

/** Numbers the connected workers, and keeps them in the {@link WorkerGroups} that the active jobs' needs call for. */
final class WorkerIndex {
    /** Requirements that read yet other sets of attributes are evaluated for each worker. */
    private static final int MAX_GROUPINGS = 256;

    private final List<@Nullable ConnectedWorker> byNumber = new ArrayList<>();
    private final BitSet all = new BitSet();
    private final Map<Object, WorkerGroups> groupings = new LinkedHashMap<>();
    private final WorkerGroups byState = grouping("state", WorkerIndex::state);
    private final WorkerGroups byStateAndSize =
            grouping("size", worker -> List.of(state(worker), worker.capacity.memory(), worker.capacity.gpus()));
    private long changes;

    /** The caller must not change the set. */
    BitSet all() {
        return all;
    }

    /** Those of the set that are connected. */
    Stream<ConnectedWorker> workers(BitSet set) {
        return set.stream().filter(all::get).mapToObj(number -> requireNonNull(byNumber.get(number)));
    }

    /** A number that rises whenever a worker changes in a way that some job's match may depend on. */
    long changes() {
        return changes;
    }

    /** Groups whose members can do the same for a job of that shape, if they meet its requirements. */
    WorkerGroups alikeFor(ResourceRequest shape) {
        return shape.memory() == 0 && shape.gpus() == 0 ? byState : byStateAndSize;
    }

    /** Like {@link #byAttributes}, these groups are kept until their last filter is given to {@link #release}. */
    WorkerGroups byRoom() {
        return grouping("room", worker -> List.of(worker.capacity.room()));
    }

    /** Groups whose members have equal values of the attributes that the expression reads. */
    WorkerGroups byAttributes(Expression expression) {
        List<String> names = expression.attributes().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .sorted()
                .toList();
        return groupings.size() < MAX_GROUPINGS || groupings.containsKey(names)
                ? grouping(
                        names,
                        worker -> names.stream()
                                .<Object>map(worker.attributes()::get)
                                .toList())
                : grouping("each", worker -> List.of(worker, worker.attributes()));
    }

    void release(WorkerFilter filter) {
        filter.groups.filters.remove(filter);
        if (filter.groups.filters.isEmpty()) {
            groupings.values().remove(filter.groups);
        }
    }

    void add(ConnectedWorker worker) {
        int number = all.nextClearBit(0);
        all.set(number);
        if (number == byNumber.size()) {
            byNumber.add(null);
        }
        byNumber.set(number, worker);
        worker.assignNumber(number);
        update(worker);
    }

    /** Call it after each change of a worker's attributes, access, limits or set-asides. */
    void update(ConnectedWorker worker) {
        for (WorkerGroups groups : groupings.values()) {
            changes += groups.place(worker) ? 1 : 0;
        }
    }

    void remove(ConnectedWorker worker) {
        groupings.values().forEach(groups -> groups.remove(worker));
        all.clear(worker.number());
        byNumber.set(worker.number(), null);
    }

    private WorkerGroups grouping(Object name, Function<ConnectedWorker, List<Object>> keyOf) {
        return groupings.computeIfAbsent(name, each -> {
            var groups = new WorkerGroups(keyOf);
            workers(all).forEach(groups::place);
            return groups;
        });
    }

    private static List<Object> state(ConnectedWorker worker) {
        return List.of(
                worker.capacity.slots(),
                worker.isOpen(),
                worker.isLendable(),
                worker.pool(),
                worker.duty(),
                worker.condition().availability().state(),
                worker.limits(),
                worker.endsAt,
                // One that has been set aside is a group of its own.
                worker.setAsides().isEmpty() ? "" : worker);
    }
}
