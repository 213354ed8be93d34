package org.favorgrid.cluster.slurm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The parts of a cluster's configuration that an ordinary user can read.
 *
 * @param cluster what {@code scontrol show config} says
 * @param sharing for each partition, the others that have one of its nodes
 * @param qos the qualities of service, if they decide preemption and were asked for
 */
record SlurmSettings(
        Section cluster, Map<String, Section> partitions, Map<String, Set<String>> sharing, Map<String, Section> qos) {
    private static final List<String> QOS_FIELDS =
            List.of("Name", "Preempt", "PreemptMode", "PreemptExemptTime", "GraceTime");

    /** Settings by their names in slurm.conf or sacctmgr. One that this release of Slurm lacks is empty. */
    record Section(Map<String, String> values) {
        String text(String name) {
            return values.getOrDefault(name, "");
        }

        /** Says whether the value, a list with commas, has one of these items. Slurm ignores their case. */
        boolean has(String name, String... items) {
            return Stream.of(text(name).split(",", -1))
                    .anyMatch(item -> Stream.of(items).anyMatch(item.strip()::equalsIgnoreCase));
        }

        /** Says whether the value contains this text, in any case. */
        boolean mentions(String name, String part) {
            return text(name).toLowerCase(Locale.ROOT).contains(part);
        }

        int number(String name) {
            return text(name).matches("[0-9]{1,9}") ? Integer.parseInt(text(name)) : 0;
        }

        /** Says whether the value is a number of seconds, or a length of time, above zero. */
        boolean isPositive(String name) {
            return number(name) > 0 || SlurmDurations.millis(text(name)).orElse(0) > 0;
        }
    }

    static SlurmSettings read(SlurmCommands slurm, boolean withQos) {
        Section cluster = section(slurm.run(List.of("scontrol", "show", "config")).stream());
        Map<String, Section> partitions = byName(
                "PartitionName",
                slurm.run(List.of("scontrol", "--all", "--oneliner", "show", "partition")).stream()
                        .map(line -> section(Stream.of(line.split(" ", -1)))));
        return new SlurmSettings(
                cluster,
                partitions,
                sharing(slurm),
                withQos && cluster.has("PreemptType", "preempt/qos") ? qos(slurm) : Map.of());
    }

    Section partition(String name) {
        return partitions.getOrDefault(name, new Section(Map.of()));
    }

    boolean preemptsByQos() {
        return cluster.has("PreemptType", "preempt/qos");
    }

    /** Says whether each job gets whole nodes. Slurm 26.05 moved that from OverSubscribe to Exclusive. */
    boolean givesWholeNodes(String name) {
        return partition(name).has("OverSubscribe", "EXCLUSIVE")
                || partition(name).has("Exclusive", "NODE", "TOPO")
                || cluster.has("SelectType", "select/linear");
    }

    /** Says whether a job with this partition and QOS is warned before it is preempted. */
    boolean givesGrace(String name, String qosName) {
        return preemptsByQos()
                ? qos.containsKey(qosName) && qos.get(qosName).isPositive("GraceTime")
                : partition(name).isPositive("GraceTime") && !partition(name).has("PreemptMode", "OFF");
    }

    boolean hidesJobs() {
        return cluster.has("PrivateData", "jobs");
    }

    /** Says whether sinfo tells an idle node from one that is kept for a waiting job, as it does from 21.08. */
    boolean showsPlannedNodes() {
        return cluster.text("SLURM_VERSION").compareTo("21.08") >= 0;
    }

    private static Map<String, Set<String>> sharing(SlurmCommands slurm) {
        Map<String, Set<String>> byNode = new HashMap<>();
        slurm.table(List.of("sinfo", "--all", "--Node"), "NR", row -> Map.entry(row.text('N'), row.text('R')))
                .forEach(row -> byNode.computeIfAbsent(row.getKey(), node -> new HashSet<>())
                        .add(row.getValue()));
        Map<String, Set<String>> sharing = new HashMap<>();
        for (Set<String> together : new HashSet<>(byNode.values())) {
            together.forEach(name -> sharing.computeIfAbsent(name, any -> new HashSet<>())
                    .addAll(together.stream()
                            .filter(other -> !other.equals(name))
                            .toList()));
        }
        return sharing;
    }

    private static Map<String, Section> qos(SlurmCommands slurm) {
        List<Section> all = new ArrayList<>();
        for (String line : slurm.run(List.of(
                "sacctmgr", "--noheader", "--parsable2", "show", "qos", "format=" + String.join(",", QOS_FIELDS)))) {
            List<String> fields = Pattern.compile("\\|").splitAsStream(line).toList();
            Map<String, String> values = new HashMap<>();
            for (int at = 0; at < Math.min(fields.size(), QOS_FIELDS.size()); at++) {
                values.put(QOS_FIELDS.get(at), fields.get(at));
            }
            all.add(new Section(values));
        }
        return byName("Name", all.stream());
    }

    private static Section section(Stream<String> pairs) {
        Map<String, String> values = new HashMap<>();
        pairs.map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> values.putIfAbsent(pair[0].strip(), pair[1].strip()));
        return new Section(values);
    }

    private static Map<String, Section> byName(String key, Stream<Section> sections) {
        Map<String, Section> named = new LinkedHashMap<>();
        sections.filter(each -> !each.text(key).isEmpty()).forEach(each -> named.put(each.text(key), each));
        return named;
    }
}
