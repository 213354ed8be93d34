package org.favorgrid.web.page;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.WorkerRow;

/** The page that lists the lab's workers, searched, filtered and sorted as the query asks. */
public record WorkersPage(int enrolled, int online, List<String> pools, PaginatedRows<WorkerRow> hosts) {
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
            "name", NaturalOrder.by(WorkerRow::name),
            "state", Comparator.comparing(WorkerRow::state),
            "pool", NaturalOrder.by(WorkerRow::pool),
            "slots", Comparator.comparingInt(worker -> worker.slots().total()),
            "system", Comparator.comparing(WorkerRow::os).thenComparing(WorkerRow::arch),
            "memory", Comparator.comparingLong(WorkerRow::memory),
            "mips", Comparator.comparingLong(WorkerRow::mips),
            "failures", Comparator.comparingInt(WorkerRow::failures),
            "version", NaturalOrder.by(WorkerRow::version));

    public static WorkersPage of(LabSnapshot snapshot, PageQuery query) {
        Predicate<List<String>> search = query.search();
        return new WorkersPage(
                snapshot.workers().size(),
                (int) snapshot.workers().stream().filter(WorkerRow::online).count(),
                snapshot.pools().stream().map(LabSnapshot.Pool::name).toList(),
                PaginatedRows.sorted(
                        snapshot.workers().stream()
                                .filter(worker -> query.admits("state", worker.state())
                                        || (worker.amiss() && query.admits("state", "amiss")))
                                .filter(worker -> query.admits("pool", worker.pool()))
                                .filter(worker -> search.test(List.of(
                                        worker.name(),
                                        "Host " + worker.id(),
                                        worker.state(),
                                        worker.pool(),
                                        worker.os(),
                                        worker.arch(),
                                        worker.version(),
                                        worker.owner()))),
                        ORDERS,
                        query));
    }
}
