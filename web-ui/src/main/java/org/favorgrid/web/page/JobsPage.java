package org.favorgrid.web.page;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.favorgrid.web.snapshot.JobRow;
import org.favorgrid.web.snapshot.LabSnapshot;

/**
 * The page that lists every job that the peer knows. Its counts of own and guest jobs leave out those that have ended.
 */
public record JobsPage(int known, long own, long guests, long tasksWaiting, PaginatedRows<JobRow> jobs) {
    public static final List<String> STATES =
            List.of("running", "waiting", "held", "succeeded", "failed", "cancelled", "interrupted", "incomplete");

    static final Map<String, Comparator<JobRow>> ORDERS = Map.of(
            "name",
            NaturalOrder.by(JobRow::name),
            "user",
            NaturalOrder.by(job -> job.own() ? job.user() : "~" + job.lab()),
            "started",
            Comparator.comparingLong(job -> -job.millisAgo()),
            "state",
            Comparator.comparing(JobRow::state),
            "progress",
            Comparator.comparingDouble(
                    job -> job.tasks().done() / Math.max(1.0, job.tasks().total())),
            "slots",
            Comparator.comparingInt(job -> job.slotsHere() + job.slotsBorrowed()),
            "left",
            Comparator.comparingLong(job -> Objects.requireNonNullElse(job.millisLeft(), Long.MAX_VALUE)));

    public static JobsPage of(LabSnapshot snapshot, PageQuery query) {
        List<JobRow> jobs = snapshot.jobs();
        Predicate<List<String>> search = query.search();
        return new JobsPage(
                jobs.size(),
                jobs.stream().filter(job -> job.isActive() && job.own()).count(),
                jobs.stream().filter(job -> job.isActive() && !job.own()).count(),
                snapshot.tasksWaiting(),
                PaginatedRows.sorted(
                        jobs.stream()
                                .filter(job -> query.admits("state", job.state())
                                        && query.admits("user", job.own() ? job.user() : "")
                                        && search.test(List.of(job.id(), job.name(), job.user(), job.lab()))),
                        ORDERS,
                        query));
    }
}
