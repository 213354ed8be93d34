package org.favorgrid.worker.slot;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.protocol.ThreadVariables;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;
import org.favorgrid.worker.core.SlotAssignment;
import org.favorgrid.worker.sandbox.SandboxLaunch;
import org.favorgrid.worker.sandbox.TaskLimits;

/**
 * Everything that a slot's sandbox is made from. Attempts with equal configurations can use the same sandbox in turn.
 *
 * @param memoryBytes what the tasks stated, or zero
 * @param conditions the values that the job's conditions have on this worker
 */
record SandboxConfig(
        JobId job, TaskSettings setting, int cpus, long memoryBytes, List<Integer> gpus, List<String> conditions) {
    static SandboxConfig of(SlotAssignment assignment, Supplier<Attributes> worker) {
        List<String> conditions = new ArrayList<>();
        for (String condition : assignment.setting().conditions()) {
            Value value = Expression.parse(condition)
                    .evaluate(worker.get(), Instant.now().getEpochSecond());
            conditions.add(value.number().isPresent() ? Boolean.toString(value.isTrue()) : "undefined");
        }
        return new SandboxConfig(
                assignment.job(),
                assignment.setting(),
                assignment.shape().cpus(),
                assignment.shape().memory(),
                assignment.gpus(),
                conditions);
    }

    TaskLimits limits(ResourceCaps caps) {
        return new TaskLimits(memoryBytes > 0 ? memoryBytes : caps.memoryBytes(), caps.processes(), cpus);
    }

    /**
     * Returns the tasks' variables as {@code NAME=value}. The later of two with one name counts, and they are ordered
     * so that a job can choose its number of threads but not its GPUs.
     */
    List<String> variables(SlotContext context, SandboxLaunch launch) {
        List<String> jobsOwn = new ArrayList<>(launch.variables());
        jobsOwn.addAll(setting.environment());
        List<String> variables = new ArrayList<>(ThreadVariables.of(cpus, jobsOwn));
        variables.addAll(launch.gpus().addTo(jobsOwn, launch.builder().environment()));
        variables.addAll(List.of(
                "FAVOR_JOB=" + setting.name(),
                "FAVOR_LAB=" + context.lab(),
                "FAVOR_WORKER=" + context.self().name()));
        for (int i = 0; i < conditions.size(); i++) {
            variables.add("FAVOR_CONDITION_" + (i + 1) + "=" + conditions.get(i));
        }
        return variables;
    }
}
