package org.favorgrid.cluster.service;

import java.util.List;
import org.favorgrid.base.TextTable;
import org.favorgrid.base.Texts;

/**
 * What {@code favor cluster status} shows.
 *
 * @param trouble whether the reason is a fault, and not just a limit
 * @param waitingTasks how many of the lab's tasks have no slot
 */
public record ClusterStatus(
        String name,
        String lab,
        String strategy,
        String partition,
        boolean trouble,
        String reason,
        long waitingTasks,
        List<PilotStatus> pilots) {
    record PilotStatus(String id, String state, int cpus, long secondsLeft, String reason) {}

    public String text() {
        var table = new TextTable("PILOT", "STATE", "CPUS", "TIME LEFT", "");
        pilots.forEach(pilot -> table.add(
                pilot.id(), pilot.state(), pilot.cpus(), Texts.duration(pilot.secondsLeft() * 1000), pilot.reason()));
        return "Cluster %s of lab %s: %s%s\nWaiting for a slot: %s\n%s%s%s"
                .formatted(
                        name,
                        lab,
                        strategy,
                        partition.isEmpty() ? "" : ", in partition " + partition,
                        Texts.count(waitingTasks, "task"),
                        trouble ? "Trouble: " : "No more pilots now: ",
                        reason,
                        pilots.isEmpty() ? "" : "\n\n" + table);
    }
}
