package org.favorgrid.worker.power;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A script stands in for systemd-inhibit, and notes its process number. */
class SleepInhibitorTest {
    @TempDir
    Path root;

    private final List<String> refusals = new ArrayList<>();

    private static ConditionFactory soon() {
        return await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(10))
                .pollInSameThread();
    }

    private SleepInhibitor inhibitor(String script) {
        return new SleepInhibitor(
                root,
                List.of(new SleepLock(
                        List.of("sh", "-c", script, root.resolve("pids").toString()), refusals::add)));
    }

    /** Waits until the lock has been taken so many times, and returns its latest holder. */
    private ProcessHandle holder(int times) throws IOException {
        Path pids = root.resolve("pids");
        soon().until(() -> Files.exists(pids) && Files.readAllLines(pids).size() == times);
        return ProcessHandle.of(Long.parseLong(Files.readAllLines(pids).get(times - 1)))
                .orElseThrow();
    }

    @Test
    void theLockIsHeldAcrossTasksAndGivenUpForIdlenessTheOwnerOrTheBattery() throws IOException {
        Path battery = Files.createDirectories(root.resolve("sys/class/power_supply/BAT0"));
        Files.writeString(battery.resolve("type"), "Battery\n");
        Files.writeString(battery.resolve("status"), "Charging\n");
        ProcessHandle last;
        try (SleepInhibitor inhibitor = inhibitor("echo $$ >> $0; exec cat")) {
            inhibitor.update(true, true, 0);
            ProcessHandle first = holder(1);
            inhibitor.update(false, true, SleepInhibitor.LINGER_MILLIS - 1);
            inhibitor.update(true, true, 100_000);
            inhibitor.update(false, true, 100_000 + SleepInhibitor.LINGER_MILLIS);
            soon().until(() -> !first.isAlive());

            inhibitor.update(true, true, 200_000);
            ProcessHandle second = holder(2);
            inhibitor.update(true, false, 200_001);
            soon().until(() -> !second.isAlive());

            inhibitor.update(true, true, 300_000);
            ProcessHandle third = holder(3);
            Files.writeString(battery.resolve("status"), "Discharging\n");
            inhibitor.update(true, true, 300_001);
            soon().until(() -> !third.isAlive());

            Files.writeString(battery.resolve("status"), "Full\n");
            inhibitor.update(true, true, 400_000);
            last = holder(4);
        }
        soon().until(() -> !last.isAlive());
        assertThat(refusals).isEmpty();
    }

    @Test
    void aRefusalIsReportedOnceAndTheLockIsAskedForAgainLater() throws IOException {
        try (SleepInhibitor inhibitor =
                inhibitor("[ -e $0 ] && { echo $$ >> $0; exec cat; }; echo Access denied >&2; exit 1")) {
            soon().until(() -> {
                inhibitor.update(true, true, 0);
                return !refusals.isEmpty();
            });
            Files.createFile(root.resolve("pids"));
            inhibitor.update(true, true, 60_000);
            assertThat(holder(1).isAlive()).isTrue();
            assertThat(refusals).containsExactly("sh ended: Access denied");
        }
    }
}
