package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.favorgrid.peer.ledger.UsageAccount;
import org.favorgrid.peer.ledger.UsageAmount;
import org.favorgrid.peer.ledger.UsageEntry;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.WorkerId;
import org.jspecify.annotations.Nullable;

/**
 * The slot time of one attempt. It remembers when and to which account its time was booked, so that it can mark exactly
 * that time as waste, or take the mark back.
 */
final class MeteredAttempt {
    /** An attempt that is interrupted more often than this cannot mark its earliest time as waste. */
    private static final int MAX_PERIODS = 256;

    private record Period(UsageAccount account, long from, long until) {}

    final JobId job;
    final WorkerId site;

    /** Null for an attempt that a worker had when it connected, and has not named yet. */
    @Nullable
    AttemptId id;

    /** The slot that it holds, or -1 if it holds none. */
    int slot = -1;

    /** Its time is booked up to here, on the core's clock. */
    long bookedUntil;

    boolean suspended;

    /** Whether its result completes a task, which a checkpoint does not. */
    boolean succeeded;

    private final ResourceRequest shape;
    private final Consumer<UsageEntry> entries;
    private final List<Period> periods = new ArrayList<>(1);
    private boolean wasted;

    MeteredAttempt(JobId job, WorkerId site, ResourceRequest shape, Consumer<UsageEntry> entries) {
        this.job = job;
        this.site = site;
        this.shape = shape;
        this.entries = entries;
    }

    /** Whether the peer saw it hold a slot. It did not if the attempt ran while the peer was stopped or cut off. */
    boolean wasSeen() {
        return !periods.isEmpty();
    }

    void book(UsageAccount account, long from, long until) {
        entries.accept(new UsageEntry(account, from, until, new UsageAmount(shape.cpus(), shape.gpus(), 0, 0, 0)));
        int last = periods.size() - 1;
        if (last >= 0
                && periods.get(last).until() == from
                && periods.get(last).account().equals(account)) {
            periods.set(last, new Period(account, periods.get(last).from(), until));
            return;
        }
        if (periods.size() == MAX_PERIODS) {
            periods.remove(0);
        }
        periods.add(new Period(account, from, until));
    }

    void markWasted(boolean isWasted) {
        if (isWasted != wasted) {
            wasted = isWasted;
            UsageAmount change = new UsageAmount(0, 0, shape.cpus(), shape.gpus(), 0).times(wasted ? 1 : -1);
            periods.forEach(
                    period -> entries.accept(new UsageEntry(period.account(), period.from(), period.until(), change)));
        }
    }
}
