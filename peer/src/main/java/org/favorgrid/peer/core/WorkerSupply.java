package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerAvailability;

/**
 * What this lab's workers could do for one job.
 *
 * @param slots how many attempts the usable workers could run at once
 * @param usable their numbers in the {@link WorkerIndex}, which nobody may change
 * @param workers the names of a few usable workers
 * @param heldUp the names of a few workers that are drained, paused or in use by their owners
 * @param excluded why the other workers cannot be used
 * @param maxTaskMillis the longest that a task may run on any matching worker, or zero if none matches
 * @param changesAt when the passing of time alone will change this
 */
record WorkerSupply(
        int slots,
        BitSet usable,
        List<String> workers,
        List<String> heldUp,
        List<ExclusionReason> excluded,
        long maxTaskMillis,
        long changesAt) {
    static final WorkerSupply NOTHING =
            new WorkerSupply(0, new BitSet(), List.of(), List.of(), List.of(), 0, Long.MAX_VALUE);

    private static final Set<ExclusionReason.Cause> HOLD_UPS =
            Set.of(ExclusionReason.Cause.DRAINING, ExclusionReason.Cause.PAUSED, ExclusionReason.Cause.OWNER);

    static WorkerSupply of(ActiveJob job, WorkerIndex index, long now) {
        Map<List<Object>, ExclusionReason> excluded = new LinkedHashMap<>();
        Consumer<ExclusionReason> exclude =
                why -> excluded.merge(List.of(why.cause(), why.subject()), why, ExclusionReason::plus);
        var usable = new BitSet();
        List<WorkerGroups.Group> groups = new ArrayList<>();
        for (WorkerGroups.Group group : index.alikeFor(job.shape()).all()) {
            if (job.mayUse(group.sample())) {
                job.matcher
                        .tooSmall(group.sample().capacity)
                        .ifPresentOrElse(why -> exclude.accept(why.times(group.size())), () -> {
                            group.addTo(usable);
                            groups.add(group);
                        });
            }
        }
        job.matcher.reject(usable, exclude);

        int slots = 0;
        long maxTaskMillis = 0;
        long changesAt = Long.MAX_VALUE;
        List<String> workers = new ArrayList<>();
        List<String> heldUp = new ArrayList<>();
        for (WorkerGroups.Group group : groups) {
            WorkerGroups.Found found = group.among(usable, index);
            if (found.count() == 0) {
                continue;
            }
            ConnectedWorker worker = found.first().get(0);
            maxTaskMillis =
                    Math.max(maxTaskMillis, worker.duty() == LabRules.Duty.DISABLED ? 0 : worker.maxTaskMillis(job));
            ExclusionReason why = lacksTime(job, worker, now)
                    .or(() -> unavailable(job, worker, now))
                    .orElse(null);
            if (why == null) {
                slots += found.count() * worker.holds(job.shape());
                name(found, workers);
                long duration = job.taskMillis();
                changesAt = duration == 0 ? changesAt : Math.min(changesAt, worker.endsAt - duration + 1);
            } else {
                group.removeFrom(usable);
                exclude.accept(why.times(found.count()));
                if (HOLD_UPS.contains(why.cause())) {
                    name(found, heldUp);
                }
                changesAt = Math.min(
                        changesAt,
                        worker.setAsideFor(job.id, now)
                                .map(ConnectedWorker.SetAside::until)
                                .orElse(Long.MAX_VALUE));
            }
        }
        return new WorkerSupply(
                slots,
                usable,
                workers,
                heldUp,
                excluded.values().stream().limit(ExclusionReason.MAX_COUNT - 1).toList(),
                maxTaskMillis,
                changesAt);
    }

    private static void name(WorkerGroups.Found found, List<String> names) {
        if (names.size() < Message.Supply.MAX_WORKERS) {
            found.first().stream()
                    .limit(Message.Supply.MAX_WORKERS - names.size())
                    .forEach(worker -> names.add(worker.name()));
        }
    }

    private static Optional<ExclusionReason> lacksTime(ActiveJob job, ConnectedWorker worker, long now) {
        if (job.taskMillis() > worker.maxTaskMillis(job)) {
            return Optional.of(new ExclusionReason(
                    ExclusionReason.Cause.TIME_LIMIT,
                    Texts.duration(job.taskMillis()),
                    "",
                    1,
                    0,
                    worker.maxTaskMillis(job)));
        }
        return job.outlasts(worker, now)
                ? Optional.of(new ExclusionReason(ExclusionReason.Cause.TIME, "", "", 1, 0, job.taskMillis()))
                : Optional.empty();
    }

    private static Optional<ExclusionReason> unavailable(ActiveJob job, ConnectedWorker worker, long now) {
        int slots = worker.holds(job.shape());
        if (job.isOutsideLendingHours()) {
            return Optional.of(new ExclusionReason(
                    ExclusionReason.Cause.LENDING_HOURS, job.limit().hours().toString(), "", 1, slots, 0));
        }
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
