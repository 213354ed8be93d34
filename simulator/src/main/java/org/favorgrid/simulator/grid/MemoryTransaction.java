package org.favorgrid.simulator.grid;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Changes maps as a database transaction would: a change can be read at once, and a crash undoes all since the last commit. */
final class MemoryTransaction {
    private final List<Runnable> undo = new ArrayList<>();
    private final List<Runnable> onCommit = new ArrayList<>();

    <K, V> void put(Map<K, V> table, K key, V value) {
        V old = table.put(key, value);
        undo.add(old == null ? () -> table.remove(key) : () -> table.put(key, old));
    }

    <K, V> void remove(Map<K, V> table, K key) {
        V old = table.remove(key);
        if (old != null) {
            undo.add(() -> table.put(key, old));
        }
    }

    /** Runs the action if and when the changes so far are committed. */
    void onCommit(Runnable action) {
        onCommit.add(action);
    }

    boolean hasChanges() {
        return !undo.isEmpty();
    }

    void commit() {
        undo.clear();
        onCommit.forEach(Runnable::run);
        onCommit.clear();
    }

    void rollBack() {
        while (!undo.isEmpty()) {
            undo.remove(undo.size() - 1).run();
        }
        onCommit.clear();
    }
}
