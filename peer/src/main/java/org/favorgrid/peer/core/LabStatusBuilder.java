package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.WorkerAvailability;

/** Copies the core's state into the {@link LabStatus} that {@code favor peer status} shows. */
final class LabStatusBuilder {
    private LabStatusBuilder() {}

    static LabStatus of(
            String name,
            NeighbourLabs labs,
            SlotTable slotTable,
            JobMatchmaker matchmaker,
            ConnectedClusters clusters,
            long now) {
        Map<LabId, Integer> lent = new HashMap<>();
        matchmaker.jobs().forEach(job -> lent.merge(job.id.lab(), job.cpus(), Integer::sum));
        List<LabStatus.Lab> others = new ArrayList<>();
        for (NeighbourLab lab : labs.all()) {
            LabAccount account = labs.account(lab.id);
            others.add(new LabStatus.Lab(
                    lab.name(),
                    lab.id,
                    lab.isOnline(),
                    lab.sendsTo(),
                    lab.lendsTo(),
                    account.balance(),
                    account.given(),
                    account.received(),
                    lent.getOrDefault(lab.id, 0),
                    matchmaker.cpusBorrowedFrom(lab),
                    lab.problem()));
        }
        List<LabStatus.Resource> resources = new TreeMap<>(
                        slotTable.quotas.rules().resources())
                .entrySet().stream()
                        .map(each -> new LabStatus.Resource(
                                each.getKey(),
                                each.getValue().capacity(),
                                slotTable.quotas.used(each.getKey()),
                                each.getValue().problem()))
                        .toList();
        return new LabStatus(
                name,
                others,
                Stream.concat(clusters.status(), slotTable.workers().stream().map(worker -> of(worker, now)))
                        .toList(),
                resources);
    }

    private static LabStatus.Worker of(ConnectedWorker worker, long now) {
        int busy = Math.min(
                worker.capacity.slots(),
                worker.slots.stream()
                        .filter(slot -> slot.booked() != null && !slot.isIdle())
                        .mapToInt(slot -> requireNonNull(slot.booked()).cpus())
                        .sum());
        WorkerAvailability availability = worker.condition().availability();
        Optional<ConnectedWorker.SetAside> aside = worker.setAsides().values().stream()
                .filter(each -> now < each.until())
                .max(Comparator.comparingLong(ConnectedWorker.SetAside::until));
        String reason = availability.reason();
        String state;
        if (worker.duty() == LabRules.Duty.DISABLED) {
            state = "disabled";
        } else if (worker.duty() == LabRules.Duty.DRAINED
                || availability.state() == WorkerAvailability.State.DRAINING) {
            state = busy > 0 || worker.uncollected() > 0 ? "draining" : "drained";
            reason = busy == 0 && worker.uncollected() > 0
                    ? "it holds " + Texts.count(worker.uncollected(), "result") + " that no broker has collected yet"
                    : reason;
        } else if (!availability.isOpen()) {
            state = Texts.word(availability.state());
        } else if (aside.isPresent()) {
            state = "set-aside";
            reason = "it failed tasks that succeeded elsewhere (%s), and is tried again in %s"
                    .formatted(aside.get().cause(), Texts.duration((aside.get().until() - now + 999) / 1000 * 1000));
        } else {
            state = busy > 0 ? "busy" : "idle";
        }
        return new LabStatus.Worker(
                worker.name(),
                state,
                reason,
                worker.pool(),
                worker.capacity.slots(),
                busy,
                worker.condition().attributes());
    }
}
