package org.favorgrid.cluster.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Works out one {@link PilotPlan} for {@link PilotPolicy#decide}: first which pilots to cancel, and then which to
 * submit.
 */
final class PilotPlanner {
    private final PilotPolicy policy;
    private final PilotSizer sizer;
    private final List<String> cancel = new ArrayList<>();
    private final List<PilotRequest> submit = new ArrayList<>();
    private final List<Pilot> kept = new ArrayList<>();
    /** Pilots that have yet to join the lab, and that no job's waiting tasks have been set against. */
    private final List<Pilot> coming = new ArrayList<>();

    private List<IdleWindow> holes;

    PilotPlanner(PilotPolicy policy, BatchQueueSnapshot snapshot, Set<String> working, Set<String> idle) {
        this.policy = policy;
        this.sizer = new PilotSizer(snapshot.limits(), policy.overheadMillis());
        this.holes = snapshot.holes();
        boolean placeHeld = false;
        for (Pilot pilot : snapshot.pilots()) {
            boolean late = isLate(pilot);
            // The oldest late pilot stays, since on a full cluster only waiting earns a turn.
            if (pilot.state() != Pilot.State.ENDING && (idle.contains(pilot.id()) || (late && placeHeld))) {
                cancel.add(pilot.id());
                continue;
            }
            placeHeld |= late;
            kept.add(pilot);
            if (pilot.state() != Pilot.State.ENDING && !late && !working.contains(pilot.id())) {
                coming.add(pilot);
                take(pilot.state() == Pilot.State.WAITING ? pilot.cpus() : 0);
            }
        }
    }

    PilotPlan plan(List<WaitingTasks> backlogs) {
        List<WaitingTasks> wanted =
                backlogs.stream().filter(each -> each.tasks() > 0).toList();
        List<WaitingTasks> servable = wanted.stream()
                .filter(sizer::canServe)
                .sorted(Comparator.comparingLong(WaitingTasks::taskMillis).reversed())
                .toList();
        for (Pilot pilot : List.copyOf(kept)) {
            if (pilot.state() == Pilot.State.WAITING && servable.stream().noneMatch(each -> holds(pilot, each))) {
                cancel.add(pilot.id());
                kept.remove(pilot);
            }
        }
        String reason = wanted.isEmpty() ? "no task is waiting for a slot" : "the pilots cover the waiting tasks";
        for (WaitingTasks backlog : wanted) {
            reason = sizer.canServe(backlog) ? reason : tooLarge(backlog);
        }
        for (WaitingTasks backlog : servable) {
            reason = serve(afterComing(backlog)).orElse(reason);
        }
        return new PilotPlan(cancel, submit, reason);
    }

    private boolean isLate(Pilot pilot) {
        return policy.strategy() != PilotStrategy.STATIC
                && pilot.state() == Pilot.State.WAITING
                && pilot.ageMillis() >= PilotPolicy.PATIENCE_MILLIS;
    }

    private boolean holds(Pilot pilot, WaitingTasks backlog) {
        return pilot.cpus() >= backlog.taskCpus()
                && pilot.millisLeft() - policy.overheadMillis() >= backlog.taskMillis();
    }

    private WaitingTasks afterComing(WaitingTasks backlog) {
        WaitingTasks rest = backlog;
        for (Iterator<Pilot> pilots = coming.iterator(); pilots.hasNext() && rest.tasks() > 0; ) {
            Pilot pilot = pilots.next();
            if (holds(pilot, rest)) {
                rest = rest.less(pilot.cpus() / rest.taskCpus());
                pilots.remove();
            }
        }
        return rest;
    }

    /** Asks for pilots until each task has a slot, or returns why not. */
    private Optional<String> serve(WaitingTasks backlog) {
        WaitingTasks rest = backlog;
        while (rest.tasks() > 0) {
            int pilotsLeft = policy.maxPilots() - kept.size() - submit.size();
            int room = policy.maxCpus()
                    - kept.stream().mapToInt(Pilot::cpus).sum()
                    - submit.stream().mapToInt(PilotRequest::cpus).sum();
            if (pilotsLeft <= 0) {
                return Optional.of("the limit on pilots, " + policy.maxPilots() + ", is reached");
            }
            if (sizer.largest(rest, room).isEmpty()) {
                return Optional.of("the limit on CPUs, " + policy.maxCpus() + ", is reached");
            }
            Optional<PilotRequest> request = shape(rest, room, pilotsLeft);
            if (request.isEmpty()) {
                return Optional.of(
                        policy.strategy() == PilotStrategy.TRANSPARENT
                                ? "no more of the cluster is idle"
                                : "no other hole in the schedule fits a task");
            }
            submit.add(request.get());
            take(request.get().cpus());
            rest = rest.less(request.get().cpus() / rest.taskCpus());
        }
        return Optional.empty();
    }

    private Optional<PilotRequest> shape(WaitingTasks backlog, int room, int pilotsLeft) {
        List<IdleWindow> open = holes.stream()
                .map(hole -> new IdleWindow(Math.min(room, hole.cpus()), hole.millis()))
                .toList();
        return switch (policy.strategy()) {
            case TRANSPARENT ->
                sizer.fromIdle(
                        backlog, open.stream().mapToInt(IdleWindow::cpus).max().orElse(0), pilotsLeft);
            case STATIC -> sizer.largest(backlog, room);
            case ADAPTIVE ->
                sizer.fit(backlog, open)
                        .or(() -> kept.isEmpty() && submit.isEmpty() ? sizer.oneNode(backlog, room) : Optional.empty());
        };
    }

    private void take(int cpus) {
        holes = holes.stream()
                .filter(hole -> hole.cpus() > cpus)
                .map(hole -> new IdleWindow(hole.cpus() - cpus, hole.millis()))
                .toList();
    }

    private String tooLarge(WaitingTasks backlog) {
        return backlog.taskMillis() >= sizer.longestTaskMillis()
                ? "tasks take %d s, and the longest pilot allowed has %d s for them"
                        .formatted(backlog.taskMillis() / 1000, Math.max(0, sizer.longestTaskMillis()) / 1000)
                : "tasks need %d CPUs, which no pilot can have on one node".formatted(backlog.taskCpus());
    }
}
