package org.favorgrid.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.favorgrid.simulator.grid.CrashPoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class FaultExperimentTest {
    private static final int SEEDS = 300;

    @Test
    void everyCheckHoldsThroughEveryKindOfFault() {
        FaultTotals tally = FaultExperiment.of(1, SEEDS, () -> {});

        assertThat(tally.failures())
                .as("favor simulate faults --seed N --messages shows how")
                .isEmpty();
        assertThat(tally.faults()).containsOnlyKeys(Fault.values());
        assertThat(tally.crashesByStep()).containsOnlyKeys(CrashPoint.values());
    }

    @Test
    void aSeedTellsTheSameStoryEachTime() {
        List<String> first = new ArrayList<>();
        List<String> second = new ArrayList<>();

        FaultExperiment.told(7, true, first::add);
        FaultExperiment.told(7, true, second::add);

        assertThat(first).anyMatch(line -> line.contains("FAULT")).isEqualTo(second);
    }

    static Stream<Arguments> plantedBugs() {
        return Stream.of(
                // The losers of a race run on, and their results count too.
                arguments(
                        Invariant.ONE_RESULT,
                        "broker",
                        "TaskDecider",
                        "List.copyOf(task.attempts).forEach(",
                        "List.<SentAttempt>of().forEach("),
                // A restarted peer numbers its leases as before.
                arguments(Invariant.ONE_LEASE, "peer", "SlotTable", "this.epoch = epoch;", "this.epoch = 1;"),
                // The units of a worker that is cut off are free at once.
                arguments(
                        Invariant.NO_OVERDRAFT,
                        "peer",
                        "LabQuotas",
                        "slot.isEvicted(), now + EXPIRY_MILLIS",
                        "slot.isEvicted(), now"),
                // A result that is repeated after a break looks like a new one.
                arguments(
                        Invariant.ONE_FAVOR,
                        "peer",
                        "AttemptRelay",
                        "finished.receipt()",
                        "finished.receipt() + worker.link"),
                // A worker drops what it had queued, and tells nobody.
                arguments(
                        Invariant.JOBS_END,
                        "worker",
                        "SlotQueues",
                        "for (Attempt attempt : slot.queue)",
                        "for (Attempt attempt : List.<Attempt>of())"));
    }

    /** Compiles one core's class with a bug in it, and runs the simulation on that. */
    @ParameterizedTest
    @MethodSource("plantedBugs")
    void eachCheckCatchesItsPlantedBug(
            Invariant check, String role, String name, String right, String wrong, @TempDir Path folder)
            throws Exception {
        String source =
                Files.readString(Path.of("../%s/src/main/java/org/favorgrid/%1$s/core/%s.java".formatted(role, name)));
        assertThat(source).as("the place for the bug").contains(right);
        Path spoilt = Files.writeString(folder.resolve(name + ".java"), source.replace(right, wrong));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-nowarn", spoilt.toString(), "-d", folder.toString()))
                .isZero();

        List<URL> path = new ArrayList<>(List.of(folder.toUri().toURL()));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        try (var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThat(loader.loadClass(Hunt.class.getName())
                            .getMethod("catches", String.class)
                            .invoke(null, check.name()))
                    .isEqualTo(true);
        }
    }

    /** Runs among the spoilt classes, so only the JDK's types can pass in and out. */
    public static final class Hunt {
        private Hunt() {}

        public static boolean catches(String check) {
            return LongStream.rangeClosed(1, SEEDS)
                    .anyMatch(seed -> FaultExperiment.of(seed, 1, () -> {})
                            .failuresByCheck()
                            .containsKey(Invariant.valueOf(check)));
        }
    }
}
