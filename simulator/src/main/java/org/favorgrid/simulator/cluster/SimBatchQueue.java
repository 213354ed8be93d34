package org.favorgrid.simulator.cluster;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.favorgrid.cluster.core.BatchQueue;
import org.favorgrid.cluster.core.BatchQueueSnapshot;
import org.favorgrid.cluster.core.IdleWindow;
import org.favorgrid.cluster.core.Pilot;
import org.favorgrid.cluster.core.PilotRequest;
import org.favorgrid.cluster.core.PilotRequestLimits;
import org.favorgrid.simulator.cluster.trace.BatchJob;

/** Stands in for Slurm, as the queue through which the pilot policy sees and uses a replayed cluster. */
final class SimBatchQueue<S extends MachineSpace<S>> implements BatchQueue {
    private final TraceReplay<S> replay;
    private final PilotRequestLimits allowance;
    // Preemptible pilots never reach the scheduler. They run on the space that it leaves free, for as long as that
    // stays free.
    private final boolean preemptible;
    private final Map<String, QueuedBatchJob<S>> pilots = new LinkedHashMap<>();
    private S idle;
    private long submitted;
    private double held;

    SimBatchQueue(TraceReplay<S> replay, PilotRequestLimits allowance, boolean preemptible) {
        this.replay = replay;
        this.allowance = allowance;
        this.preemptible = preemptible;
        idle = replay.scheduler.free();
    }

    @Override
    public BatchQueueSnapshot look() {
        long now = replay.now();
        List<Pilot> ours = new ArrayList<>();
        pilots.forEach((id, queued) -> {
            boolean waits = queued.start < 0;
            ours.add(new Pilot(
                    id,
                    waits ? Pilot.State.WAITING : Pilot.State.RUNNING,
                    queued.job.size(),
                    1000 * (waits ? queued.job.estimate() : queued.limit() - now),
                    1000 * (now - (waits ? queued.job.submit() : queued.start)),
                    ""));
        });
        return new BatchQueueSnapshot(
                allowance,
                preemptible ? IdleWindow.of(idle.size(), new TreeMap<>()) : replay.scheduler.holes(now),
                ours);
    }

    @Override
    public String submit(PilotRequest request) {
        long seconds = request.millis() / 1000;
        var queued = new QueuedBatchJob<S>(new BatchJob(replay.now(), seconds, seconds, request.cpus()), -1);
        if (preemptible) {
            queued.start = replay.now();
            queued.space = requireNonNull(idle.any(queued.job), "a preemptible pilot asks only for what is idle");
            idle = idle.minus(queued.space);
        } else {
            replay.submit(queued);
        }
        String id = String.valueOf(++submitted);
        pilots.put(id, queued);
        return id;
    }

    @Override
    public void cancel(List<String> ids) {
        for (String id : ids) {
            QueuedBatchJob<S> queued = pilots.remove(id);
            if (queued != null) {
                account(queued);
                if (preemptible) {
                    idle = idle.plus(requireNonNull(queued.space));
                } else {
                    replay.cancel(queued);
                }
            }
        }
    }

    /** Returns the pilots by their ids, oldest first. */
    Map<String, QueuedBatchJob<S>> pilots() {
        return pilots;
    }

    /** The processor-seconds of the pilots that have ended. */
    double held() {
        return held;
    }

    /**
     * Drops the pilots whose time is up, and those whose space a local job has taken. If there is a choice, the
     * youngest are dropped.
     */
    void settle() {
        idle = replay.scheduler.free();
        for (Iterator<QueuedBatchJob<S>> all = pilots.values().iterator(); all.hasNext(); ) {
            QueuedBatchJob<S> queued = all.next();
            boolean expired = queued.start >= 0 && queued.limit() <= replay.now();
            if (expired || (preemptible && !idle.holds(requireNonNull(queued.space)))) {
                account(queued);
                all.remove();
            } else if (preemptible) {
                idle = idle.minus(requireNonNull(queued.space));
            }
        }
    }

    private void account(QueuedBatchJob<S> queued) {
        held += queued.start < 0 ? 0 : (double) queued.job.size() * (replay.now() - queued.start);
    }
}
