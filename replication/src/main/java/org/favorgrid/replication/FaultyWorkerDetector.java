package org.favorgrid.replication;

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

/** Tells a bad worker from bad tasks. A failure counts as a strike against a worker only once that task has succeeded elsewhere. */
public final class FaultyWorkerDetector {
    private static final int STRIKES = 3;

    private final JobId job;
    private final Consumer<Message.Blame> blames;

    /** Each worker's failures and strikes are counted from its last success. */
    private final Map<WorkerId, Integer> failures = new HashMap<>();

    private final Map<WorkerId, Integer> strikes = new HashMap<>();
    private final Map<WorkerId, String> lastCauses = new HashMap<>();
    private final Set<WorkerId> failing = new HashSet<>();
    private final Set<LabId> provenLabs = new HashSet<>();
    private final Set<LabId> failingLabs = new HashSet<>();

    /** The consumer gets the messages that tell the peer of a bad worker. */
    public FaultyWorkerDetector(JobId job, Consumer<Message.Blame> blames) {
        this.job = job;
        this.blames = blames;
    }

    public void failed(WorkerId site, String cause) {
        lastCauses.put(site, cause);
        if (!isProven(site.lab())) {
            failingLabs.add(site.lab());
        }
        if (failures.merge(site, 1, Integer::sum) >= STRIKES) {
            failing.add(site);
        }
    }

    /** Notes that a task has succeeded, which is a strike against each worker on which it had failed or could not be run. */
    public void succeeded(WorkerId winner, Set<WorkerId> failedOn, Set<WorkerId> faultedOn) {
        provenLabs.add(winner.lab());
        failingLabs.remove(winner.lab());
        if (lastCauses.isEmpty()) {
            return;
        }
        Stream.of(failures, strikes, lastCauses).forEach(bySite -> bySite.remove(winner));
        failing.remove(winner);
        Stream.concat(failedOn.stream(), faultedOn.stream())
                .distinct()
                .filter(lastCauses::containsKey)
                .forEach(site -> {
                    if (strikes.merge(site, 1, Integer::sum) >= STRIKES) {
                        blames.accept(new Message.Blame(job, site, requireNonNull(lastCauses.get(site))));
                        // It is not blamed again for the rest of the same run of failures, only for new ones.
                        Stream.of(strikes, lastCauses).forEach(bySite -> bySite.remove(site));
                    }
                });
    }

    /** Workers that have failed their last few tasks. They fail quickly, so they would otherwise draw most retries. */
    Set<WorkerId> failingWorkers() {
        return failing;
    }

    /** Other labs that have returned nothing but failures. A lab that lacks a program usually lacks it on every worker. */
    Set<LabId> failingLabs() {
        return failingLabs;
    }

    /** Whether this is the job's own lab, or one where a task has succeeded. */
    boolean isProven(LabId lab) {
        return lab.equals(job.lab()) || provenLabs.contains(lab);
    }
}
