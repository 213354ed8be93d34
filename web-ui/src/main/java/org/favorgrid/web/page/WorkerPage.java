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
 * One worker.
 *
 * @param attributes what it states of its machine
 * @param probes what its probes found, and its owner added
 * @param pools those that it can be moved to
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

    /** Its speed beside the lab's other rated hosts with the same architecture and cores. Without any, the rest is its own. */
    public record Rating(String name, long own, int alike, long least, long median, long most) {}

    public static Optional<WorkerPage> of(LabSnapshot scene, String id) {
        return scene.hosts().stream()
                .filter(host -> Integer.toString(host.id()).equals(id))
                .findFirst()
                .map(host -> {
                    Map<String, String> attributes = new LinkedHashMap<>();
                    Map<String, String> probes = new LinkedHashMap<>();
                    scene.attributes(host)
                            .forEach((name, value) ->
                                    (OF_THE_MACHINE.matcher(name).matches() ? attributes : probes).put(name, value));
                    return new WorkerPage(
                            host,
                            attributes,
                            probes,
                            Stream.of(
                                            rating("mips", WorkerRow::mips, host, scene),
                                            rating("kflops", WorkerRow::kflops, host, scene))
                                    .filter(rating -> rating.own() > 0)
                                    .toList(),
                            scene.failures(host),
                            scene.pools().stream().map(LabSnapshot.Pool::name).toList());
                });
    }

    private static Rating rating(String name, ToLongFunction<WorkerRow> speed, WorkerRow host, LabSnapshot scene) {
        long own = speed.applyAsLong(host);
        double[] alike = scene.hosts().stream()
                .filter(other ->
                        other.id() != host.id() && other.arch().equals(host.arch()) && other.cores() == host.cores())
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
