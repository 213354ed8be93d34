package org.favorgrid.web.page;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.view.SlotUse;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.WorkerRow;

/** Each pool's state, and the processors that are connected by owner, architecture and system. */
public record PoolsPage(
        Group all,
        List<Pool> pools,
        List<Group> byOwner,
        List<Group> byArchitecture,
        List<Group> bySystem,
        List<LabStatus.Resource> resources) {
    private static final int MAX_GROUPS = 12;

    /** Some hosts together. Speeds count each slot of those that have been rated, and memory is in bytes. */
    public record Group(String name, int hosts, SlotUse slots, long memory, double mips, double kflops) {
        static Group of(String name, List<WorkerRow> hosts) {
            return new Group(
                    name,
                    hosts.size(),
                    hosts.stream().map(WorkerRow::slots).reduce(SlotUse.NONE, SlotUse::plus),
                    hosts.stream().mapToLong(WorkerRow::memory).sum(),
                    hosts.stream()
                            .mapToDouble(
                                    host -> (double) host.mips() * host.slots().total())
                            .sum(),
                    hosts.stream()
                            .mapToDouble(host ->
                                    (double) host.kflops() * host.slots().total())
                            .sum());
        }
    }

    public record Pool(Group total, String rule, boolean lends, Map<String, Long> hostsByState) {}

    public static PoolsPage of(LabSnapshot scene) {
        List<WorkerRow> online =
                scene.hosts().stream().filter(WorkerRow::online).toList();
        Map<String, List<WorkerRow>> byPool = online.stream().collect(Collectors.groupingBy(WorkerRow::pool));
        List<Pool> pools = new ArrayList<>();
        for (LabSnapshot.Pool pool : scene.pools()) {
            List<WorkerRow> hosts = byPool.getOrDefault(pool.name(), List.of());
            if (!hosts.isEmpty() || !pool.name().equals(LabRules.HOMELESS)) {
                pools.add(new Pool(
                        Group.of(pool.name(), hosts),
                        pool.rule(),
                        pool.lends(),
                        hosts.stream()
                                .collect(
                                        Collectors.groupingBy(WorkerRow::state, TreeMap::new, Collectors.counting()))));
            }
        }
        return new PoolsPage(
                Group.of(scene.lab(), online),
                pools,
                by(online, WorkerRow::owner),
                by(online, WorkerRow::arch),
                by(online, WorkerRow::os),
                scene.resources());
    }

    /** Largest first, with the smallest joined into one if there are many. */
    private static List<Group> by(List<WorkerRow> hosts, Function<WorkerRow, String> attribute) {
        List<Map.Entry<String, List<WorkerRow>>> sorted = hosts.stream()
                .collect(Collectors.groupingBy(attribute, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .sorted(Comparator.comparingInt(group -> -group.getValue().stream()
                        .mapToInt(host -> host.slots().total())
                        .sum()))
                .toList();
        List<Group> groups = new ArrayList<>();
        int named = sorted.size() <= MAX_GROUPS ? sorted.size() : MAX_GROUPS - 1;
        sorted.subList(0, named)
                .forEach(group -> groups.add(
                        Group.of(group.getKey().isEmpty() ? "Not stated" : group.getKey(), group.getValue())));
        if (named < sorted.size()) {
            groups.add(Group.of(
                    Texts.count(sorted.size() - named, "other"),
                    sorted.stream()
                            .skip(named)
                            .flatMap(group -> group.getValue().stream())
                            .toList()));
        }
        return groups;
    }
}
