package org.favorgrid.worker.detect;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;

/**
 * Measures how many cores other programs have used over the last minute. The load average would include the worker's
 * tasks.
 */
final class CpuLoadDetector implements OwnerDetector {
    private static final long WINDOW_MILLIS = 60_000;
    private static final long TICK_MILLIS = 10;

    /** In /proc/stat: user, nice, system, irq and softirq. */
    private static final int[] BUSY = {1, 2, 3, 6, 7};

    /** In /proc/PID/stat, counted from after the name: user and system. */
    private static final int[] OWN = {11, 12};

    private record Sample(long at, long othersMillis) {}

    private final Path root;
    private final LongSupplier tasksCpuMillis;
    private final Deque<Sample> samples = new ArrayDeque<>();

    CpuLoadDetector(Path root, LongSupplier tasksCpuMillis) {
        this.root = root;
        this.tasksCpuMillis = tasksCpuMillis;
    }

    @Override
    public DetectorKind kind() {
        return DetectorKind.LOAD;
    }

    @Override
    public DetectorReading read(long now) throws IOException {
        long others = busyMillisWithoutOwn() - tasksCpuMillis.getAsLong();
        samples.add(new Sample(now, others));
        while (samples.size() > 2 && now - samples.getFirst().at() > WINDOW_MILLIS) {
            samples.removeFirst();
        }
        Sample first = samples.getFirst();
        return first.at() == now
                ? new DetectorReading.Pending()
                : new DetectorReading.OtherLoad(
                        Math.max(0, (double) (others - first.othersMillis()) / (now - first.at())));
    }

    private long busyMillisWithoutOwn() throws IOException {
        if (ThisSystem.IS_WINDOWS) {
            return WindowsMachine.busyMillis()
                    - ProcessHandle.current()
                            .info()
                            .totalCpuDuration()
                            .orElse(Duration.ZERO)
                            .toMillis();
        }
        String self = firstLine("proc/self/stat");
        return millis(firstLine("proc/stat"), BUSY) - millis(self.substring(self.lastIndexOf(')') + 2), OWN);
    }

    private String firstLine(String file) throws IOException {
        try (BufferedReader reader = Files.newBufferedReader(root.resolve(file))) {
            return Objects.requireNonNullElse(reader.readLine(), "");
        }
    }

    private static long millis(String line, int[] fields) {
        String[] words = line.split(" +", -1);
        return TICK_MILLIS
                * Arrays.stream(fields)
                        .mapToLong(field -> Long.parseLong(words[field]))
                        .sum();
    }
}
