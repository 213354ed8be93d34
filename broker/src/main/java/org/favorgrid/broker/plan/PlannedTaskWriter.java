package org.favorgrid.broker.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.journal.TaskTable;

/**
 * Writes planned tasks to the journal in batches. Storing a task takes about as long as planning one, so another thread stores a
 * full batch while the next is planned. A job that is smaller than a batch starts no thread.
 */
final class PlannedTaskWriter {
    private static final int MAX_BATCH_TASKS = 512;

    private final TaskTable table;
    private final Executor background = DaemonThreads.pool("plan-writer", 1);
    private List<TaskRecord> batch = new ArrayList<>();
    private long batchBytes;
    private CompletableFuture<Void> writing = CompletableFuture.completedFuture(null);

    PlannedTaskWriter(TaskTable table) {
        this.table = table;
    }

    /** The caller must {@link #flush} before it reads the table or ends the transaction, even after an error. */
    void add(TaskRecord task) {
        batch.add(task);
        batchBytes += task.footprint();
        if (batch.size() == MAX_BATCH_TASKS || batchBytes >= TaskTable.MAX_BATCH_BYTES) {
            List<TaskRecord> full = takeBatch();
            writing = CompletableFuture.runAsync(() -> table.add(full), background);
        }
    }

    void flush() {
        table.add(takeBatch());
    }

    /** Waits until the last batch has been written, and throws what that has thrown. */
    private List<TaskRecord> takeBatch() {
        try {
            writing.join();
        } catch (CompletionException e) {
            ExceptionUtils.rethrow(e.getCause());
        }
        List<TaskRecord> taken = batch;
        batch = new ArrayList<>();
        batchBytes = 0;
        return taken;
    }
}
