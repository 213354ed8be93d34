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
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.simulator.grid.CrashPoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FaultExperimentTest {
    private static final int SEEDS = 300;

    @Test
    void everyCheckHoldsThroughEveryKindOfFault() {
        FaultTotals totals = FaultExperiment.of(1, SEEDS, () -> {});

        assertThat(totals.failures())
                .as("favor simulate faults --seed N --messages shows how")
                .isEmpty();
        assertThat(totals.faults()).containsOnlyKeys(Fault.values());
        assertThat(totals.crashesByStep()).containsOnlyKeys(CrashPoint.values());
    }

    /**
     * In 8686 a warm slot passes to a job that needs no licence. In 13684 a lender gets an attempt from a restarted job. In 49369 the
     * news of a vacant slot crosses an attempt that is then dropped.
     */
    @ParameterizedTest
    @ValueSource(longs = {8686, 13_684, 49_369})
    void aJobEndsWhenASlotChangesHandsAtABadMoment(long seed) {
        assertThat(FaultExperiment.of(seed, 1, () -> {}).failures()).isEmpty();
    }

    @Test
    void aSeedTellsTheSameStoryEachTime() {
        List<String> first = new ArrayList<>();
        List<String> second = new ArrayList<>();

        FaultExperiment.told(7, true, first::add);
        FaultExperiment.told(7, true, second::add);

        assertThat(first)
                .anyMatch(line -> line.contains("FAULT"))
                .noneMatch(line -> line.contains(WorkerId.class.getSimpleName() + "["))
                .isEqualTo(second);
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
                // A restarted broker does not place the results that it had accepted.
                arguments(
                        Invariant.ONE_RESULT,
                        "broker",
                        "ResultRecovery",
                        "folder.place(result).state()",
                        "TaskRecord.State.SUCCEEDED"),
                // An item that has passed a stage enters it again.
                arguments(Invariant.ONE_PASS, "broker", "ItemFlow", "item.stage++;", ""),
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

    /** Compiles one shipped class with a bug in it, and runs the simulation on that. */
    @ParameterizedTest
    @MethodSource("plantedBugs")
    void eachCheckCatchesItsPlantedBug(
            Invariant check, String role, String name, String right, String wrong, @TempDir Path folder)
            throws Exception {
        String source;
        try (Stream<Path> files = Files.walk(Path.of("..", role, "src/main/java"))) {
            source = Files.readString(files.filter(file -> file.endsWith(name + ".java"))
                    .findFirst()
                    .orElseThrow());
        }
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
