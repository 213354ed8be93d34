package org.favorgrid.cluster.slurm;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cluster.core.IdleWindow;
import org.favorgrid.cluster.core.PilotStrategy;

/**
 * What sinfo says of a partition.
 *
 * @param state "up" if it starts jobs
 * @param usual jobs that name no partition go here
 * @param cpus of its nodes that are in service
 */
record SlurmPartition(
        String name,
        String state,
        boolean usual,
        boolean preemptible,
        long maxMillis,
        int maxNodes,
        int unitCpus,
        int nodeCpus,
        int cpus,
        int idleCpus) {
    /** A mark after the state may say that a node is asleep or planned for a job. Other marks put it out of use. */
    private static final Pattern IN_SERVICE = Pattern.compile("(idle|mixed|allocated|completing|planned)[-~#+]?");

    /** sinfo gives a line for each kind and state of node. */
    static Collection<SlurmPartition> all(SlurmCommands slurm) {
        Map<String, SlurmPartition> all = new LinkedHashMap<>();
        slurm.table(List.of("sinfo", "--all", "--exact"), "PalshMTcZC", SlurmPartition::read)
                .forEach(part -> all.merge(part.name, part, SlurmPartition::plus));
        return all.values();
    }

    /** The one named, or else the only preemptible one for the transparent strategy and the usual one for others. */
    static SlurmPartition choose(Collection<SlurmPartition> all, String name, PilotStrategy strategy) {
        boolean yields = strategy == PilotStrategy.TRANSPARENT;
        List<SlurmPartition> suitable =
                all.stream().filter(each -> !yields || each.preemptible).toList();
        List<SlurmPartition> chosen = suitable.stream()
                .filter(each -> name.isEmpty() ? yields || each.usual : each.name.equals(name))
                .toList();
        if (chosen.size() == 1) {
            return chosen.get(0);
        }
        String problem = name.isEmpty()
                ? "pilots need a partition" + (yields ? " whose jobs can be preempted" : "")
                : all.stream().anyMatch(each -> each.name.equals(name))
                        ? "jobs in partition " + name + " cannot be preempted, so pilots there could delay other users"
                        : "Slurm has no partition called " + name;
        throw new FavorException(problem + ". "
                + (suitable.isEmpty()
                        ? "There is none to choose; --strategy adaptive queues like any other user."
                        : "Choose with --partition: "
                                + Texts.brief(
                                        suitable.stream()
                                                .map(SlurmPartition::name)
                                                .collect(Collectors.joining(", ")),
                                        300)
                                + "."));
    }

    private static SlurmPartition read(SlurmOutputRow row) {
        String[] cpus = row.text('C').split("/", -1);
        boolean inService = IN_SERVICE.matcher(row.text('T')).matches();
        int idle = inService ? Integer.parseInt(cpus[1]) : 0;
        String maxNodes = row.text('s').replaceFirst(".*-", "");
        int nodeCpus = Math.max(1, row.number('c'));
        return new SlurmPartition(
                row.text('P').replace("*", ""),
                row.text('a'),
                row.text('P').endsWith("*"),
                Pattern.compile("CANCEL|REQUEUE|SUSPEND").matcher(row.text('M')).find(),
                row.span('l').orElse(IdleWindow.FOREVER),
                maxNodes.equals("infinite") ? Integer.MAX_VALUE : Integer.parseInt(maxNodes),
                row.text('h').equals("EXCLUSIVE") ? nodeCpus : Math.max(1, row.number('Z')),
                nodeCpus,
                inService ? Integer.parseInt(cpus[0]) + idle : 0,
                idle);
    }

    private SlurmPartition plus(SlurmPartition more) {
        return new SlurmPartition(
                name,
                state,
                usual,
                preemptible,
                maxMillis,
                maxNodes,
                Math.min(unitCpus, more.unitCpus),
                Math.max(nodeCpus, more.nodeCpus),
                cpus + more.cpus,
                idleCpus + more.idleCpus);
    }
}
