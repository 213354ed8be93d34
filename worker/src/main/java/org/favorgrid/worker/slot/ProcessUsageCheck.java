package org.favorgrid.worker.slot;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.worker.process.ProcessTree;

/** Measures the attempts' memory and processes, stops those past a limit, and keeps suspended ones stopped. */
final class ProcessUsageCheck implements AttemptMonitor.Check {
    private static final long LIMITED_MILLIS = 50;
    private static final long USUAL_MILLIS = 100;
    private static final long SUSPENDED_MILLIS = 500;

    /** The pause after a measurement is this many times as long as that took, up to the longest pause. */
    private static final int PAUSE_FACTOR = 100;

    private static final int LIMITED_PAUSE_FACTOR = 20;

    private static final long MAX_PAUSE_MILLIS = 1000;

    private final ResourceCaps caps;

    ProcessUsageCheck(ResourceCaps caps) {
        this.caps = caps;
    }

    @Override
    public long measureAndEnforce(List<AttemptProcess> running) {
        long began = EventLoop.now();
        running.forEach(AttemptProcess::applySignals);
        // What is left of a task may wait for ever for a process that the kernel has killed.
        running.forEach(process -> process.session()
                .flatMap(session -> session.limits().enforced())
                .ifPresent(process::stop));
        Map<AttemptProcess, ProcessTree.Usage> usage = measure(running);
        OveruseRule.find(claims(usage, ProcessTree.Usage::threads, process -> 0), caps.processes())
                .forEach((process, limit) -> process.stop(ExitClassifier.tooManyProcesses(limit, caps.processes())));
        Map<AttemptProcess, OveruseRule.Limit> over = overMemory(usage);
        if (!over.isEmpty()) {
            // Processes that share pages and end during a measurement can make it too high, so it is repeated.
            Map<AttemptProcess, ProcessTree.Usage> again = measure(running);
            overMemory(again).forEach((process, limit) -> {
                if (over.containsKey(process)) {
                    process.stop(ExitClassifier.tooMuchMemory(
                            limit, limit == OveruseRule.Limit.STATED ? stated(process) : caps.memoryBytes()));
                }
            });
            usage = again;
        }
        usage.forEach((process, used) -> process.measured(used.memoryBytes()));
        long wanted =
                running.stream().mapToLong(ProcessUsageCheck::pauseFor).min().orElse(USUAL_MILLIS);
        int factor = wanted == LIMITED_MILLIS ? LIMITED_PAUSE_FACTOR : PAUSE_FACTOR;
        return Math.max(wanted, Math.min(MAX_PAUSE_MILLIS, factor * (EventLoop.now() - began)));
    }

    private static long pauseFor(AttemptProcess process) {
        if (process.isSuspended()) {
            return SUSPENDED_MILLIS;
        }
        return stated(process) > 0 ? LIMITED_MILLIS : USUAL_MILLIS;
    }

    private static Map<AttemptProcess, ProcessTree.Usage> measure(List<AttemptProcess> running) {
        Map<AttemptProcess, ProcessTree.Usage> usage = new HashMap<>();
        for (AttemptProcess process : running) {
            process.session().map(SandboxSession::usage).ifPresent(used -> {
                // Otherwise it may be the next attempt's.
                if (process.session().isPresent()) {
                    usage.put(process, used);
                }
            });
        }
        return usage;
    }

    private Map<AttemptProcess, OveruseRule.Limit> overMemory(Map<AttemptProcess, ProcessTree.Usage> usage) {
        return OveruseRule.find(
                claims(usage, ProcessTree.Usage::memoryBytes, ProcessUsageCheck::stated), caps.memoryBytes());
    }

    private static List<OveruseRule.Claim<AttemptProcess>> claims(
            Map<AttemptProcess, ProcessTree.Usage> usage,
            ToLongFunction<ProcessTree.Usage> used,
            ToLongFunction<AttemptProcess> stated) {
        return usage.entrySet().stream()
                .map(each -> new OveruseRule.Claim<>(
                        each.getKey(), used.applyAsLong(each.getValue()), stated.applyAsLong(each.getKey())))
                .toList();
    }

    private static long stated(AttemptProcess process) {
        return process.assignment.shape().memory();
    }
}
