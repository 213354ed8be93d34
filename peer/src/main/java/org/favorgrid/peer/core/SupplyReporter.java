package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;

/** Tells each job how many slots this lab's workers could give it, and why other workers cannot be used. */
final class SupplyReporter {
    private final Identity self;
    private final SlotTable slotTable;
    private final NeighbourLabs labs;
    private final PeerOutbox outbox;
    private boolean hasCluster;

    SupplyReporter(Identity self, SlotTable slotTable, NeighbourLabs labs, PeerOutbox outbox) {
        this.self = self;
        this.slotTable = slotTable;
        this.labs = labs;
        this.outbox = outbox;
    }

    void setHasCluster(boolean connected) {
        hasCluster = connected;
    }

    /** Surveys the workers for these jobs, and tells each what has changed. Returns when time alone will change more. */
    long survey(Collection<ActiveJob> jobs, long now) {
        long changesAt = Long.MAX_VALUE;
        Map<List<Object>, WorkerSupply> alike = new HashMap<>();
        for (ActiveJob job : jobs) {
            job.surveyed(
                    !job.own && maxLent(job) == 0
                            ? WorkerSupply.NOTHING
                            : alike.computeIfAbsent(
                                    List.of(job.matcher, job.own, job.id.user(), job.taskMillis()),
                                    key -> WorkerSupply.of(job, slotTable.index, now)));
            changesAt = Math.min(changesAt, job.supply().changesAt());
            tell(job, job.inputsAmong(slotTable.cached()));
        }
        return changesAt;
    }

    /** Tells the jobs that lack slots whether other jobs hold any. The rest have no wait to explain. */
    void tellOfRivals(Collection<ActiveJob> jobs, long now) {
        // Two are enough to tell any job whether another has slots here.
        List<JobId> holders = Stream.concat(
                        jobs.stream().filter(job -> !job.held().isEmpty()).map(job -> job.id),
                        slotTable.unleased.lingering().stream()
                                .map(slot -> slot.occupant())
                                .filter(Objects::nonNull))
                .map(JobId::whole)
                .distinct()
                .limit(2)
                .toList();
        for (ActiveJob job : jobs) {
            if (job.want(now) > job.held().size()
                    && job.noteRivals(holders.stream().anyMatch(other -> !other.equals(job.id.whole())))) {
                tell(job, requireNonNull(job.told()).holds());
            }
        }
    }

    /** Tells a job if a counted resource or its user's limit has begun or ceased to hold it up. */
    void tellOfQuotas(ActiveJob job) {
        if (!job.shape().uses().isEmpty()
                || slotTable.quotas.rules().allowance(job.id.user()).limit() != Integer.MAX_VALUE) {
            tell(job, requireNonNull(job.told()).holds());
        }
    }

    private void tell(ActiveJob job, List<Blob> cachedInputs) {
        Optional<ExclusionReason> impossible = slotTable.quotas.impossible(job);
        WorkerSupply supply = impossible.isPresent() ? WorkerSupply.NOTHING : job.supply();
        Optional<ExclusionReason> obstacle =
                supply.slots() == 0 ? impossible.or(() -> pilotsToCome(job)) : obstacle(job);
        var news = new Message.Supply(
                job.id,
                self.lab(),
                self.name(),
                "",
                job.own
                        ? supply.slots()
                        : Math.min(supply.slots(), maxLent(job) / job.shape().cpus()),
                supply.workers(),
                supply.heldUp(),
                cachedInputs,
                Stream.concat(obstacle.stream(), supply.excluded().stream()).toList(),
                supply.maxTaskMillis());
        if (job.noteTold(news)) {
            outbox.send(job.link, news);
        }
    }

    private int maxLent(ActiveJob job) {
        return Math.min(labs.policy().maxLent(), job.limit().maxSlots());
    }

    /** Keeps a broker from concluding that no worker will meet its requirements. */
    private Optional<ExclusionReason> pilotsToCome(ActiveJob job) {
        return hasCluster && job.own && !job.matcher.needs.requirements().isEmpty()
                ? Optional.of(new ExclusionReason(ExclusionReason.Cause.PILOTS_TO_COME, "", "", 0, 0, 0))
                : Optional.empty();
    }

    /** Why the job does not get the slots that match it. */
    private Optional<ExclusionReason> obstacle(ActiveJob job) {
        return slotTable
                .quotas
                .obstacle(job)
                .or(() -> job.hasRivals()
                        ? Optional.of(new ExclusionReason(ExclusionReason.Cause.OTHER_JOBS, "", "", 0, 0, 0))
                        : Optional.empty());
    }
}
