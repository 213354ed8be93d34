package org.favorgrid.simulator.faults;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.simulator.grid.CrashPoint;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimLink;
import org.favorgrid.simulator.grid.SimProcess;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.simulator.grid.VirtualClock;
import org.favorgrid.worker.core.AttemptAction;

/** Injects faults into a simulated grid, one after another and often overlapping, and ends each after a while. */
final class FaultInjector {
    private static final long MONTH_MILLIS = 30 * 24 * 3_600_000L;
    private static final int SILENCE_MILLIS = (int) Limits.SILENCE_MILLIS;

    /** The faults to draw from. Crashes are listed several times, since there are many steps at which to test them. */
    private static final List<Fault> FAULTS = Stream.concat(
                    Stream.of(Fault.values()),
                    Stream.of(
                            Fault.BROKER_CRASH,
                            Fault.BROKER_CRASH,
                            Fault.BROKER_CRASH,
                            Fault.PEER_CRASH,
                            Fault.PEER_CRASH,
                            Fault.WORKER_CRASH))
            .toList();

    private static final List<CrashPoint> PEER_STEPS = List.of(
            CrashPoint.BEFORE_COMMIT, CrashPoint.BEFORE_SENDING, CrashPoint.MID_SENDING, CrashPoint.AFTER_SENDING);
    private static final List<CrashPoint> WORKER_STEPS =
            List.of(CrashPoint.BEFORE_SENDING, CrashPoint.MID_SENDING, CrashPoint.AFTER_SENDING);

    /**
     * How often each fault has really happened. A crash that is planned for a step counts only once that step is
     * reached.
     */
    final Map<Fault, Long> timesByFault = new EnumMap<>(Fault.class);

    final Map<CrashPoint, Long> crashesByStep = new EnumMap<>(CrashPoint.class);

    private final VirtualClock time;
    private final SeededRandom draw;
    private final RandomGrid randomGrid;
    private final Consumer<String> story;
    private final List<SimProcess> processes = new ArrayList<>();
    private long mendedAt;
    private int jobsOver;

    FaultInjector(VirtualClock time, SeededRandom draw, RandomGrid randomGrid, Consumer<String> story) {
        this.time = time;
        this.draw = draw;
        this.randomGrid = randomGrid;
        this.story = story;
        Stream.of(randomGrid.jobs, randomGrid.labs, randomGrid.workers).forEach(processes::addAll);
        randomGrid.jobs.forEach(job -> job.whenDone(() -> jobsOver++));
    }

    /** Injects the faults, and returns once the last one has ended. */
    void run() {
        // Some grids get only a few kinds of fault, so that those kinds coincide more often.
        List<Fault> kinds = draw.oneIn(2)
                ? FAULTS
                : Stream.generate(() -> draw.oneOf(FAULTS)).limit(3).toList();
        for (int left = draw.from(2, 20); left > 0; left--) {
            if (!time.runUntil(
                    this::allJobsAreOver,
                    draw.from(
                            0,
                            draw.oneOf(
                                    List.of(50, randomGrid.taskMillis / 4, randomGrid.taskMillis, SILENCE_MILLIS))))) {
                inject(draw.oneOf(kinds), draw.from(1, draw.oneOf(List.of(200, 3_000, 15_000, 45_000))));
            }
        }
        time.runUntil(this::allJobsAreOver, randomGrid.taskMillis);
        processes.forEach(SimProcess::cancelPlannedFaults);
        time.runFor(Math.max(0, mendedAt - time.now()));
        story.accept("the faults have stopped");
    }

    private boolean allJobsAreOver() {
        return jobsOver == randomGrid.jobs.size();
    }

    private void inject(Fault fault, int millis) {
        int briefly = 1 + millis % (SILENCE_MILLIS - 1);
        switch (fault) {
            case BROKER_CRASH ->
                anyUp(randomGrid.jobs).ifPresent(job -> crash(fault, job, List.of(CrashPoint.values()), millis));
            case PEER_CRASH -> anyUp(randomGrid.labs).ifPresent(lab -> crash(fault, lab, PEER_STEPS, millis));
            case WORKER_CRASH ->
                anyUp(randomGrid.workers).ifPresent(worker -> crash(fault, worker, WORKER_STEPS, millis));
            case INTERRUPT ->
                hit(fault, anyUp(randomGrid.jobs), "is interrupted", millis, job -> job.interrupt(millis));
            case OWNER ->
                hit(
                        fault,
                        anyUp(randomGrid.workers),
                        "is wanted by its owner",
                        millis,
                        worker -> reclaim(worker, millis));
            case LOST_MESSAGES -> hit(fault, anyLink(), "loses its messages", 2 * SILENCE_MILLIS, SimLink.End::lose);
            case LATE_MESSAGES -> hit(fault, anyLink(), "holds its messages up", briefly, link -> link.delay(briefly));
            case REPEATED_MESSAGES ->
                hit(fault, anyLink(), "repeats its messages", millis, link -> link.repeat(millis));
            case STALE_MESSAGES ->
                hit(fault, anyLink(), "is given up, but its messages linger", briefly, link -> strand(link, briefly));
            case FLAPPING_LINK ->
                hit(
                        fault,
                        anyUp(processes),
                        "has links that flap",
                        3 * SILENCE_MILLIS,
                        process -> flap(process, briefly));
            case PARTITION -> partition(millis);
            case WALL_CLOCK_JUMP -> jump(draw.oneIn(2) ? MONTH_MILLIS : -MONTH_MILLIS, millis);
            case FREEZE -> hit(fault, anyUp(processes), "is frozen", millis, process -> process.pause(millis, false));
            case SLEEP ->
                hit(
                        fault,
                        anyUp(draw.oneIn(2) ? processes : randomGrid.workers),
                        "sleeps",
                        10 * millis,
                        process -> process.pause(10L * millis, true));
            case FULL_JOURNAL ->
                hit(fault, anyUp(randomGrid.jobs), "has no room for its journal", millis, job -> job.fillDisk(millis));
            case FULL_JOB_FOLDER ->
                hit(fault, anyUp(randomGrid.jobs), "has no room for results", millis, job -> job.fillFolder(millis));
            case FULL_LEDGER ->
                hit(fault, anyUp(randomGrid.labs), "has no room for its ledger", millis, lab -> lab.fillDisk(millis));
            case FULL_WORKER ->
                hit(fault, anyUp(randomGrid.workers), "has a full disk", millis, worker -> worker.fillDisk(millis));
        }
    }

    private <T> void hit(Fault fault, Optional<T> victim, String what, int millis, Consumer<T> harm) {
        victim.ifPresent(chosen -> {
            timesByFault.merge(fault, 1L, Long::sum);
            mendedAt = Math.max(mendedAt, time.now() + millis);
            story.accept("FAULT " + chosen + " " + what + ", for " + millis + " ms");
            harm.accept(chosen);
        });
    }

    private void crash(Fault fault, SimProcess process, List<CrashPoint> steps, int millis) {
        if (draw.oneIn(steps.size() + 1)) {
            die(fault, process, "between turns", millis);
            return;
        }
        CrashPoint step = draw.oneOf(steps);
        process.dieAt(step, () -> {
            crashesByStep.merge(step, 1L, Long::sum);
            die(fault, process, Texts.word(step).replace('-', ' '), millis);
        });
    }

    /**
     * Kills the process or cuts its power. A killed process's links close. After a power cut the other side is told
     * nothing, and messages that were on their way may be lost.
     */
    private void die(Fault fault, SimProcess process, String when, int millis) {
        boolean powerCut = draw.oneIn(3);
        hit(fault, Optional.of(process), (powerCut ? "loses power " : "is killed ") + when, millis, victim -> {
            if (powerCut) {
                victim.links()
                        .forEach(link -> draw.<Consumer<SimLink.End>>oneOf(
                                        List.of(SimLink.End::lose, SimLink.End::fallSilent))
                                .accept(link));
            }
            victim.crash(millis);
        });
    }

    private void reclaim(SimWorker worker, int millis) {
        worker.govern(
                new WorkerAvailability(WorkerAvailability.State.OWNER, "its owner is back"),
                draw.oneIn(2) ? AttemptAction.SUSPEND : AttemptAction.EVICT);
        time.after(millis, () -> worker.govern(WorkerAvailability.OPEN, AttemptAction.RUN));
    }

    private void strand(SimLink.End link, int millis) {
        link.delay(millis);
        time.after(draw.from(0, millis / 2), link::cut);
    }

    private void flap(SimProcess process, int millis) {
        process.links().forEach(SimLink.End::cut);
        for (int left = draw.from(1, 2); left > 0; left--) {
            process.onNextLink(draw.oneIn(2) ? SimLink.End::lose : link -> strand(link, millis));
        }
    }

    private void partition(int millis) {
        SimLab one = draw.oneOf(randomGrid.labs);
        SimLab other = draw.oneOf(randomGrid.labs);
        if (one.equals(other)) {
            hit(
                    Fault.PARTITION,
                    anyUp(draw.oneIn(2) ? randomGrid.jobs : randomGrid.workers),
                    "is off the network",
                    millis,
                    member -> member.loseNetwork(millis));
        } else {
            hit(
                    Fault.PARTITION,
                    Optional.of(one),
                    "is cut off from " + other,
                    millis,
                    lab -> lab.partition(other, true));
            time.after(millis, () -> one.partition(other, false));
        }
    }

    private void jump(long by, int millis) {
        hit(
                Fault.WALL_CLOCK_JUMP,
                anyUp(processes),
                "has a wall clock 30 days " + (by > 0 ? "ahead" : "behind"),
                millis,
                process -> {
                    process.moveWallClock(by);
                    time.after(millis, () -> process.moveWallClock(-by));
                });
    }

    private Optional<SimLink.End> anyLink() {
        return any(randomGrid.labs.stream().flatMap(lab -> lab.links().stream()).toList())
                .map(end -> draw.oneIn(2) ? end : end.other());
    }

    private <T extends SimProcess> Optional<T> anyUp(List<? extends T> some) {
        return any(some.stream()
                .filter(SimProcess::isUp)
                .<T>map(process -> process)
                .toList());
    }

    private <T> Optional<T> any(List<T> some) {
        return some.isEmpty() ? Optional.empty() : Optional.of(draw.oneOf(some));
    }
}
