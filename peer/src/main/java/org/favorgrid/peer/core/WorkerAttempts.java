package org.favorgrid.peer.core;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ResourceRequest;
import org.jspecify.annotations.Nullable;

/** The attempts that one worker has been sent and has not finished. Each is queued at a slot, or running in one. */
final class WorkerAttempts {
    /** An attempt that has not started. The script is kept for the audit log. */
    record Queued(WorkerSlot slot, ResourceRequest shape, String script) {}

    private record Key(JobId job, AttemptId attempt) {}

    private final List<WorkerSlot> slots;
    private final Map<Key, Queued> queued = new HashMap<>();
    private final Map<Key, WorkerSlot> running = new HashMap<>();

    WorkerAttempts(List<WorkerSlot> slots) {
        this.slots = slots;
    }

    boolean contains(JobId job, AttemptId attempt) {
        var key = new Key(job, attempt);
        return queued.containsKey(key) || running.containsKey(key);
    }

    /** The limit is twice what the slots can queue, since a dropped attempt may not have been reported yet. */
    boolean isFull() {
        return queued.size() >= 2 * slots.size() * Limits.SLOT_QUEUE;
    }

    boolean anyQueuedAt(WorkerSlot slot) {
        return queued.values().stream().anyMatch(attempt -> attempt.slot().equals(slot));
    }

    boolean anyRunningAt(WorkerSlot slot) {
        return running.containsValue(slot);
    }

    void forEachRunning(BiConsumer<JobId, WorkerSlot> action) {
        running.forEach((key, slot) -> action.accept(key.job(), slot));
    }

    void queue(JobId job, AttemptId attempt, Queued where) {
        queued.put(new Key(job, attempt), where);
    }

    /** Returns the attempt as it was queued, or null if it was not sent over this link. */
    @Nullable
    Queued started(JobId job, AttemptId attempt, int slot) {
        var key = new Key(job, attempt);
        if (slot < slots.size() && running.size() < 2 * slots.size()) {
            running.put(key, slots.get(slot));
        }
        return queued.remove(key);
    }

    /** Returns the slot in which the attempt ran, or null if that is not known. */
    @Nullable
    WorkerSlot finished(JobId job, AttemptId attempt) {
        return running.remove(new Key(job, attempt));
    }

    void dropped(JobId job, AttemptId attempt) {
        var key = new Key(job, attempt);
        queued.remove(key);
        running.remove(key);
    }

    void forget(JobId job) {
        queued.keySet().removeIf(key -> key.job().equals(job));
        running.keySet().removeIf(key -> key.job().equals(job));
    }
}
