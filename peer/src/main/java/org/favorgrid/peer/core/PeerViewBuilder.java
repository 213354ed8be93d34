package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.peer.view.SlotCounts;
import org.favorgrid.peer.view.WorkerView;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.WorkerAvailability;

/** Copies the core's state into a {@link PeerView}. It takes time in proportion to the slots, so callers share one. */
final class PeerViewBuilder {
    private PeerViewBuilder() {}

    static PeerView of(
            LabId self, LabStatus status, NeighbourLabs labs, SlotTable slotTable, JobMatchmaker matchmaker, long now) {
        PageStatistics statistics = matchmaker.statistics;
        List<WorkerView> workers = new ArrayList<>();
        List<PeerView.Unattended> unattended = new ArrayList<>();
        for (LabStatus.Worker row : status.workers()) {
            ConnectedWorker worker = slotTable.named(row.name());
            if (worker == null) {
                // This row is a cluster. Its pilots' workers have rows of their own.
                continue;
            }
            for (WorkerSlot slot : worker.slots) {
                JobId occupant = slot.occupant();
                if (occupant != null && matchmaker.find(occupant).isEmpty()) {
                    unattended.add(new PeerView.Unattended(occupant.whole(), row.name(), slot.number));
                }
            }
            workers.add(new WorkerView(
                    row,
                    worker.attributes(),
                    use(worker, self),
                    worker.isLendable(),
                    statistics.failuresOf(row.name())));
        }
        return new PeerView(
                now,
                activity(slotTable, matchmaker),
                status.labs().stream()
                        .map(lab -> {
                            NeighbourLab known = labs.find(lab.id()).orElseThrow();
                            return new PeerView.Lab(lab, known.activity(), known.wantsSlots());
                        })
                        .toList(),
                workers,
                statistics.jobs(),
                unattended,
                status.resources(),
                statistics.totals());
    }

    static LabActivity activity(SlotTable slotTable, JobMatchmaker matchmaker) {
        Map<LabId, Integer> lent = new HashMap<>();
        int busy = 0;
        for (ActiveJob job : matchmaker.jobs()) {
            busy += job.cpus();
            if (!job.own && job.cpus() > 0) {
                lent.merge(job.id.lab(), job.cpus(), Integer::sum);
            }
        }
        return new LabActivity(
                slotTable.workers().size(),
                slotTable.workers().stream()
                        .mapToInt(worker -> worker.capacity.slots())
                        .sum(),
                busy,
                lent.entrySet().stream()
                        .map(loan -> new LabActivity.Loan(loan.getKey(), loan.getValue()))
                        .sorted(Comparator.comparingInt(loan -> -loan.slots()))
                        .limit(LabActivity.MAX_LOANS)
                        .toList());
    }

    private static SlotCounts use(ConnectedWorker worker, LabId self) {
        int all = worker.capacity.slots();
        if (worker.duty() == LabRules.Duty.ENABLED
                && worker.condition().availability().state() == WorkerAvailability.State.OWNER) {
            return new SlotCounts(0, 0, all, 0, 0);
        }
        int own = 0;
        int lent = 0;
        for (WorkerSlot slot : worker.slots) {
            JobId job = slot.holder() == null ? slot.occupant() : slot.holder().id;
            int cpus = job == null || slot.booked() == null
                    ? 0
                    : Math.min(slot.booked().cpus(), all - own - lent);
            if (job != null && job.lab().equals(self)) {
                own += cpus;
            } else {
                lent += cpus;
            }
        }
        int rest = all - own - lent;
        return new SlotCounts(own, lent, 0, worker.isOpen() ? 0 : rest, worker.isOpen() ? rest : 0);
    }
}
