package org.favorgrid.simulator.cluster;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.math3.random.RandomGenerator;
import org.favorgrid.cluster.core.WaitingTasks;
import org.favorgrid.protocol.TaskDurationEstimator;

/** Simulates a bag of one-processor tasks on pilots' slots, without checkpoints or replicas. The lab has to learn how long they take. */
final class SimTaskBag {
    /** Tasks are up to this much shorter or longer than their mean. */
    static final double SPREAD = 0.25;

    private record Attempt(PilotSlots pilotSlots, long start, long length, double strandedBefore) {
        long end() {
            return start + length;
        }
    }

    /** The slots of one pilot. */
    private static final class PilotSlots {
        final QueuedBatchJob<?> pilot;
        int busy;

        PilotSlots(QueuedBatchJob<?> pilot) {
            this.pilot = pilot;
        }
    }

    private final TraceReplay<?> replay;
    private final long meanSeconds;
    private final RandomGenerator random;
    private final TaskDurationEstimator times = new TaskDurationEstimator();
    private final Deque<Long> again = new ArrayDeque<>();
    private final Map<String, PilotSlots> slotsByPilot = new LinkedHashMap<>();
    private final Queue<Attempt> running = new PriorityQueue<>(Comparator.comparingLong(Attempt::end));
    private long untouched;
    private long expectedMillis;
    private double useful;
    private double lost;
    private double recovered;

    SimTaskBag(TraceReplay<?> replay, long tasks, long meanSeconds, RandomGenerator random) {
        this.replay = replay;
        this.meanSeconds = meanSeconds;
        this.random = random;
        untouched = tasks;
    }

    boolean isDone() {
        return waiting() == 0 && running.isEmpty();
    }

    long nextResult() {
        return running.isEmpty() ? TraceReplay.NEVER : running.element().end();
    }

    WaitingTasks backlog() {
        return new WaitingTasks(waiting(), 1, expectedMillis, times.outlastedMillis());
    }

    /** Returns the pilots that have joined and are working, or those that have joined and are idle. */
    Set<String> pilots(boolean working) {
        return slotsByPilot.entrySet().stream()
                .filter(each -> (each.getValue().busy > 0) == working)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** Returns the processor-seconds spent in tasks that finished. */
    double useful() {
        return useful;
    }

    /** Returns the processor-seconds spent in attempts that were preempted or cut off. */
    double lost() {
        return lost;
    }

    /** The part of {@link #useful} that was done on stranded processors. */
    double recovered() {
        return recovered;
    }

    /** Takes the results that are due. */
    void collect() {
        while (nextResult() <= replay.now()) {
            Attempt attempt = running.remove();
            attempt.pilotSlots().busy--;
            useful += (double) attempt.length();
            recovered += replay.strandedEach() - attempt.strandedBefore();
            times.finished(1000 * attempt.length());
            expectedMillis = times.expectedMillis();
        }
    }

    /** Sets which pilots' workers are up. The tasks of any other pilot wait again. */
    void setPilots(Map<String, QueuedBatchJob<?>> pilots) {
        if (slotsByPilot.keySet().retainAll(pilots.keySet())) {
            Set<PilotSlots> left = new HashSet<>(slotsByPilot.values());
            running.stream().filter(each -> !left.contains(each.pilotSlots())).forEach(this::lose);
            running.removeIf(each -> !left.contains(each.pilotSlots()));
        }
        pilots.forEach((id, pilot) -> slotsByPilot.computeIfAbsent(id, key -> new PilotSlots(pilot)));
    }

    /**
     * Gives a task to each free slot that has enough time left for one. Returns whether any pilot is left without a
     * task.
     */
    boolean dispatch() {
        boolean unused = false;
        for (PilotSlots pilotSlots : slotsByPilot.values()) {
            long millisLeft = 1000 * (pilotSlots.pilot.limit() - replay.now());
            boolean hasTime = millisLeft >= expectedMillis && millisLeft > times.outlastedMillis();
            for (; hasTime && pilotSlots.busy < pilotSlots.pilot.job.size() && waiting() > 0; pilotSlots.busy++) {
                running.add(new Attempt(pilotSlots, replay.now(), take(), replay.strandedEach()));
            }
            unused |= pilotSlots.busy == 0;
        }
        return unused;
    }

    private long waiting() {
        return untouched + again.size();
    }

    private long take() {
        if (!again.isEmpty()) {
            return again.remove();
        }
        untouched--;
        return Math.max(1, Math.round(meanSeconds * (1 + SPREAD * (2 * random.nextDouble() - 1))));
    }

    private void lose(Attempt attempt) {
        long ran = replay.now() - attempt.start();
        lost += (double) ran;
        again.add(attempt.length());
        if (attempt.pilotSlots().pilot.limit() <= replay.now()) {
            times.cutOff(1000 * ran);
        }
    }
}
