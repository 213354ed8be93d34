package org.favorgrid.worker.slot;

import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.favorgrid.base.loop.DaemonThreads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the running attempts again and again, on a thread of its own, and rests while there are none. */
public final class AttemptMonitor implements AutoCloseable {
    /** One kind of look. */
    interface Round {
        /** Returns the milliseconds until it wants the next. */
        long look(List<AttemptProcess> running);
    }

    /** Attempts younger than this are not looked at, so short tasks cost nothing. An engine is older than its task. */
    private static final long YOUNG_MILLIS = 50;

    private static final Logger LOG = LoggerFactory.getLogger(AttemptMonitor.class);

    private final List<SlotRunner> slots;
    private final Round round;
    private final ScheduledExecutorService thread = DaemonThreads.timer("watch");
    private final AtomicBoolean awake = new AtomicBoolean();

    private AttemptMonitor(List<SlotRunner> slots, Round round) {
        this.slots = slots;
        this.round = round;
    }

    /** The disk has a watch of its own, since a look at many files is slow. */
    public static List<AttemptMonitor> over(List<SlotRunner> slots, SlotContext host) {
        var processes = new AttemptMonitor(slots, new ProcessUsageCheck(host.caps()));
        return host.caps().diskBytes() == 0
                ? List.of(processes)
                : List.of(
                        processes,
                        new AttemptMonitor(
                                slots,
                                new DiskUsageCheck(
                                        host.caps().diskBytes(), host.scratch().toFile()::getUsableSpace)));
    }

    /** To be called once an attempt has been started. */
    public void wake() {
        if (awake.compareAndSet(false, true)) {
            lookIn(YOUNG_MILLIS);
        }
    }

    @Override
    public synchronized void close() {
        thread.shutdownNow();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a look reports its own failure
    private synchronized void lookIn(long millis) {
        if (!thread.isShutdown()) {
            thread.schedule(this::look, millis, TimeUnit.MILLISECONDS);
        }
    }

    private void look() {
        awake.set(false);
        List<AttemptProcess> all =
                slots.stream().flatMap(slot -> slot.execution().stream()).toList();
        if (all.isEmpty() || !awake.compareAndSet(false, true)) {
            return;
        }
        long pause = YOUNG_MILLIS;
        try {
            List<AttemptProcess> grown = all.stream()
                    .filter(run -> run.isSuspended()
                            || run.hasOlderProcesses()
                            || run.millis() >= YOUNG_MILLIS)
                    .toList();
            pause = grown.isEmpty() ? pause : round.look(grown);
        } catch (RuntimeException e) {
            LOG.warn("cannot measure the running tasks", e);
            pause = 1000;
        }
        lookIn(pause);
    }
}
