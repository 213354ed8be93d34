package org.favorgrid.web.page;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.favorgrid.web.snapshot.JobRow;
import org.favorgrid.web.snapshot.LabSnapshot;

/**
 * The page of one job, with a timeline of its latest attempts by worker. Times are milliseconds since its run began.
 */
public record JobPage(JobRow job, long from, long until, List<Worker> timeline) {
    /** Each of its slots has a list of attempts. */
    public record Worker(String name, String lab, List<List<LabSnapshot.Attempt>> slots) {}

    public static Optional<JobPage> of(LabSnapshot snapshot, String id) {
        return snapshot.job(id).map(job -> {
            List<LabSnapshot.Attempt> attempts = snapshot.attempts(job);
            Map<List<String>, Map<Integer, List<LabSnapshot.Attempt>>> byWorker = attempts.stream()
                    .collect(Collectors.groupingBy(
                            attempt -> List.of(attempt.worker(), attempt.lab()),
                            Collectors.groupingBy(LabSnapshot.Attempt::slot, TreeMap::new, Collectors.toList())));
            long from =
                    attempts.stream().mapToLong(LabSnapshot.Attempt::from).min().orElse(0);
            return new JobPage(
                    job,
                    from,
                    Math.max(
                            from + 1,
                            attempts.stream()
                                    .mapToLong(LabSnapshot.Attempt::until)
                                    .max()
                                    .orElse(0)),
                    byWorker.entrySet().stream()
                            .map(each -> new Worker(
                                    each.getKey().get(0),
                                    each.getKey().get(1),
                                    List.copyOf(each.getValue().values())))
                            .sorted(Comparator.comparing(
                                            (Worker worker) -> !worker.lab().equals(snapshot.lab()))
                                    .thenComparing(Worker::lab)
                                    .thenComparing(Worker::name))
                            .toList());
        });
    }
}
