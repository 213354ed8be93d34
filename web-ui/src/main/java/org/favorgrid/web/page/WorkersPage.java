package org.favorgrid.web.page;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.WorkerRow;

/** The lab's workers, searched, filtered and sorted. */
public record WorkersPage(int enrolled, int online, List<String> pools, TablePage<WorkerRow> hosts) {
    /** The last is no state, but picks those that report a fault. */
    public static final List<String> STATES = List.of(
            "busy",
            "idle",
            "owner",
            "paused",
            "draining",
            "drained",
            "disabled",
            "set-aside",
            "offline",
            "cluster",
            "amiss");

    private static final Map<String, Comparator<WorkerRow>> ORDERS = Map.of(
            // By stem, then the shorter first, so that pc9 comes before pc10.
            "name",
                    Comparator.comparing((WorkerRow host) -> stem(host.name()), String.CASE_INSENSITIVE_ORDER)
                            .thenComparingInt(host -> host.name().length())
                            .thenComparing(WorkerRow::name),
            "state", Comparator.comparing(WorkerRow::state),
            "pool", Comparator.comparing(WorkerRow::pool),
            "slots", Comparator.comparingInt(host -> host.slots().total()),
            "system", Comparator.comparing(WorkerRow::os).thenComparing(WorkerRow::arch),
            "memory", Comparator.comparingLong(WorkerRow::memory),
            "mips", Comparator.comparingLong(WorkerRow::mips),
            "failures", Comparator.comparingInt(WorkerRow::failures),
            "version", Comparator.comparing(WorkerRow::version));

    public static WorkersPage of(LabSnapshot scene, PageQuery query) {
        Predicate<List<String>> search = query.search();
        return new WorkersPage(
                scene.hosts().size(),
                (int) scene.hosts().stream().filter(WorkerRow::online).count(),
                scene.pools().stream().map(LabSnapshot.Pool::name).toList(),
                TablePage.sorted(
                        scene.hosts().stream()
                                .filter(host -> query.admits("state", host.state())
                                        || (host.amiss() && query.admits("state", "amiss")))
                                .filter(host -> query.admits("pool", host.pool()))
                                .filter(host -> search.test(List.of(
                                        host.name(),
                                        host.state(),
                                        host.pool(),
                                        host.os(),
                                        host.arch(),
                                        host.version(),
                                        host.owner()))),
                        ORDERS,
                        query));
    }

    private static String stem(String name) {
        int end = name.length();
        while (end > 0 && Character.isDigit(name.charAt(end - 1))) {
            end--;
        }
        return name.substring(0, end);
    }
}
