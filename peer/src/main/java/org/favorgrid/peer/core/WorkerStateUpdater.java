package org.favorgrid.peer.core;

import java.util.Map;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.TimeRules;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.expr.Attributes;

/**
 * Works out each worker's pool, whether it takes attempts and whether it may be lent, from what it says of itself and
 * what the operator has decided.
 */
final class WorkerStateUpdater {
    private static final int MAX_REMEMBERED = 4096;

    /** A worker's set-asides when it left, which are kept so that connecting again does not clear them. */
    private record KeptSetAsides(long revision, Map<String, ConnectedWorker.SetAside> byOwner) {}

    private final Map<WorkerId, KeptSetAsides> absent = new LruMap<>(MAX_REMEMBERED);
    private final String lab;
    private final SlotTable slotTable;
    private final NeighbourLabs labs;
    private final JobMatchmaker matchmaker;
    private final TurnAgenda agenda;
    private final PeerOutbox outbox;
    private TimeRules timeRules = TimeRules.USUAL;

    WorkerStateUpdater(
            String lab,
            SlotTable slotTable,
            NeighbourLabs labs,
            JobMatchmaker matchmaker,
            TurnAgenda agenda,
            PeerOutbox outbox) {
        this.lab = lab;
        this.slotTable = slotTable;
        this.labs = labs;
        this.matchmaker = matchmaker;
        this.agenda = agenda;
        this.outbox = outbox;
    }

    void joined(ConnectedWorker worker, long now) {
        review(worker, now);
        KeptSetAsides kept = absent.remove(worker.id);
        if (kept != null && kept.revision() == worker.revision()) {
            worker.restoreSetAsides(kept.byOwner());
            slotTable.index.update(worker);
        }
        agenda.workersCameOrWent();
    }

    void left(ConnectedWorker worker) {
        if (!worker.setAsides().isEmpty()) {
            absent.put(worker.id, new KeptSetAsides(worker.revision(), worker.setAsides()));
        }
    }

    void apply(TimeRules changed, long now) {
        timeRules = changed;
        reviewAll(now);
    }

    void reviewAll(long now) {
        slotTable.workers().forEach(worker -> review(worker, now));
        agenda.matchesChanged();
    }

    void changed(ConnectedWorker worker, Message.Condition condition, long now) {
        long before = slotTable.index.changes();
        WorkerAvailability was = worker.condition().availability();
        worker.reported(condition);
        review(worker, now);
        // Every worker's load changes every minute, which matters to few jobs.
        if (slotTable.index.changes() != before || !condition.availability().equals(was)) {
            agenda.matchesChanged();
        }
    }

    void blame(ConnectedWorker worker, JobId job, String cause, long now) {
        worker.blame(job.owner(), cause, now);
        slotTable.index.update(worker);
        agenda.matchesChanged();
    }

    private void review(ConnectedWorker worker, long now) {
        LabRules rules = slotTable.quotas.rules();
        Message.Condition condition = worker.condition();
        String pool = rules.poolOf(
                worker.member(),
                Attributes.ofWorker(condition.attributes(), worker.name(), lab, ""),
                matchmaker.matchers.epochSeconds());
        if (!pool.equals(worker.pool())) {
            outbox.send(worker.link, new Message.InPool(pool));
        }
        matchmaker.usage.placed(worker.id, pool, now);
        worker.place(
                rules.placement(worker.member()),
                pool,
                Attributes.ofWorker(condition.attributes(), worker.name(), lab, pool));
        TimeRules.TaskLimits limits = timeRules.limitsIn(pool);
        if (!limits.equals(worker.limits())) {
            worker.limit(limits);
            // A lease states its limit, so its holder needs a new one.
            worker.slots.stream().filter(slot -> slot.holder() != null).forEach(slot -> slotTable.revoke(slot, now));
        }
        slotTable.index.update(worker);
        slotTable.setAccess(
                worker,
                worker.duty() == LabRules.Duty.ENABLED
                        && condition.availability().isOpen(),
                // A cluster has given an account to someone in this lab, and not to the whole grid.
                worker.id.cluster().isEmpty()
                        && worker.sandboxed
                        && !labs.policy().keeps(worker.name())
                        && rules.lends(pool),
                now);
        labs.offer(worker);
        if (worker.duty() == LabRules.Duty.DISABLED) {
            worker.slots.stream().filter(slot -> slot.occupant() != null).forEach(slotTable::evict);
        }
    }
}
