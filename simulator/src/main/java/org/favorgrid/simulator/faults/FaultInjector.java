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

/** Brings faults on a world, one after another and often overlapping, and mends each after a while. */
final class FaultInjector {
    private static final long MONTH_MILLIS = 30 * 24 * 3_600_000L;
    private static final int SILENCE_MILLIS = (int) Limits.SILENCE_MILLIS;

    /** Crashes are the most likely, since there are many steps to try them at. */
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

    /** How often each has really happened. A crash at a step counts once that step has come. */
    final Map<Fault, Long> struck = new EnumMap<>(Fault.class);

    final Map<CrashPoint, Long> crashesByStep = new EnumMap<>(CrashPoint.class);

    private final VirtualClock time;
    private final SeededRandom dice;
    private final RandomGrid world;
    private final Consumer<String> story;
    private final List<SimProcess> nodes = new ArrayList<>();
    private long mendedAt;
    private int jobsOver;

    FaultInjector(VirtualClock time, SeededRandom dice, RandomGrid world, Consumer<String> story) {
        this.time = time;
        this.dice = dice;
        this.world = world;
        this.story = story;
        Stream.of(world.jobs, world.labs, world.workers).forEach(nodes::addAll);
        world.jobs.forEach(job -> job.whenDone(() -> jobsOver++));
    }

    /** Returns once the last fault is mended. */
    void run() {
        // Some worlds get only a few kinds, so that those meet each other.
        List<Fault> kinds = dice.oneIn(2)
                ? FAULTS
                : Stream.generate(() -> dice.oneOf(FAULTS)).limit(3).toList();
        for (int left = dice.from(2, 20); left > 0; left--) {
            if (!time.runUntil(
                    this::allJobsAreOver,
                    dice.from(0, dice.oneOf(List.of(50, world.taskMillis / 4, world.taskMillis, SILENCE_MILLIS))))) {
                strike(dice.oneOf(kinds), dice.from(1, dice.oneOf(List.of(200, 3_000, 15_000, 45_000))));
            }
        }
        time.runUntil(this::allJobsAreOver, world.taskMillis);
        nodes.forEach(SimProcess::spare);
        time.runFor(Math.max(0, mendedAt - time.now()));
        story.accept("the faults have stopped");
    }

    private boolean allJobsAreOver() {
        return jobsOver == world.jobs.size();
    }

    private void strike(Fault fault, int millis) {
        int briefly = 1 + millis % (SILENCE_MILLIS - 1);
        switch (fault) {
            case BROKER_CRASH ->
                anyUp(world.jobs).ifPresent(job -> crash(fault, job, List.of(CrashPoint.values()), millis));
            case PEER_CRASH -> anyUp(world.labs).ifPresent(lab -> crash(fault, lab, PEER_STEPS, millis));
            case WORKER_CRASH -> anyUp(world.workers).ifPresent(worker -> crash(fault, worker, WORKER_STEPS, millis));
            case INTERRUPT -> hit(fault, anyUp(world.jobs), "is interrupted", millis, job -> job.interrupt(millis));
            case OWNER ->
                hit(fault, anyUp(world.workers), "is wanted by its owner", millis, worker -> reclaim(worker, millis));
            case LOST_MESSAGES -> hit(fault, anyLink(), "loses its messages", 2 * SILENCE_MILLIS, SimLink.End::lose);
            case LATE_MESSAGES -> hit(fault, anyLink(), "holds its messages up", briefly, link -> link.delay(briefly));
            case REPEATED_MESSAGES ->
                hit(fault, anyLink(), "repeats its messages", millis, link -> link.repeat(millis));
            case STALE_MESSAGES ->
                hit(fault, anyLink(), "is given up, but its messages linger", briefly, link -> strand(link, briefly));
            case FLAPPING_LINK ->
                hit(fault, anyUp(nodes), "has links that flap", 3 * SILENCE_MILLIS, node -> flap(node, briefly));
            case PARTITION -> partition(millis);
            case WALL_CLOCK_JUMP -> jump(dice.oneIn(2) ? MONTH_MILLIS : -MONTH_MILLIS, millis);
            case FREEZE -> hit(fault, anyUp(nodes), "is frozen", millis, node -> node.pause(millis, false));
            case SLEEP ->
                hit(
                        fault,
                        anyUp(dice.oneIn(2) ? nodes : world.workers),
                        "sleeps",
                        10 * millis,
                        node -> node.pause(10L * millis, true));
            case FULL_JOURNAL ->
                hit(fault, anyUp(world.jobs), "has no room for its journal", millis, job -> job.fillDisk(millis));
            case FULL_JOB_FOLDER ->
                hit(fault, anyUp(world.jobs), "has no room for results", millis, job -> job.fillFolder(millis));
            case FULL_LEDGER ->
                hit(fault, anyUp(world.labs), "has no room for its ledger", millis, lab -> lab.fillDisk(millis));
            case FULL_WORKER ->
                hit(fault, anyUp(world.workers), "has a full disk", millis, worker -> worker.fillDisk(millis));
        }
    }

    private <T> void hit(Fault fault, Optional<T> victim, String what, int millis, Consumer<T> harm) {
        victim.ifPresent(chosen -> {
            struck.merge(fault, 1L, Long::sum);
            mendedAt = Math.max(mendedAt, time.now() + millis);
            story.accept("FAULT " + chosen + " " + what + ", for " + millis + " ms");
            harm.accept(chosen);
        });
    }

    private void crash(Fault fault, SimProcess node, List<CrashPoint> steps, int millis) {
        if (dice.oneIn(steps.size() + 1)) {
            die(fault, node, "between turns", millis);
            return;
        }
        CrashPoint step = dice.oneOf(steps);
        node.dieAt(step, () -> {
            crashesByStep.merge(step, 1L, Long::sum);
            die(fault, node, Texts.word(step).replace('-', ' '), millis);
        });
    }

    /** A killed process's links close. A machine that loses power says nothing, and what it had yet to send may be lost. */
    private void die(Fault fault, SimProcess node, String when, int millis) {
        boolean powerCut = dice.oneIn(3);
        hit(fault, Optional.of(node), (powerCut ? "loses power " : "is killed ") + when, millis, victim -> {
            if (powerCut) {
                victim.links()
                        .forEach(link -> dice.<Consumer<SimLink.End>>oneOf(
                                        List.of(SimLink.End::lose, SimLink.End::fallSilent))
                                .accept(link));
            }
            victim.crash(millis);
        });
    }

    private void reclaim(SimWorker worker, int millis) {
        worker.govern(
                new WorkerAvailability(WorkerAvailability.State.OWNER, "its owner is back"),
                dice.oneIn(2) ? AttemptAction.SUSPEND : AttemptAction.EVICT);
        time.after(millis, () -> worker.govern(WorkerAvailability.OPEN, AttemptAction.RUN));
    }

    private void strand(SimLink.End link, int millis) {
        link.delay(millis);
        time.after(dice.from(0, millis / 2), link::cut);
    }

    private void flap(SimProcess node, int millis) {
        node.links().forEach(SimLink.End::cut);
        for (int left = dice.from(1, 2); left > 0; left--) {
            node.onNextLink(dice.oneIn(2) ? SimLink.End::lose : link -> strand(link, millis));
        }
    }

    private void partition(int millis) {
        SimLab one = dice.oneOf(world.labs);
        SimLab other = dice.oneOf(world.labs);
        if (one.equals(other)) {
            hit(
                    Fault.PARTITION,
                    anyUp(dice.oneIn(2) ? world.jobs : world.workers),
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
                anyUp(nodes),
                "has a wall clock 30 days " + (by > 0 ? "ahead" : "behind"),
                millis,
                node -> {
                    node.moveWallClock(by);
                    time.after(millis, () -> node.moveWallClock(-by));
                });
    }

    private Optional<SimLink.End> anyLink() {
        return any(world.labs.stream().flatMap(lab -> lab.links().stream()).toList())
                .map(end -> dice.oneIn(2) ? end : end.other());
    }

    private <T extends SimProcess> Optional<T> anyUp(List<? extends T> some) {
        return any(some.stream().filter(SimProcess::isUp).<T>map(node -> node).toList());
    }

    private <T> Optional<T> any(List<T> some) {
        return some.isEmpty() ? Optional.empty() : Optional.of(dice.oneOf(some));
    }
}
