package org.favorgrid.worker.core;

import java.util.ArrayDeque;
import java.util.Deque;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.TaskSettings;
import org.jspecify.annotations.Nullable;

/**
 * The state of one slot: its lease, the attempts that wait on it, and the running one, which may be from an earlier
 * lease.
 */
final class SlotState {
    final int number;
    final Deque<Attempt> queue = new ArrayDeque<>();
    Message.@Nullable Granted grant;

    @Nullable
    TaskSettings setting;

    @Nullable
    RunningAttempt running;

    long idleSince;

    SlotState(int number) {
        this.number = number;
    }

    boolean isLeasedTo(JobId job) {
        return grant != null && grant.job().equals(job);
    }

    boolean isUnused() {
        return grant != null && queue.isEmpty() && !runsFor(grant.job());
    }

    boolean runsFor(JobId job) {
        return running != null && running.assignment.job().equals(job);
    }
}
