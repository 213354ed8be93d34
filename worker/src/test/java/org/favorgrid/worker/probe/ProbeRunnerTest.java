package org.favorgrid.worker.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Value;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.machine.MachineFacts;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.speed.SpeedRating;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProbeRunnerTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    private final AtomicReference<List<WorkerAttribute>> told = new AtomicReference<>();

    @Test
    void aProbeThatHangsOrFailsLosesItsAttributesAndStopsNothingElse() throws IOException {
        Files.writeString(folder.resolve("seats"), "seats = 4\nos = \"plan9\"\n");
        try (ProbeRunner probes = start(
                program("licence", AttributeProbe.Mode.PERIODIC, "cat seats", 60_000),
                program("stuck", AttributeProbe.Mode.ONE_SHOT, "echo early = 1; sleep 600", 200),
                program("garbled", AttributeProbe.Mode.ONE_SHOT, "echo half = 1; echo oops", 60_000),
                program(
                        "stream",
                        AttributeProbe.Mode.WAIT_FOR_EXIT,
                        "echo n = 1; echo -; echo n = 2; echo -; sleep 600",
                        600_000),
                program("asked", AttributeProbe.Mode.ON_DEMAND, "echo asked = true", 60_000))) {
            awaitTold(WorkerAttribute.of("n", 2), WorkerAttribute.of("os", "linux"), WorkerAttribute.of("seats", 4));

            Files.delete(folder.resolve("seats"));
            probes.runAll();

            awaitTold(WorkerAttribute.of("asked", true), WorkerAttribute.of("n", 2), WorkerAttribute.of("os", "linux"));
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(probes.health().toString())
                            .contains("exited with 1: cat: seats", "no answer within 200 ms", "line 2 of its output"));
        }
    }

    @Test
    void aPeriodicProbeRunsAgainByItself() {
        var runs = new AtomicInteger();
        try (ProbeRunner probes = start(new AttributeProbe(
                "count",
                AttributeProbe.Mode.PERIODIC,
                10,
                (known, found) -> found.accept(List.of(WorkerAttribute.of("runs", runs.incrementAndGet())))))) {
            await().atMost(PATIENCE)
                    .until(() -> new Attributes(probes.attributes())
                                    .get("runs")
                                    .number()
                                    .orElse(0)
                            > 3);
        }
    }

    @Test
    void theProbeThatPassesTheWorkersLimitFails() {
        List<WorkerAttribute> many = IntStream.range(0, WorkerAttribute.MAX_COUNT)
                .mapToObj(n -> WorkerAttribute.of("a" + n, n))
                .toList();
        try (ProbeRunner probes = start(
                new AttributeProbe("many", AttributeProbe.Mode.ONE_SHOT, 1, (known, found) -> found.accept(many)))) {
            await().atMost(PATIENCE).until(() -> probes.health().get(0).detail().contains("limit of 256"));
            assertThat(probes.attributes()).hasSize(1);
        }
    }

    @Test
    void enginesAreThoseThatATaskCanRun() throws IOException {
        Attributes found = run(BuiltInProbes.engines(Sandbox.sealed(folder, List.of(), false)));

        assertThat(found.names()).contains("python", "r", "octave", "matlab", "java");
        assertThat(found.get("python").isTrue())
                .isEqualTo(
                        Stream.of("/usr/bin", "/usr/local/bin").anyMatch(bin -> Files.exists(Path.of(bin, "python3"))));
        if (found.get("python").isTrue()) {
            assertThat(found.get("python_version").plain())
                    .startsWith("3." + found.get("python_minor").plain() + ".");
        }
    }

    @Test
    void aKeyIsHealthyWhileItIsPrivateAndFarFromExpiry() throws IOException {
        Path key = Files.writeString(folder.resolve("key"), "");
        Instant soon = Instant.now().plus(Duration.ofHours(10 * 24 + 1));
        FileTrees.setMode(key, 0600);
        assertThat(run(BuiltInProbes.key(key, () -> soon.plus(Duration.ofDays(90))))
                        .get("key_healthy")
                        .isTrue())
                .isTrue();
        assertThat(run(BuiltInProbes.key(key, () -> soon)).get("key_days_left")).isEqualTo(new Value.Int(10));
        assertThat(run(BuiltInProbes.key(key, () -> soon)).get("key_healthy").isTrue())
                .isFalse();
        FileTrees.setMode(key, 0640);
        assertThat(run(BuiltInProbes.key(key, () -> soon)).get("key_private").isTrue())
                .isFalse();
    }

    @Test
    void theBestOfThreeRatingsIsKeptForTheMachineThatEarnedIt() throws IOException {
        Path file = folder.resolve("speed");
        Iterator<Integer> ratings = List.of(60, 100, 90, 500).iterator();
        AttributeProbe speed = BuiltInProbes.speed(file, () -> new SpeedRating(ratings.next(), 0, 7, 0));
        for (int expected : List.of(60, 100, 100, 100)) {
            assertThat(run(speed).get("mips")).isEqualTo(new Value.Int(expected));
        }

        Files.writeString(file, Files.readString(file).replace(MachineFacts.stamp(), "another"));
        assertThat(run(speed).get("mips")).isEqualTo(new Value.Int(500));
    }

    private static Attributes run(AttributeProbe probe) throws IOException {
        List<WorkerAttribute> found = new ArrayList<>();
        probe.body().run(List.of(), found::addAll);
        return new Attributes(found);
    }

    private ProbeRunner start(AttributeProbe... all) {
        var probes = new ProbeRunner(List.of(WorkerAttribute.of("os", "linux")), List.of(), List.of(all));
        probes.start(told::set);
        return probes;
    }

    private AttributeProbe program(String name, AttributeProbe.Mode mode, String script, long timeoutMillis) {
        return AttributeProbe.program(
                name,
                mode,
                AttributeProbe.HOUR_MILLIS,
                new ProcessBuilder("bash", "-c", script).directory(folder.toFile()),
                "",
                timeoutMillis);
    }

    private void awaitTold(WorkerAttribute... expected) {
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(told.get()).containsExactly(expected));
    }
}
