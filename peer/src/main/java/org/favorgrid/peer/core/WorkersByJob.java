package org.favorgrid.peer.core;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.base.LruMap;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;

/**
 * Which workers may hold an attempt or a result for each job. It tells those workers when the job's broker goes away
 * or comes back, and when the job ends.
 */
final class WorkersByJob {
    /** The most jobs that are remembered for one worker, and the most that are remembered to have ended. */
    private static final int MAX_JOBS = 4096;

    private final Map<JobId, Set<ConnectedWorker>> workers = new LinkedHashMap<>();
    private final Set<JobId> ended = Collections.newSetFromMap(new LruMap<>(MAX_JOBS));
    private final PeerOutbox outbox;

    WorkersByJob(PeerOutbox outbox) {
        this.outbox = outbox;
    }

    List<JobId> jobs(Predicate<JobId> which) {
        return workers.keySet().stream().filter(which).toList();
    }

    boolean hasEnded(JobId job) {
        return ended.contains(job);
    }

    /** Returns false if the worker had the job already. A worker with too many jobs is told to forget its oldest. */
    boolean add(ConnectedWorker worker, JobId job) {
        if (!worker.addJob(job)) {
            return false;
        }
        workers.computeIfAbsent(job, key -> new LinkedHashSet<>()).add(worker);
        if (worker.jobs().size() > MAX_JOBS) {
            worker.jobs().stream()
                    .filter(old ->
                            !old.equals(job) && worker.slots.stream().noneMatch(slot -> old.equals(slot.occupant())))
                    .findFirst()
                    .ifPresent(old -> end(worker, old));
        }
        return true;
    }

    void workerLeft(ConnectedWorker worker) {
        List.copyOf(worker.jobs()).forEach(job -> remove(worker, job));
    }

    /** Asks the job's workers to repeat what they hold for it, since it may be resuming. */
    void jobArrived(JobId job) {
        ended.remove(job);
        workersOf(job).forEach(worker -> outbox.send(worker.link, new Message.CatchUp(job)));
    }

    void jobHeld(JobId job) {
        workersOf(job).forEach(worker -> outbox.send(worker.link, new Message.Vacate(job)));
    }

    void jobAway(JobId job) {
        workersOf(job).forEach(worker -> outbox.send(worker.link, new Message.Away(job)));
    }

    /** Tells the job's workers that it has ended, and returns them. */
    List<ConnectedWorker> jobEnded(JobId job) {
        ended.add(job);
        List<ConnectedWorker> told = List.copyOf(workersOf(job));
        told.forEach(worker -> end(worker, job));
        return told;
    }

    private Set<ConnectedWorker> workersOf(JobId job) {
        return workers.getOrDefault(job, Set.of());
    }

    private void end(ConnectedWorker worker, JobId job) {
        outbox.send(worker.link, new Message.Ended(job));
        remove(worker, job);
    }

    private void remove(ConnectedWorker worker, JobId job) {
        worker.removeJob(job);
        workers.computeIfPresent(job, (key, others) -> others.remove(worker) && others.isEmpty() ? null : others);
    }
}
