package org.favorgrid.broker.core;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;

/** Tells a bad worker from bad tasks: a failure counts against a worker only once that task has succeeded elsewhere. */
final class WorkerBlame {
    private static final int STRIKES = 3;

    private final JobId job;
    private final Consumer<BrokerEffect> effects;

    /** Both are counted since that worker's last success. */
    private final Map<WorkerId, Integer> failures = new HashMap<>();

    private final Map<WorkerId, Integer> strikes = new HashMap<>();
    private final Map<WorkerId, String> lastCauses = new HashMap<>();
    private final Set<WorkerId> failing = new HashSet<>();
    private final Set<LabId> provenLabs = new HashSet<>();
    private final Set<LabId> failingLabs = new HashSet<>();

    WorkerBlame(JobId job, Consumer<BrokerEffect> effects) {
        this.job = job;
        this.effects = effects;
    }

    void failed(WorkerId site, String cause) {
        lastCauses.put(site, cause);
        if (!isProven(site.lab())) {
            failingLabs.add(site.lab());
        }
        if (failures.merge(site, 1, Integer::sum) >= STRIKES) {
            failing.add(site);
        }
    }

    void succeeded(OpenTask task, WorkerId winner) {
        provenLabs.add(winner.lab());
        failingLabs.remove(winner.lab());
        if (lastCauses.isEmpty()) {
            return;
        }
        Stream.of(failures, strikes, lastCauses).forEach(bySite -> bySite.remove(winner));
        failing.remove(winner);
        Stream.concat(task.failedOn.stream(), task.faultedOn.stream())
                .distinct()
                .filter(lastCauses::containsKey)
                .forEach(site -> {
                    if (strikes.merge(site, 1, Integer::sum) >= STRIKES) {
                        effects.accept(new BrokerEffect.Send(
                                new Message.Blame(job, site, requireNonNull(lastCauses.get(site)))));
                        // It is not blamed again for the rest of the same run of failures, only for new ones.
                        Stream.of(strikes, lastCauses).forEach(bySite -> bySite.remove(site));
                    }
                });
    }

    /** Workers that have failed their last few tasks. They fail quickly, so they would otherwise draw most retries. */
    Set<WorkerId> failing() {
        return failing;
    }

    /** Other labs that have returned nothing but failures. One that lacks a tool lacks it on every worker. */
    Set<LabId> failingLabs() {
        return failingLabs;
    }

    /** The job's own lab, and those where a task has succeeded. */
    boolean isProven(LabId lab) {
        return lab.equals(job.lab()) || provenLabs.contains(lab);
    }
}
