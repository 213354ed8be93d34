package org.favorgrid.worker.slot;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.worker.process.ProcessTree;

/** Measures the attempts' memory and processes, stops those past a limit, and keeps suspended ones stopped. */
final class ProcessUsageCheck implements AttemptMonitor.Round {
    private static final long LIMITED_MILLIS = 50;
    private static final long USUAL_MILLIS = 100;
    private static final long SUSPENDED_MILLIS = 500;

    /** Looking takes at most one part in so many of the time, until the pause is the longest. */
    private static final int THRIFT = 100;

    private static final int LIMITED_THRIFT = 20;

    private static final long LONGEST_MILLIS = 1000;

    private final ResourceCaps caps;

    ProcessUsageCheck(ResourceCaps caps) {
        this.caps = caps;
    }

    @Override
    public long look(List<AttemptProcess> running) {
        long began = EventLoop.now();
        running.forEach(AttemptProcess::settle);
        Map<AttemptProcess, ProcessTree.Usage> usage = measure(running);
        OveruseRule.find(claims(usage, ProcessTree.Usage::threads, run -> 0), caps.processes())
                .forEach((run, limit) -> run.stop(ExitClassifier.tooManyProcesses(limit, caps.processes())));
        Map<AttemptProcess, OveruseRule.Limit> over = overMemory(usage);
        if (!over.isEmpty()) {
            // Processes that share pages and end during a look can make it too high, so it takes two.
            Map<AttemptProcess, ProcessTree.Usage> again = measure(running);
            overMemory(again).forEach((run, limit) -> {
                if (over.containsKey(run)) {
                    run.stop(ExitClassifier.tooMuchMemory(
                            limit, limit == OveruseRule.Limit.STATED ? stated(run) : caps.memoryBytes()));
                }
            });
            usage = again;
        }
        usage.forEach((run, used) -> run.measured(used.memoryBytes()));
        long wanted =
                running.stream().mapToLong(ProcessUsageCheck::pauseFor).min().orElse(USUAL_MILLIS);
        int thrift = wanted == LIMITED_MILLIS ? LIMITED_THRIFT : THRIFT;
        return Math.max(wanted, Math.min(LONGEST_MILLIS, thrift * (EventLoop.now() - began)));
    }

    private static long pauseFor(AttemptProcess run) {
        if (run.isSuspended()) {
            return SUSPENDED_MILLIS;
        }
        return stated(run) > 0 ? LIMITED_MILLIS : USUAL_MILLIS;
    }

    private static Map<AttemptProcess, ProcessTree.Usage> measure(List<AttemptProcess> running) {
        Map<AttemptProcess, ProcessTree.Usage> usage = new HashMap<>();
        for (AttemptProcess run : running) {
            run.session().map(SandboxSession::usage).ifPresent(used -> {
                // Otherwise it may be the next attempt's.
                if (run.session().isPresent()) {
                    usage.put(run, used);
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

    private static long stated(AttemptProcess run) {
        return run.assignment.shape().memory();
    }
}
