package org.favorgrid.worker.slot;

import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.favorgrid.base.loop.DaemonThreads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks the running attempts against their limits at short intervals, on a thread of its own. It sleeps while none
 * runs.
 */
public final class AttemptMonitor implements AutoCloseable {
    /** One kind of measurement, with the limits that it enforces. */
    interface Check {
        /** Returns the milliseconds until it should be called again. */
        long measureAndEnforce(List<AttemptProcess> running);
    }

    /** Attempts younger than this are not measured, so short tasks cost nothing. Older processes are an exception. */
    private static final long YOUNG_MILLIS = 50;

    private static final Logger LOG = LoggerFactory.getLogger(AttemptMonitor.class);

    private final List<SlotRunner> slots;
    private final Check check;
    private final ScheduledExecutorService thread = DaemonThreads.timer("watch");
    private final AtomicBoolean awake = new AtomicBoolean();

    private AttemptMonitor(List<SlotRunner> slots, Check check) {
        this.slots = slots;
        this.check = check;
    }

    /** Returns the monitors that these slots need. Disk use gets its own, since walking many files is slow. */
    public static List<AttemptMonitor> over(List<SlotRunner> slots, SlotContext context) {
        var processes = new AttemptMonitor(slots, new ProcessUsageCheck(context.caps()));
        return context.caps().diskBytes() == 0
                ? List.of(processes)
                : List.of(
                        processes,
                        new AttemptMonitor(
                                slots,
                                new DiskUsageCheck(
                                        context.caps().diskBytes(),
                                        context.scratch().toFile()::getUsableSpace)));
    }

    /** Starts checking, if it was asleep. Call it whenever an attempt has been started. */
    public void wake() {
        if (awake.compareAndSet(false, true)) {
            scheduleIn(YOUNG_MILLIS);
        }
    }

    @Override
    public synchronized void close() {
        thread.shutdownNow();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a check reports its own failure
    private synchronized void scheduleIn(long millis) {
        if (!thread.isShutdown()) {
            thread.schedule(this::measureAndEnforce, millis, TimeUnit.MILLISECONDS);
        }
    }

    private void measureAndEnforce() {
        awake.set(false);
        List<AttemptProcess> all =
                slots.stream().flatMap(slot -> slot.current().stream()).toList();
        if (all.isEmpty() || !awake.compareAndSet(false, true)) {
            return;
        }
        long pause = YOUNG_MILLIS;
        try {
            List<AttemptProcess> oldEnough = all.stream()
                    .filter(process ->
                            process.isSuspended() || process.hasOlderProcesses() || process.millis() >= YOUNG_MILLIS)
                    .toList();
            pause = oldEnough.isEmpty() ? pause : check.measureAndEnforce(oldEnough);
        } catch (RuntimeException e) {
            LOG.warn("cannot measure the running tasks", e);
            pause = 1000;
        }
        scheduleIn(pause);
    }
}
