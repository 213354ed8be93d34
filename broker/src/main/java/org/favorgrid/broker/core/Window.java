package org.favorgrid.broker.core;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.favorgrid.protocol.Site;
import org.favorgrid.replication.WorkQueue;

/** The tasks that the core holds: those that are out, those that wait to be tried again, and the next few. */
final class Window {
    /** New tasks are left in the journal while this many wait for a retry. */
    private static final int MOST_WAITING = 50_000;

    final WorkQueue queue = new WorkQueue();

    private final TaskSource source;
    private final Map<Integer, OpenTask> open = new HashMap<>();

    /** The source learns of a decision only when the turn's effects are applied. */
    private final Set<Integer> decidedThisTurn = new HashSet<>();

    private int undecided;
    private boolean exhausted;

    Window(TaskSource source, int undecided) {
        this.source = source;
        this.undecided = undecided;
    }

    int undecided() {
        return undecided;
    }

    /** Those that are in no slot, whether or not they have been read yet. */
    int waiting() {
        return queue.size() + undecided - open.size();
    }

    Optional<OpenTask> find(int number) {
        if (!open.containsKey(number)) {
            source.find(number).ifPresent(this::admit);
        }
        return Optional.ofNullable(open.get(number));
    }

    Optional<OpenTask> takeFor(Site site) {
        fill();
        OptionalInt number = queue.take(site);
        return number.isPresent() ? Optional.of(requireNonNull(open.get(number.getAsInt()))) : Optional.empty();
    }

    void fill() {
        while (!exhausted && !queue.hasUntried() && queue.size() < MOST_WAITING) {
            List<Task> next = source.next();
            next.forEach(this::admit);
            exhausted = next.isEmpty();
        }
    }

    void decide(OpenTask task) {
        int number = task.task.number();
        open.remove(number);
        queue.remove(number);
        decidedThisTurn.add(number);
        undecided--;
    }

    void endTurn() {
        decidedThisTurn.clear();
    }

    private void admit(Task task) {
        if (!decidedThisTurn.contains(task.number()) && open.putIfAbsent(task.number(), new OpenTask(task)) == null) {
            queue.add(task.number(), Set.of());
        }
    }
}
