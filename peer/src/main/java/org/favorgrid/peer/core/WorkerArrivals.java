package org.favorgrid.peer.core;

import java.util.function.Predicate;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;

/** Tells the rest of the core when a worker has connected or has been lost. */
final class WorkerArrivals {
    private final SlotTable slotTable;
    private final NeighbourLabs labs;
    private final JobMatchmaker matchmaker;
    private final WorkerStateUpdater placement;
    private final ConnectedClusters clusters;
    private final TurnAgenda agenda;
    private final PeerOutbox outbox;
    private Predicate<JobId> unwelcome = job -> false;

    WorkerArrivals(
            SlotTable slotTable,
            NeighbourLabs labs,
            JobMatchmaker matchmaker,
            WorkerStateUpdater placement,
            ConnectedClusters clusters,
            TurnAgenda agenda,
            PeerOutbox outbox) {
        this.slotTable = slotTable;
        this.labs = labs;
        this.matchmaker = matchmaker;
        this.placement = placement;
        this.clusters = clusters;
        this.agenda = agenda;
        this.outbox = outbox;
    }

    /** From now on, these jobs are ended on each worker that connects with them. */
    void shutOut(Predicate<JobId> which) {
        unwelcome = which;
    }

    void joined(LinkEndpoint link, Message.Hello hello, long now) {
        var worker = new ConnectedWorker(link, hello, now);
        slotTable.add(worker, hello, now);
        placement.joined(worker, now);
        hello.occupied().forEach(busy -> matchmaker.usage.inherited(worker.id, busy, now));
        clusters.joined(worker, now);
        hello.jobs().stream().filter(unwelcome.or(labs::forbids)).forEach(job -> slotTable.jobEnded(job, now));
        hello.occupied().forEach(busy -> matchmaker.queue.foundOn(worker, busy.job(), now));
        // To the worker this also says that its counted resources are booked again, whether or not their job is here.
        worker.jobs().stream()
                .filter(job -> matchmaker.find(job).isPresent()
                        || hello.occupied().stream()
                                .anyMatch(busy -> busy.job().equals(job)
                                        && !busy.shape().uses().isEmpty()))
                .forEach(job -> outbox.send(link, new Message.CatchUp(job)));
    }

    void lost(ConnectedWorker worker, long now) {
        Message.WorkerLost.Cause cause = worker.whyLost(now);
        if (cause == Message.WorkerLost.Cause.TIME_UP) {
            worker.attempts.forEachRunning((id, slot) ->
                    matchmaker.find(id).ifPresent(job -> job.time.results.cutOff(now - slot.lastStart())));
        }
        worker.jobs()
                .forEach(id -> matchmaker
                        .find(id)
                        .ifPresent(job -> outbox.send(job.link, new Message.WorkerLost(id, worker.id, cause))));
        matchmaker.usage.workerLost(worker.id, now);
        placement.left(worker);
        slotTable.remove(worker, now);
        agenda.workersCameOrWent();
    }
}
