package org.favorgrid.simulator.faults;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.simulator.grid.GridObserver;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimProcess;

/** Checks {@link Invariant#ONE_RESULT} against what the jobs' journals commit and what is placed in their folders. */
final class ResultCheck implements GridObserver {
    /** The manual's bound on how often a task may go down with its worker. */
    private static final int MAX_LOSSES = 10;

    private record TaskOf(SimJob job, int task) {
        @Override
        public String toString() {
            return "task " + task + " of " + job;
        }
    }

    private final Map<TaskOf, AttemptResult> accepted = new HashMap<>();
    private final Map<TaskOf, AttemptResult> placed = new HashMap<>();

    private final Set<TaskOf> failed = new HashSet<>();

    /** The tasks on which two labs disagreed. Like the losses, they cover only the job's present run. */
    private final Set<TaskOf> disputed = new HashSet<>();

    private final Map<TaskOf, Integer> losses = new HashMap<>();

    @Override
    public void restarted(SimProcess process) {
        // A stream sets a failed task's item aside, whereas any other job runs the task again.
        failed.removeIf(
                task -> task.job().equals(process) && !task.job().workload.isStream());
        Stream.of(disputed, losses.keySet())
                .forEach(tasks -> tasks.removeIf(task -> task.job().equals(process)));
    }

    @Override
    public void journalled(SimJob job, BrokerEffect effect) {
        if (effect instanceof BrokerEffect.Accept accept) {
            AttemptResult result = accept.result();
            TaskOf task = stillOpen(job, result.attempt());
            Invariant.ONE_RESULT.require(
                    !job.workload.fails(task.task()) && CheckableMachine.isRight(result),
                    () -> task + " has a wrong result");
            accepted.put(task, result);
        } else if (effect instanceof BrokerEffect.GiveUp giveUp) {
            TaskOf task = stillOpen(job, giveUp.attempt());
            Invariant.ONE_RESULT.require(
                    job.workload.fails(task.task())
                            || disputed.contains(task)
                            || losses.getOrDefault(task, 0) >= MAX_LOSSES,
                    () -> task + " was given up for no reason");
            failed.add(task);
        } else if (effect instanceof BrokerEffect.Abandoned abandoned && abandoned.waste() == BrokerEffect.Waste.LOST) {
            losses.merge(new TaskOf(job, abandoned.attempt().task()), 1, Integer::sum);
        } else if (effect instanceof BrokerEffect.Failed failure
                && failure.result().exitStatus() == 0) {
            // A failure with exit status 0 means that two labs disagree, and there is no third to decide.
            disputed.add(new TaskOf(job, failure.result().attempt().task()));
        }
    }

    @Override
    public void placed(SimJob job, AttemptResult result) {
        placed.put(new TaskOf(job, result.attempt().task()), result);
    }

    /** Checks a job that has ended, and returns how many of its tasks failed only because of faults. */
    int conclude(SimJob job) {
        int givenUp = 0;
        for (int number = 1; number <= job.workload.tasks; number++) {
            var task = new TaskOf(job, number);
            AttemptResult result = accepted.get(task);
            if (result == null && !failed.contains(task) && job.workload.isStream()) {
                // The stage check requires that its item was set aside at an earlier stage.
                continue;
            }
            Invariant.ONE_RESULT.require(result != null || failed.contains(task), () -> task + " has no result");
            Invariant.ONE_RESULT.require(
                    result == null || result.outputs().equals(Manifest.EMPTY) || result.equals(placed.get(task)),
                    () -> task + " lacks its result's files");
            givenUp += result == null && !job.workload.fails(number) ? 1 : 0;
        }
        return givenUp;
    }

    private TaskOf stillOpen(SimJob job, AttemptId attempt) {
        var task = new TaskOf(job, attempt.task());
        Invariant.ONE_RESULT.require(
                !accepted.containsKey(task) && !failed.contains(task), () -> task + " has two results");
        return task;
    }
}
