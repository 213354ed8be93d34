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
import org.favorgrid.peer.view.SlotCounts;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.WorkerRow;

/** The page that shows each pool's state, and the connected processors by owner, architecture and system. */
public record PoolsPage(
        Group all,
        List<Pool> pools,
        List<Group> byOwner,
        List<Group> byArchitecture,
        List<Group> bySystem,
        List<LabStatus.Resource> resources) {
    private static final int MAX_GROUPS = 12;
    private static final Map<String, Comparator<Pool>> POOL_ORDERS = Map.of(
            "name", NaturalOrder.by(pool -> pool.total().name()),
            "slots", Comparator.comparingInt(pool -> pool.total().slots().busy()),
            "hosts", Comparator.comparingInt(pool -> pool.total().hosts()),
            "memory", Comparator.comparingLong(pool -> pool.total().memory()),
            "mips", Comparator.comparingDouble(pool -> pool.total().mips()));
    private static final Map<String, Comparator<Group>> GROUP_ORDERS = Map.of(
            "group", NaturalOrder.by(Group::name),
            "group-slots", Comparator.comparingInt(group -> group.slots().total()),
            "group-mips", Comparator.comparingDouble(Group::mips));
    private static final Map<String, Comparator<LabStatus.Resource>> RESOURCE_ORDERS = Map.of(
            "resource", NaturalOrder.by(LabStatus.Resource::name),
            "resource-used", Comparator.comparingLong(LabStatus.Resource::used));

    /** Some workers together. Speeds count each slot of those that have been rated, and memory is in bytes. */
    public record Group(String name, int hosts, SlotCounts slots, long memory, double mips, double kflops) {
        static Group of(String name, List<WorkerRow> workers) {
            return new Group(
                    name,
                    workers.size(),
                    workers.stream().map(WorkerRow::slots).reduce(SlotCounts.NONE, SlotCounts::plus),
                    workers.stream().mapToLong(WorkerRow::memory).sum(),
                    workers.stream()
                            .mapToDouble(worker ->
                                    (double) worker.mips() * worker.slots().total())
                            .sum(),
                    workers.stream()
                            .mapToDouble(worker ->
                                    (double) worker.kflops() * worker.slots().total())
                            .sum());
        }
    }

    public record Pool(Group total, String rule, boolean lends, Map<String, Long> hostsByState) {}

    public static PoolsPage of(LabSnapshot snapshot, PageQuery query) {
        List<WorkerRow> online =
                snapshot.workers().stream().filter(WorkerRow::online).toList();
        Map<String, List<WorkerRow>> byPool = online.stream().collect(Collectors.groupingBy(WorkerRow::pool));
        List<Pool> pools = new ArrayList<>();
        for (LabSnapshot.Pool pool : snapshot.pools()) {
            List<WorkerRow> workers = byPool.getOrDefault(pool.name(), List.of());
            if (!workers.isEmpty() || !pool.name().equals(LabRules.HOMELESS)) {
                pools.add(new Pool(
                        Group.of(pool.name(), workers),
                        pool.rule(),
                        pool.lends(),
                        workers.stream()
                                .collect(
                                        Collectors.groupingBy(WorkerRow::state, TreeMap::new, Collectors.counting()))));
            }
        }
        return new PoolsPage(
                Group.of(snapshot.lab(), online),
                query.sort(pools.stream(), POOL_ORDERS),
                query.sort(by(online, WorkerRow::owner).stream(), GROUP_ORDERS),
                query.sort(by(online, WorkerRow::arch).stream(), GROUP_ORDERS),
                query.sort(by(online, WorkerRow::os).stream(), GROUP_ORDERS),
                query.sort(snapshot.resources().stream(), RESOURCE_ORDERS));
    }

    /** Largest first, with the smallest joined into one if there are many. */
    private static List<Group> by(List<WorkerRow> workers, Function<WorkerRow, String> attribute) {
        List<Map.Entry<String, List<WorkerRow>>> sorted = workers.stream()
                .collect(Collectors.groupingBy(attribute, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .sorted(Comparator.comparingInt(group -> -group.getValue().stream()
                        .mapToInt(worker -> worker.slots().total())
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
