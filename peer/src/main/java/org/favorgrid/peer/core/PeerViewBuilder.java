package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.peer.view.SlotUse;
import org.favorgrid.peer.view.WorkerView;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerAvailability;

/** Copies the core's state into a {@link PeerView}. It takes time in proportion to the slots, so callers share one. */
final class PeerViewBuilder {
    private PeerViewBuilder() {}

    static PeerView of(
            LabId self, LabStatus status, NeighbourLabs labs, SlotTable pool, JobMatchmaker market, long now) {
        PageStatistics board = market.board;
        List<WorkerView> hosts = new ArrayList<>();
        for (LabStatus.Worker worker : status.workers()) {
            ConnectedWorker host = pool.hosts.get(worker.name());
            if (host == null) {
                // A cluster's command, whose pilots are the hosts.
                continue;
            }
            hosts.add(new WorkerView(
                    worker,
                    host.attributes,
                    use(host, self),
                    host.lendable,
                    board.failures.getOrDefault(worker.name(), List.of())));
        }
        return new PeerView(
                now,
                activity(pool, market),
                status.labs().stream()
                        .map(lab -> {
                            NeighbourLab known = labs.find(lab.id()).orElseThrow();
                            return new PeerView.Lab(lab, known.activity, known.slotsWanted > 0);
                        })
                        .toList(),
                hosts,
                Stream.concat(board.present.values().stream(), board.ended.values().stream())
                        .map(PeerViewBuilder::job)
                        .toList(),
                status.resources(),
                board.totals());
    }

    static LabActivity activity(SlotTable pool, JobMatchmaker market) {
        Map<LabId, Integer> lent = new HashMap<>();
        int busy = 0;
        for (ActiveJob job : market.jobs()) {
            busy += job.cpus();
            if (!job.own && job.cpus() > 0) {
                lent.merge(job.id.lab(), job.cpus(), Integer::sum);
            }
        }
        return new LabActivity(
                pool.hosts.size(),
                pool.hosts.values().stream()
                        .mapToInt(host -> host.capacity.slots())
                        .sum(),
                busy,
                lent.entrySet().stream()
                        .map(loan -> new LabActivity.Loan(loan.getKey(), loan.getValue()))
                        .sorted(Comparator.comparingInt(loan -> -loan.slots()))
                        .limit(LabActivity.MAX_LOANS)
                        .toList());
    }

    private static SlotUse use(ConnectedWorker host, LabId self) {
        int all = host.capacity.slots();
        if (host.duty == LabRules.Duty.ENABLED
                && host.condition.availability().state() == WorkerAvailability.State.OWNER) {
            return new SlotUse(0, 0, all, 0, 0);
        }
        int own = 0;
        int lent = 0;
        for (WorkerSlot slot : host.slots) {
            JobId job = slot.holder == null ? slot.occupant : slot.holder.id;
            int cpus = job == null || slot.booked == null ? 0 : Math.min(slot.booked.cpus(), all - own - lent);
            if (job != null && job.lab().equals(self)) {
                own += cpus;
            } else {
                lent += cpus;
            }
        }
        int rest = all - own - lent;
        return new SlotUse(own, lent, 0, host.open ? 0 : rest, host.open ? rest : 0);
    }

    private static JobView job(PageStatistics.Entry entry) {
        int here = 0;
        int borrowed = 0;
        String hindrance = "";
        for (ActiveJob part : entry.parts) {
            here += part.cpus();
            borrowed += part.borrowed * part.shape().cpus();
            hindrance = hindrance.isEmpty() && part.unmet() > 0 ? hindrance(part) : hindrance;
        }
        return new JobView(
                entry.key,
                entry.id.lab(),
                entry.id.user(),
                Optional.ofNullable(entry.progress),
                List.copyOf(entry.spans.values()),
                entry.began,
                entry.ended,
                here,
                borrowed,
                hindrance);
    }

    /** The broker's own reason is fuller, but may name a file or a machine. */
    private static String hindrance(ActiveJob job) {
        Message.Supply supply = job.told;
        if (supply == null) {
            return "";
        }
        Optional<ExclusionReason.Cause> cause =
                supply.excluded().stream().map(ExclusionReason::cause).max(Comparator.naturalOrder());
        boolean rationed = cause.filter(each ->
                        each == ExclusionReason.Cause.RESOURCE_IN_USE || each == ExclusionReason.Cause.USER_LIMIT)
                .isPresent();
        if (!rationed && (supply.slots() > 0 || job.borrowed > 0)) {
            return "all matching slots are busy";
        }
        return cause.map(each -> switch (each) {
                    case RESOURCE -> "the lab lacks a counted resource that it needs";
                    case CPUS -> "no worker here has enough cores";
                    case MEMORY -> "no worker here has enough memory";
                    case GPUS -> "no worker here has enough GPUs";
                    case DISK -> "no worker here has enough disk";
                    case ATTRIBUTE, REQUIREMENT -> "no worker here meets its requirements";
                    case TOO_COSTLY -> "its requirements take too long to check";
                    case TIME -> "no worker here has enough time left";
                    case SET_ASIDE -> "the matching workers are set aside after failures";
                    case DISABLED, DRAINING, PAUSED -> "the matching workers are out of use";
                    case OWNER -> "the matching workers are in use by their owners";
                    case RESOURCE_IN_USE -> "a counted resource that it needs is in use";
                    case USER_LIMIT -> "its user has as many slots as the operator allows";
                    case OTHER_JOBS -> "all matching slots are busy";
                })
                .orElse("no worker is available");
    }
}
