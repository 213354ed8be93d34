package org.favorgrid.web.page;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.WorkerRow;

/**
 * The page of one worker.
 *
 * @param attributes what the worker states of its machine
 * @param probes what its probes found, and what its owner added
 * @param pools the pools that it can be moved to
 */
public record WorkerPage(
        WorkerRow host,
        Map<String, String> attributes,
        Map<String, String> probes,
        List<Rating> ratings,
        List<LabSnapshot.Failure> failures,
        List<String> pools) {
    private static final Pattern OF_THE_MACHINE = Pattern.compile(
            "os|arch|glibc|cores|cpus|gpus|memory|disk|dedicated|sandbox|version|owner|opsys(andver|majorver)?|machine|loadavg|keyboardidle",
            Pattern.CASE_INSENSITIVE);

    /** Its speed beside the lab's other rated workers with the same architecture and cores. Without any, the rest is its own. */
    public record Rating(String name, long own, int alike, long least, long median, long most) {}

    public static Optional<WorkerPage> of(LabSnapshot snapshot, String id) {
        return snapshot.workers().stream()
                .filter(worker -> Integer.toString(worker.id()).equals(id))
                .findFirst()
                .map(worker -> {
                    Map<String, String> attributes = new LinkedHashMap<>();
                    Map<String, String> probes = new LinkedHashMap<>();
                    snapshot.attributes(worker)
                            .forEach((name, value) ->
                                    (OF_THE_MACHINE.matcher(name).matches() ? attributes : probes).put(name, value));
                    return new WorkerPage(
                            worker,
                            attributes,
                            probes,
                            Stream.of(
                                            rating("mips", WorkerRow::mips, worker, snapshot),
                                            rating("kflops", WorkerRow::kflops, worker, snapshot))
                                    .filter(rating -> rating.own() > 0)
                                    .toList(),
                            snapshot.failures(worker),
                            snapshot.pools().stream()
                                    .map(LabSnapshot.Pool::name)
                                    .toList());
                });
    }

    private static Rating rating(String name, ToLongFunction<WorkerRow> speed, WorkerRow worker, LabSnapshot snapshot) {
        long own = speed.applyAsLong(worker);
        double[] alike = snapshot.workers().stream()
                .filter(other -> other.id() != worker.id()
                        && other.arch().equals(worker.arch())
                        && other.cores() == worker.cores())
                .mapToLong(speed)
                .filter(rated -> rated > 0)
                .asDoubleStream()
                .toArray();
        var others = new DescriptiveStatistics(alike.length == 0 ? new double[] {(double) own} : alike);
        return new Rating(
                name,
                own,
                alike.length,
                Math.round(others.getMin()),
                Math.round(others.getPercentile(50)),
                Math.round(others.getMax()));
    }
}
