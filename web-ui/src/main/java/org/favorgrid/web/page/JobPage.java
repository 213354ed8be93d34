package org.favorgrid.web.page;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.view.JobControls;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.protocol.TaskFailure;
import org.favorgrid.web.snapshot.JobList;
import org.favorgrid.web.snapshot.JobRow;
import org.jspecify.annotations.Nullable;

/**
 * The page of one job, with why its tasks failed and a timeline of its latest attempts by worker. Times are
 * milliseconds since its run began.
 *
 * @param controls its hold and its priority; null unless it is in the queue and may be seen in full
 * @param failures null for someone who may not see the job in full
 * @param stages the rows of a stream's table
 */
public record JobPage(
        JobRow job,
        Access access,
        @Nullable JobControls controls,
        @Nullable List<TaskFailure> failures,
        long from,
        long until,
        List<Worker> timeline,
        @JsonIgnore List<StreamStats.Row> stages) {
    private static final Map<String, Comparator<StreamStats.Row>> STAGE_ORDERS = Map.of(
            "stage", NaturalOrder.by(StreamStats.Row::name),
            "backlog", Comparator.comparingLong(StreamStats.Row::backlog),
            "running", Comparator.comparingInt(StreamStats.Row::running),
            "done", Comparator.comparingLong(StreamStats.Row::done),
            "aside", Comparator.comparingLong(StreamStats.Row::setAside),
            "p50", Comparator.comparingLong(stage -> stage.latency().p50()),
            "p95", Comparator.comparingLong(stage -> stage.latency().p95()),
            "p99", Comparator.comparingLong(stage -> stage.latency().p99()),
            "misses", Comparator.comparingLong(StreamStats.Row::misses),
            "more", Comparator.comparingInt(StreamStats.Row::moreSlots));

    /**
     * How the viewer stands to the job.
     *
     * @param owner tells the job from others with the same id
     * @param steers they may cancel or steer it
     * @param wrongLink they showed a link's secret that does not open it
     * @param othersWithId how many other jobs have the same id
     */
    public record Access(String owner, boolean steers, boolean wrongLink, int othersWithId) {}

    /** Each of its slots has a list of attempts. */
    public record Worker(String name, String lab, List<List<JobList.Attempt>> slots) {}

    public static JobPage of(
            JobList.Details details, Access access, Optional<JobControls> controls, String home, PageQuery query) {
        List<JobList.Attempt> attempts = details.attempts();
        Map<List<String>, Map<Integer, List<JobList.Attempt>>> byWorker = attempts.stream()
                .collect(Collectors.groupingBy(
                        attempt -> List.of(attempt.worker(), attempt.lab()),
                        Collectors.groupingBy(JobList.Attempt::slot, TreeMap::new, Collectors.toList())));
        long from = attempts.stream().mapToLong(JobList.Attempt::from).min().orElse(0);
        return new JobPage(
                details.job(),
                access,
                details.failures() == null ? null : controls.orElse(null),
                details.failures(),
                from,
                Math.max(
                        from + 1,
                        attempts.stream()
                                .mapToLong(JobList.Attempt::until)
                                .max()
                                .orElse(0)),
                byWorker.entrySet().stream()
                        .map(each -> new Worker(
                                each.getKey().get(0),
                                each.getKey().get(1),
                                List.copyOf(each.getValue().values())))
                        .sorted(Comparator.comparing(
                                        (Worker worker) -> !worker.lab().equals(home))
                                .thenComparing(Worker::lab)
                                .thenComparing(NaturalOrder.by(Worker::name)))
                        .toList(),
                Optional.ofNullable(details.job().stream())
                        .map(stream -> stages(stream, query))
                        .orElse(List.of()));
    }

    /** Such as "Tasks 3, 7–9 and 12 more", or "2 items". */
    public static String tasksOf(TaskFailure failure) {
        List<Integer> tasks = failure.tasks();
        if (tasks.isEmpty()) {
            return Texts.count(failure.count(), "item");
        }
        List<String> runs = new ArrayList<>();
        int first = 0;
        for (int at = 0; at < tasks.size(); at++) {
            if (at + 1 == tasks.size() || tasks.get(at + 1) != tasks.get(at) + 1) {
                runs.add(tasks.get(first) + (at == first ? "" : "–" + tasks.get(at)));
                first = at + 1;
            }
        }
        int more = failure.count() - tasks.size();
        return (failure.count() == 1 ? "Task " : "Tasks ")
                + String.join(", ", runs)
                + (more > 0 ? " and " + NumberFormats.whole(more) + " more" : "");
    }

    /** How many failed tasks are in none of the groups. */
    public long unexplained() {
        return failures == null
                ? 0
                : job.tasks().failed()
                        - failures.stream().mapToLong(TaskFailure::count).sum();
    }

    /** The row for all stages together stays last. */
    private static List<StreamStats.Row> stages(StreamStats stream, PageQuery query) {
        return new StreamStats(0, 0, stream.whole(), query.sort(stream.stages().stream(), STAGE_ORDERS)).rows();
    }
}
