package org.favorgrid.cluster.slurm;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cluster.core.PilotStrategy;
import org.favorgrid.cluster.slurm.SlurmSettings.Section;

/**
 * Chooses the partition for pilots. The transparent strategy gets only one where the jobs of all who share its nodes would preempt
 * them, by the rules of Slurm's two plugins for preemption.
 *
 * @param qos the pilots' quality of service, or nothing if their options name none
 */
record PartitionChoice(SlurmSettings settings, String qos) {
    /** Returns the one named, or else the only fit one for the transparent strategy and Slurm's default for the others. */
    String choose(String named, PilotStrategy strategy) {
        boolean yields = strategy == PilotStrategy.TRANSPARENT;
        Set<String> all = settings.partitions().keySet();
        List<String> fit =
                all.stream().filter(each -> !yields || delay(each).isEmpty()).toList();
        List<String> chosen = fit.stream()
                .filter(each -> named.isEmpty() ? yields || isDefault(each) : each.equals(named))
                .toList();
        if (chosen.size() == 1) {
            return chosen.get(0);
        }
        String choices = fit.isEmpty() ? "" : " Choose with --partition: " + list(fit) + ".";
        if (!named.isEmpty() && !all.contains(named)) {
            throw new FavorException("Slurm has no partition called " + named + "." + choices);
        }
        if (named.isEmpty() && (!fit.isEmpty() || all.isEmpty())) {
            throw new FavorException("pilots need a partition." + choices);
        }
        String meant = named.isEmpty() ? likeliest(all) : named;
        throw new FavorException("pilots in partition %s could delay other users' jobs: %s.%s"
                .formatted(
                        meant,
                        delay(meant).orElseThrow(),
                        fit.isEmpty() ? " Or pass --strategy adaptive, which queues like any other user." : choices));
    }

    /** Returns why pilots in a partition could keep others waiting, with the setting that would end that. */
    private Optional<String> delay(String name) {
        Section cluster = settings.cluster();
        if (!cluster.has("PreemptType", "preempt/partition_prio", "preempt/qos")) {
            return Optional.of(
                    "Slurm preempts no job. slurm.conf needs PreemptType=preempt/partition_prio, or preempt/qos");
        }
        if (cluster.has("PreemptMode", "OFF")) {
            return Optional.of("slurm.conf turns all preemption off. It needs PreemptMode=CANCEL or REQUEUE");
        }
        if (cluster.has("PrivateData", "partitions", "nodes")) {
            return Optional.of("Slurm hides who else uses the nodes. PrivateData must not include partitions or nodes");
        }
        if (cluster.mentions("PreemptParameters", "min_exempt_priority")) {
            return Optional.of(
                    "a job of high priority is never preempted. PreemptParameters must not have min_exempt_priority");
        }
        return settings.preemptsByQos() ? delayByQos(name) : delayByTier(name);
    }

    private Optional<String> delayByTier(String name) {
        Section ours = settings.partition(name);
        int tier = ours.number("PriorityTier");
        List<String> waiting = sharing(name)
                .filter(other -> settings.partition(other).number("PriorityTier") <= tier)
                .toList();
        return stays("the partition", ours, settings.cluster())
                .or(() -> when(
                        !waiting.isEmpty(),
                        "its nodes are also in %s, whose jobs would not preempt them. Each needs a PriorityTier above %d"
                                .formatted(list(waiting), tier)))
                .or(() -> when(
                        sharing(name).findAny().isEmpty(),
                        "nothing preempts it. Its nodes need another partition, with a PriorityTier above " + tier))
                .or(
                        () -> when(
                                isDefault(name),
                                "ordinary jobs go there too, and do not preempt each other. Pilots need a partition with Default=NO"));
    }

    private Optional<String> delayByQos(String name) {
        Section ours = settings.qos().get(qos);
        if (ours == null) {
            return Optional.of((qos.isEmpty() ? "preemption goes by QOS here" : "Slurm has no QOS called " + qos)
                    + ". End the command with `-- --qos=NAME`, for one that all others preempt");
        }
        List<Section> others = settings.qos().values().stream()
                .filter(other -> !other.equals(ours))
                .filter(other -> Stream.concat(Stream.of(name), sharing(name))
                        .anyMatch(partition -> admits(partition, other.text("Name"))))
                .toList();
        List<String> waiting = others.stream()
                .filter(other -> !other.has("Preempt", qos))
                .map(other -> other.text("Name"))
                .toList();
        return stays(
                        "QOS " + qos,
                        ours.has("PreemptMode", "cluster", "") ? settings.cluster() : ours,
                        ours.text("PreemptExemptTime").isEmpty() ? settings.cluster() : ours)
                .or(() -> when(
                        !waiting.isEmpty(),
                        "jobs of QOS %s would not preempt them. Each needs `sacctmgr modify qos NAME set Preempt+=%s`"
                                .formatted(list(waiting), qos)))
                .or(() -> when(others.isEmpty(), "nothing preempts them. Other users need a QOS with Preempt=" + qos));
    }

    /** Returns why a pilot would keep its place even when a job that may preempt it comes. */
    private Optional<String> stays(String owner, Section mode, Section exemption) {
        if (!mode.has("PreemptMode", "CANCEL", "REQUEUE", "SUSPEND")) {
            return Optional.of("its jobs cannot be preempted. Give " + owner + " PreemptMode=CANCEL or REQUEUE");
        }
        if (mode.has("PreemptMode", "SUSPEND") && settings.cluster().mentions("SelectTypeParameters", "memory")) {
            return Optional.of("a suspended pilot keeps its memory. Give " + owner + " PreemptMode=CANCEL or REQUEUE");
        }
        return when(
                exemption.isPositive("PreemptExemptTime"),
                "no job is preempted in its first %s. Pilots need PreemptExemptTime=0"
                        .formatted(exemption.text("PreemptExemptTime")));
    }

    /** Says whether jobs may have this QOS there. One that holds a partition's limits counts only where it is named. */
    private boolean admits(String name, String other) {
        Section partition = settings.partition(name);
        return partition.has("AllowQos", other)
                || (partition.has("AllowQos", "ALL", "")
                        && !partition.has("DenyQos", other)
                        && (other.equals("normal")
                                || settings.partitions().values().stream().noneMatch(each -> each.has("QoS", other))));
    }

    /** Returns the partition that comes nearest to one for pilots. */
    private String likeliest(Set<String> all) {
        return all.stream()
                .min(Comparator.comparing(
                                (String name) -> settings.partition(name).has("PreemptMode", "OFF"))
                        .thenComparing(this::isDefault)
                        .thenComparing(name -> settings.partition(name).number("PriorityTier")))
                .orElseThrow();
    }

    private Stream<String> sharing(String name) {
        return settings.sharing().getOrDefault(name, Set.of()).stream().sorted();
    }

    private boolean isDefault(String name) {
        return settings.partition(name).has("Default", "YES");
    }

    private static Optional<String> when(boolean holds, String reason) {
        return holds ? Optional.of(reason) : Optional.empty();
    }

    private static String list(Collection<String> names) {
        return Texts.brief(String.join(", ", names), 300);
    }
}
