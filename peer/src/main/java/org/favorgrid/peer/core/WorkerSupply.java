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
 * What this lab's workers could do for a job.
 *
 * @param slots how many attempts the usable ones could hold
 * @param workers a few of them
 * @param heldUp a few of those that are drained, paused or in use by their owners
 * @param changesAt when time alone will change it
 */
record WorkerSupply(
        int slots, List<String> workers, List<String> heldUp, List<ExclusionReason> excluded, long changesAt) {
    static final WorkerSupply NOTHING = new WorkerSupply(0, List.of(), List.of(), List.of(), Long.MAX_VALUE);

    private static final Set<ExclusionReason.Cause> HOLD_UPS =
            Set.of(ExclusionReason.Cause.DRAINING, ExclusionReason.Cause.PAUSED, ExclusionReason.Cause.OWNER);

    static WorkerSupply of(ActiveJob job, Collection<ConnectedWorker> hosts, long now) {
        int slots = 0;
        long changesAt = Long.MAX_VALUE;
        List<String> workers = new ArrayList<>();
        List<String> heldUp = new ArrayList<>();
        Map<List<Object>, ExclusionReason> excluded = new LinkedHashMap<>();
        for (ConnectedWorker host : hosts) {
            if (!job.own && !host.lendable) {
                continue;
            }
            Optional<ExclusionReason> exclusion = job.exclusion(host, now).or(() -> unavailable(job, host, now));
            if (exclusion.isPresent()) {
                if (HOLD_UPS.contains(exclusion.get().cause()) && heldUp.size() < Message.Supply.MAX_WORKERS) {
                    heldUp.add(host.site.worker());
                }
                excluded.merge(
                        List.of(exclusion.get().cause(), exclusion.get().subject()),
                        exclusion.get(),
                        ExclusionReason::plus);
                changesAt = Math.min(
                        changesAt,
                        host.setAsideFor(job.id, now)
                                .map(ConnectedWorker.SetAside::until)
                                .orElse(Long.MAX_VALUE));
            } else {
                slots += host.holds(job.shape());
                if (workers.size() < Message.Supply.MAX_WORKERS) {
                    workers.add(host.site.worker());
                }
                long duration = job.taskMillis();
                changesAt = duration == 0 ? changesAt : Math.min(changesAt, host.endsAt - duration + 1);
            }
        }
        return new WorkerSupply(
                slots,
                workers,
                heldUp,
                excluded.values().stream().limit(ExclusionReason.MAX_COUNT - 1).toList(),
                changesAt);
    }

    private static Optional<ExclusionReason> unavailable(ActiveJob job, ConnectedWorker host, long now) {
        int slots = host.holds(job.shape());
        if (host.open) {
            return host.setAsideFor(job.id, now)
                    .map(aside -> new ExclusionReason(
                            ExclusionReason.Cause.SET_ASIDE,
                            "",
                            host.site.worker() + " failed tasks that succeeded elsewhere: " + aside.cause(),
                            1,
                            slots,
                            0));
        }
        WorkerAvailability availability = host.condition.availability();
        ExclusionReason.Cause cause = switch (host.duty) {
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
