package org.favorgrid.replication;

import java.util.List;
import org.favorgrid.protocol.Limits;
import org.favorgrid.replication.SchedulingContext.Slot;

/** The simplest policy: each slot takes the next waiting task, and no task gets a replica. */
public final class WorkQueuePolicy implements SchedulingPolicy {
    @Override
    public void schedule(Scheduler scheduler, long now) {
        List<Slot> idle = scheduler.fillIdleSlots(now);
        // A task can still have two attempts, when one that was given up turns out to be alive.
        scheduler.displaceReplicas(now);
        scheduler.queueAtBusySlots(Limits.SLOT_QUEUE, now);
        List<Slot> kept = scheduler.recallQueuedFor(idle, now).stream()
                .limit(scheduler.group().recalledAttempts())
                .toList();
        scheduler.settle(idle, kept, 0, scheduler.unwantedWorkers());
    }
}
