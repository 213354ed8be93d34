package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerAvailability;

/**
 * What this lab's workers could do for one job.
 *
 * @param slots how many attempts the usable workers could run at once
 * @param workers the names of a few usable workers
 * @param heldUp the names of a few workers that are drained, paused or in use by their owners
 * @param excluded why the other workers cannot be used
 * @param changesAt when the passing of time alone will change this
 */
record WorkerSupply(
        int slots, List<String> workers, List<String> heldUp, List<ExclusionReason> excluded, long changesAt) {
    static final WorkerSupply NOTHING = new WorkerSupply(0, List.of(), List.of(), List.of(), Long.MAX_VALUE);

    private static final Set<ExclusionReason.Cause> HOLD_UPS =
            Set.of(ExclusionReason.Cause.DRAINING, ExclusionReason.Cause.PAUSED, ExclusionReason.Cause.OWNER);

    static WorkerSupply of(ActiveJob job, Collection<ConnectedWorker> connected, long now) {
        int slots = 0;
        long changesAt = Long.MAX_VALUE;
        List<String> workers = new ArrayList<>();
        List<String> heldUp = new ArrayList<>();
        Map<List<Object>, ExclusionReason> excluded = new LinkedHashMap<>();
        for (ConnectedWorker worker : connected) {
            if (!job.own && !worker.isLendable()) {
                continue;
            }
            Optional<ExclusionReason> exclusion = job.exclusion(worker, now).or(() -> unavailable(job, worker, now));
            if (exclusion.isPresent()) {
                if (HOLD_UPS.contains(exclusion.get().cause()) && heldUp.size() < Message.Supply.MAX_WORKERS) {
                    heldUp.add(worker.name());
                }
                excluded.merge(
                        List.of(exclusion.get().cause(), exclusion.get().subject()),
                        exclusion.get(),
                        ExclusionReason::plus);
                changesAt = Math.min(
                        changesAt,
                        worker.setAsideFor(job.id, now)
                                .map(ConnectedWorker.SetAside::until)
                                .orElse(Long.MAX_VALUE));
            } else {
                slots += worker.holds(job.shape());
                if (workers.size() < Message.Supply.MAX_WORKERS) {
                    workers.add(worker.name());
                }
                long duration = job.taskMillis();
                changesAt = duration == 0 ? changesAt : Math.min(changesAt, worker.endsAt - duration + 1);
            }
        }
        return new WorkerSupply(
                slots,
                workers,
                heldUp,
                excluded.values().stream().limit(ExclusionReason.MAX_COUNT - 1).toList(),
                changesAt);
    }

    private static Optional<ExclusionReason> unavailable(ActiveJob job, ConnectedWorker worker, long now) {
        int slots = worker.holds(job.shape());
        if (worker.isOpen()) {
            return worker.setAsideFor(job.id, now)
                    .map(aside -> new ExclusionReason(
                            ExclusionReason.Cause.SET_ASIDE,
                            "",
                            worker.name() + " failed tasks that succeeded elsewhere: " + aside.cause(),
                            1,
                            slots,
                            0));
        }
        WorkerAvailability availability = worker.condition().availability();
        ExclusionReason.Cause cause = switch (worker.duty()) {
            case DISABLED -> ExclusionReason.Cause.DISABLED;
            case DRAINED -> ExclusionReason.Cause.DRAINING;
            case ENABLED ->
                switch (availability.state()) {
                    case PAUSED -> ExclusionReason.Cause.PAUSED;
                    case DRAINING -> ExclusionReason.Cause.DRAINING;
                    default -> ExclusionReason.Cause.OWNER;
                };
        };
        // What an owner is doing is no business of another lab.
        return Optional.of(new ExclusionReason(
                cause, "", job.own && cause == ExclusionReason.Cause.OWNER ? availability.reason() : "", 1, slots, 0));
    }
}
