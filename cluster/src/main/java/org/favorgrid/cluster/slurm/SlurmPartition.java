package org.favorgrid.cluster.slurm;

import java.util.List;
import java.util.regex.Pattern;
import org.favorgrid.base.Require;
import org.favorgrid.cluster.core.BatchQueueException;
import org.favorgrid.cluster.core.IdleWindow;

/**
 * What sinfo says of a partition that can start jobs now.
 *
 * @param nodes those in service, of which there is at least one
 */
record SlurmPartition(long maxMillis, int maxNodes, List<Node> nodes) {
    /** A mark after the state may say that a node is asleep or planned for a job. Other marks put it out of use. */
    private static final Pattern IN_SERVICE = Pattern.compile("(idle|mixed|allocated|completing|planned)[-~#+]?");

    /**
     * One node of the partition.
     *
     * @param threads of one core
     */
    record Node(String state, int cpus, int threads, int idleCpus) {
        /** Says whether no job runs on it, and none is planned to. */
        boolean isUnclaimed() {
            return state.matches("idle[~#]?");
        }
    }

    private record Row(String state, long maxMillis, int maxNodes, Node node) {
        static Row read(SlurmOutputRow row) {
            Require.that(row.number('c') <= Character.MAX_VALUE, "Slurm counts a node's CPUs in 16 bits");
            String maxNodes = row.text('s').replaceFirst(".*-", "");
            return new Row(
                    row.text('a'),
                    row.span('l').orElse(IdleWindow.FOREVER),
                    maxNodes.equals("infinite") ? Integer.MAX_VALUE : Integer.parseInt(maxNodes),
                    new Node(
                            row.text('T'),
                            Math.max(1, row.number('c')),
                            Math.max(1, row.number('Z')),
                            Integer.parseInt(row.text('C').split("/", -1)[1])));
        }
    }

    static SlurmPartition read(SlurmCommands slurm, String name) {
        List<Row> rows = slurm.table(List.of("sinfo", "--Node", "--partition=" + name), "alsTcZCN", Row::read).stream()
                .filter(row -> IN_SERVICE.matcher(row.node.state).matches())
                .toList();
        if (rows.isEmpty() || !rows.get(0).state.equals("up")) {
            throw new BatchQueueException("Slurm's partition " + name
                    + (rows.isEmpty() ? " has no node in service" : " is in the state " + rows.get(0).state));
        }
        return new SlurmPartition(
                rows.get(0).maxMillis,
                rows.get(0).maxNodes,
                rows.stream().map(Row::node).toList());
    }

    int cpus() {
        return nodes.stream().mapToInt(Node::cpus).sum();
    }

    /** Returns the CPUs of its largest node. */
    int nodeCpus() {
        return nodes.stream().mapToInt(Node::cpus).max().orElseThrow();
    }

    /** Returns the fewest CPUs that a job can be given. */
    int unitCpus(boolean wholeNodes) {
        return nodes.stream()
                .mapToInt(wholeNodes ? Node::cpus : Node::threads)
                .min()
                .orElseThrow();
    }

    int idleCpus() {
        return nodes.stream().mapToInt(Node::idleCpus).sum();
    }

    int unclaimedCpus() {
        return nodes.stream().filter(Node::isUnclaimed).mapToInt(Node::idleCpus).sum();
    }

    /**
     * Returns the idle CPUs that requests for one node each are sure to get: those of the largest nodes if any is wholly idle, and
     * otherwise the most on any one node.
     */
    int idleCpusByNode() {
        int most = nodes.stream().mapToInt(Node::idleCpus).max().orElseThrow();
        return most < nodeCpus()
                ? most
                : nodes.stream()
                        .mapToInt(Node::idleCpus)
                        .filter(idle -> idle == most)
                        .sum();
    }
}
