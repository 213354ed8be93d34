package org.favorgrid.worker.slot;

import java.io.IOException;
import java.util.Optional;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.process.LimitEnforcer;
import org.favorgrid.worker.sandbox.TaskLimits;

/**
 * The limits that the kernel holds one sandbox's tasks to, and the verdict on a task that meets one.
 *
 * @param isStated whether the limit on memory is the task's own, and not the worker's cap
 * @param enforcer is present on Windows, and where the worker has a control group of its own
 */
record KernelLimits(TaskLimits limits, boolean isStated, Optional<LimitEnforcer> enforcer) {
    /** Applies the limits to a launcher that has started no task yet. */
    static KernelLimits apply(SlotContext context, SandboxConfig config, long launcher) {
        TaskLimits limits = config.limits(context.caps());
        Optional<LimitEnforcer> enforcer = context.sandbox()
                .cgroup()
                .flatMap(own -> own.confine(launcher, limits.memoryBytes(), limits.processes(), limits.cpus()))
                .map(LimitEnforcer.class::cast);
        return new KernelLimits(limits, config.memoryBytes() > 0, enforcer);
    }

    /** Returns the verdict on a task that has lost a process, or been refused one. Its results cannot be trusted, however it exits. */
    Optional<ExitClassifier.Verdict> enforced() {
        try {
            return enforcer.isEmpty()
                    ? Optional.empty()
                    : enforcer.get().enforcement().map(this::verdict);
        } catch (IOException e) {
            return Optional.of(
                    ExitClassifier.Verdict.workerFault("cannot read its control group: " + FileTrees.describe(e)));
        }
    }

    /** Returns the verdict on a task that has this much in /dev/shm, if that is all the memory it may use. */
    Optional<ExitClassifier.Verdict> filled(long sharedFileBytes) {
        return limits.memoryBytes() > 0 && sharedFileBytes > limits.memoryBytes()
                ? Optional.of(verdict(LimitEnforcer.Enforcement.OWN_MEMORY))
                : Optional.empty();
    }

    void close() {
        enforcer.ifPresent(LimitEnforcer::remove);
    }

    private ExitClassifier.Verdict verdict(LimitEnforcer.Enforcement enforcement) {
        return switch (enforcement) {
            case OWN_MEMORY ->
                ExitClassifier.tooMuchMemory(
                        isStated ? OveruseRule.Limit.STATED : OveruseRule.Limit.CAP, limits.memoryBytes());
            case SHARED_MEMORY ->
                ExitClassifier.Verdict.workerFault(
                        "the worker ran out of memory, and the kernel killed it; say what tasks need with --memory");
            case PROCESSES -> ExitClassifier.tooManyProcesses(OveruseRule.Limit.CAP, limits.processes());
        };
    }
}
