package org.favorgrid.simulator.cluster;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.cluster.core.PilotPlan;
import org.favorgrid.cluster.core.PilotPolicy;
import org.favorgrid.cluster.core.PilotRequestLimits;
import org.favorgrid.cluster.core.PilotStrategy;

/** Runs the shipped pilot policy during the replay of a cluster's log, to find processors for a bag of tasks. */
final class PilotDriver<S extends MachineSpace<S>> {
    /**
     * The time that a real pilot allows for starting and leaving. The simulation spends all of it before the first
     * task.
     */
    static final long OVERHEAD_SECONDS = 20;
    /** Slurm's time limits are whole minutes. */
    static final long STEP_SECONDS = 60;

    private static final long POLL_SECONDS = 10;

    private final TraceReplay<S> replay;
    private final SimBatchQueue<S> queue;
    private final PilotPolicy policy;
    private final SimTaskBag bag;
    // This is when the policy is next consulted. It is often never, since the policy is skipped while nothing changes.
    private long nextLook;
    private long nextPilotChange = TraceReplay.NEVER;

    /** Makes a driver that begins at the replay's present time. */
    PilotDriver(TraceReplay<S> replay, PilotStrategy strategy, PilotLimits limits, SimTaskBag bag) {
        this.replay = replay;
        this.bag = bag;
        queue = new SimBatchQueue<>(
                replay,
                new PilotRequestLimits(
                        limits.unit(),
                        limits.unit(),
                        limits.processors(),
                        1000 * STEP_SECONDS,
                        1000 * limits.seconds()),
                strategy == PilotStrategy.TRANSPARENT);
        policy = new PilotPolicy(strategy, limits.pilots(), limits.total(), 1000 * OVERHEAD_SECONDS);
        nextLook = replay.now();
    }

    /** Runs until the bag is done or this time has come. Returns the processor-seconds that pilots held. */
    double run(long until) {
        while (!bag.isDone() && replay.now() < until) {
            long change = Math.min(replay.next(), nextPilotChange);
            long now = Math.min(Math.min(change, until), Math.min(bag.nextResult(), nextLook));
            if (now == TraceReplay.NEVER) {
                throw new IllegalStateException("the policy asks for no pilot on an empty machine");
            }
            long expected = bag.backlog().taskMillis();
            replay.advance(now);
            bag.collect();
            if (now == change || now == nextLook) {
                queue.settle();
                updatePilots();
            }
            boolean news = bag.dispatch()
                    || now == change
                    || (policy.strategy() == PilotStrategy.ADAPTIVE
                            && bag.backlog().taskMillis() != expected);
            if (now == nextLook) {
                look();
            } else if (news) {
                lookAfter(now);
            }
        }
        queue.cancel(List.copyOf(queue.pilots().keySet()));
        return queue.held();
    }

    private void look() {
        PilotPlan plan = policy.decide(queue.look(), List.of(bag.backlog()), bag.pilots(true), bag.pilots(false));
        queue.cancel(plan.cancel());
        plan.submit().forEach(queue::submit);
        updatePilots();
        nextLook = TraceReplay.NEVER;
        if (!plan.cancel().isEmpty()) {
            lookAfter(replay.now());
        }
        for (QueuedBatchJob<S> pilot : queue.pilots().values()) {
            long late = pilot.job.submit() + PilotPolicy.PATIENCE_MILLIS / 1000;
            if (pilot.start < 0 && late > replay.now()) {
                lookAfter(late - 1);
            }
        }
    }

    private void lookAfter(long time) {
        nextLook = Math.min(nextLook, (time / POLL_SECONDS + 1) * POLL_SECONDS);
    }

    /** Tells the bag which pilots' workers are up, and notes when that will next change. */
    private void updatePilots() {
        Map<String, QueuedBatchJob<?>> up = new LinkedHashMap<>();
        nextPilotChange = TraceReplay.NEVER;
        queue.pilots().forEach((id, pilot) -> {
            if (pilot.start >= 0) {
                long joins = pilot.start + OVERHEAD_SECONDS;
                nextPilotChange = Math.min(nextPilotChange, joins > replay.now() ? joins : pilot.limit());
                if (joins <= replay.now()) {
                    up.put(id, pilot);
                }
            }
        });
        bag.setPilots(up);
    }
}
