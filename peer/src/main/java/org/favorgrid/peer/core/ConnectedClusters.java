package org.favorgrid.peer.core;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Message;
import org.jspecify.annotations.Nullable;

/**
 * The clusters whose {@code favor cluster} commands are connected. It tells each which tasks are waiting, and which of
 * its pilots are busy.
 */
final class ConnectedClusters {
    /** A cluster's nodes may differ, so a job that one pilot did not suit gets another try after this long. */
    private static final long SAMPLE_MILLIS = 600_000;

    private static final class Cluster {
        final LinkEndpoint link;
        String note = "";
        /** Its latest pilot's worker, connected or not, which shows what the next would be like. */
        @Nullable
        ConnectedWorker sample;

        long sampledAt;

        Cluster(LinkEndpoint link) {
            this.link = link;
        }
    }

    private final LabId self;
    private final SlotTable slotTable;
    private final JobMatchmaker matchmaker;
    private final Map<String, Cluster> byName = new TreeMap<>();

    ConnectedClusters(LabId self, SlotTable slotTable, JobMatchmaker matchmaker) {
        this.self = self;
        this.slotTable = slotTable;
        this.matchmaker = matchmaker;
    }

    void joined(ConnectedWorker worker, long now) {
        worker.id.cluster().map(byName::get).ifPresent(cluster -> {
            cluster.sample = worker;
            cluster.sampledAt = now;
        });
    }

    void closed(LinkEndpoint link) {
        byName.values().removeIf(cluster -> cluster.link.equals(link));
        matchmaker.supply.setHasCluster(!byName.isEmpty());
    }

    Stream<LabStatus.Worker> status() {
        return byName.entrySet().stream()
                .map(each -> new LabStatus.Worker(each.getKey(), "cluster", each.getValue().note, "", 0, 0, List.of()));
    }

    Message.Wants answer(LinkEndpoint link, String note, long now) {
        String name = link.who().name();
        Cluster cluster = byName.compute(
                name, (key, known) -> known != null && known.link.equals(link) ? known : new Cluster(link));
        cluster.note = note;
        matchmaker.supply.setHasCluster(true);
        if (now - cluster.sampledAt > SAMPLE_MILLIS) {
            cluster.sample = null;
        }
        return new Message.Wants(
                matchmaker.jobs().stream()
                        .filter(job -> job.own && job.unmet() > 0)
                        .map(job -> new Message.Wants.Job(
                                job.unmet(),
                                job.shape().cpus(),
                                job.taskMillis(),
                                job.time.results.outlastedMillis(),
                                unfit(job, cluster)))
                        .toList(),
                slotTable.workers().stream()
                        .filter(worker -> worker.id.cluster().equals(Optional.of(name)))
                        .map(worker -> new Message.Wants.Pilot(
                                worker.name(), worker.slots.stream().anyMatch(slot -> !slot.isIdle())))
                        .toList());
    }

    private String unfit(ActiveJob job, Cluster cluster) {
        LabRules.Duty duty =
                slotTable.quotas.rules().placement(cluster.link.who().name()).duty();
        if (duty != LabRules.Duty.ENABLED) {
            return "the lab's operator has " + Texts.word(duty) + " this cluster";
        }
        if (job.demand().avoid().labs().contains(self)) {
            return "they wait for another lab";
        }
        if (slotTable
                .quotas
                .impossible(job)
                .or(() -> slotTable.quotas.obstacle(job))
                .isPresent()) {
            return "they wait for a counted resource, or their user is at a limit";
        }
        if (!job.matcher.needs.shell().runsOnLinux()) {
            return "they are for Windows";
        }
        if (job.shape().gpus() > 0) {
            return "they need a GPU";
        }
        ConnectedWorker sample = cluster.sample;
        if (sample != null && job.taskMillis() > sample.maxTaskMillis(job)) {
            return "they take longer than the operator allows in the pilots' pool";
        }
        if (sample == null
                || job.held().stream().anyMatch(slot -> slot.worker.member().equals(sample.member()))) {
            return "";
        }
        return job.matcher.exclusion(sample).map(ConnectedClusters::describe).orElse("");
    }

    /** A lack of cores is no reason, since the next pilot is shaped to the job. */
    private static String describe(ExclusionReason exclusion) {
        return switch (exclusion.cause()) {
            case MEMORY ->
                "the last pilot had only " + Texts.memory(exclusion.largest())
                        + " of memory; pass sbatch --mem-per-cpu";
            case DISK -> "the last pilot had only " + Texts.bytes(exclusion.largest()) + " of disk; see --work-dir";
            case ATTRIBUTE -> "pilots have no attribute `" + exclusion.subject() + "`";
            case REQUIREMENT -> "the last pilot did not meet `" + exclusion.subject() + "`";
            default -> "";
        };
    }
}
