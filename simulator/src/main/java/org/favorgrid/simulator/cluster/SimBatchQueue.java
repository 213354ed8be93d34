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

/** What the pilot policy sees of a replayed cluster, in place of Slurm. */
final class SimBatchQueue<S extends MachineSpace<S>> implements BatchQueue {
    private final TraceReplay<S> replay;
    private final PilotRequestLimits allowance;
    // Preemptible pilots never reach the scheduler. They live in what it leaves free, for as long as it does.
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
        pilots.forEach((id, ticket) -> {
            boolean waits = ticket.start < 0;
            ours.add(new Pilot(
                    id,
                    waits ? Pilot.State.WAITING : Pilot.State.RUNNING,
                    ticket.job.size(),
                    1000 * (waits ? ticket.job.estimate() : ticket.limit() - now),
                    1000 * (now - (waits ? ticket.job.submit() : ticket.start)),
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
        var ticket = new QueuedBatchJob<S>(new BatchJob(replay.now(), seconds, seconds, request.cpus()), -1);
        if (preemptible) {
            ticket.start = replay.now();
            ticket.space = requireNonNull(idle.any(ticket.job), "a preemptible pilot asks only for what is idle");
            idle = idle.minus(ticket.space);
        } else {
            replay.submit(ticket);
        }
        String id = String.valueOf(++submitted);
        pilots.put(id, ticket);
        return id;
    }

    @Override
    public void cancel(List<String> ids) {
        for (String id : ids) {
            QueuedBatchJob<S> ticket = pilots.remove(id);
            if (ticket != null) {
                account(ticket);
                if (preemptible) {
                    idle = idle.plus(requireNonNull(ticket.space));
                } else {
                    replay.cancel(ticket);
                }
            }
        }
    }

    /** Oldest first. */
    Map<String, QueuedBatchJob<S>> pilots() {
        return pilots;
    }

    /** The processor-seconds of the pilots that have ended. */
    double held() {
        return held;
    }

    /** Drops the pilots whose time is up, and those whose place a local job has taken: of several, the youngest. */
    void settle() {
        idle = replay.scheduler.free();
        for (Iterator<QueuedBatchJob<S>> all = pilots.values().iterator(); all.hasNext(); ) {
            QueuedBatchJob<S> ticket = all.next();
            boolean expired = ticket.start >= 0 && ticket.limit() <= replay.now();
            if (expired || (preemptible && !idle.holds(requireNonNull(ticket.space)))) {
                account(ticket);
                all.remove();
            } else if (preemptible) {
                idle = idle.minus(requireNonNull(ticket.space));
            }
        }
    }

    private void account(QueuedBatchJob<S> ticket) {
        held += ticket.start < 0 ? 0 : (double) ticket.job.size() * (replay.now() - ticket.start);
    }
}
