package org.favorgrid.worker.detect;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.worker.owner.AllowedHours;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;

/**
 * The detectors that an owner has chosen.
 *
 * @param named those that must work; if there are none, all are used, and one whose source is absent is passed over
 * @param displays the numbers of the X displays to ask; if there are none, all that the machine has
 */
public record DetectorSelection(
        Optional<Set<DetectorKind>> named, List<Integer> displays, Optional<AllowedHours> hours) {
    /** Returns the kinds that an owner can name on this system. */
    public static List<DetectorKind> kinds() {
        return Stream.concat(
                        ThisSystem.IS_WINDOWS
                                ? Stream.of(DetectorKind.INPUT)
                                : Stream.of(DetectorKind.X11, DetectorKind.LOGIND, DetectorKind.TTYS),
                        Stream.of(DetectorKind.LOAD, DetectorKind.MEMORY, DetectorKind.BATTERY))
                .toList();
    }

    /** The argument gives the processor time of the worker's tasks. */
    public List<OwnerDetector> create(LongSupplier tasksCpuMillis) {
        List<OwnerDetector> chosen = new ArrayList<>();
        all(tasksCpuMillis)
                .filter(detector ->
                        named.map(kinds -> kinds.contains(detector.kind())).orElse(true))
                .forEach(detector -> chosen.add(named.isPresent() ? new Required(detector) : detector));
        hours.ifPresent(allowed -> chosen.add(new WallClock(allowed, Clock.system(ZoneId.systemDefault()))));
        return chosen;
    }

    private Stream<OwnerDetector> all(LongSupplier tasksCpuMillis) {
        Path root = Path.of("/");
        Stream<OwnerDetector> input = ThisSystem.IS_WINDOWS
                ? Stream.of(new WindowsInputDetector())
                : Stream.of(
                        new X11Detector(root.resolve("tmp/.X11-unix"), displays, System.getenv()),
                        new LogindDetector(root, List.of("loginctl")),
                        new TerminalDetector(root.resolve("dev")));
        return Stream.concat(
                input,
                Stream.of(
                        new CpuLoadDetector(root, tasksCpuMillis),
                        new MemoryDetector(root),
                        new BatteryDetector(root)));
    }

    /** A detector that the owner has named, and that therefore counts as broken if its source is absent. */
    record Required(OwnerDetector inner) implements OwnerDetector {
        @Override
        public DetectorKind kind() {
            return inner.kind();
        }

        @Override
        public long periodMillis() {
            return inner.periodMillis();
        }

        @Override
        public DetectorReading read(long now) throws IOException {
            DetectorReading reading = inner.read(now);
            return reading instanceof DetectorReading.Absent absent
                    ? new DetectorReading.Broken(absent.why() + ", yet worker.toml names this detector")
                    : reading;
        }

        @Override
        public void close() {
            inner.close();
        }
    }

    record WallClock(AllowedHours hours, Clock clock) implements OwnerDetector {
        @Override
        public DetectorKind kind() {
            return DetectorKind.HOURS;
        }

        @Override
        public DetectorReading read(long now) {
            LocalDateTime local = LocalDateTime.now(clock);
            boolean within = hours.allow(local.getDayOfWeek().getValue(), 60 * local.getHour() + local.getMinute());
            return new DetectorReading.Permit(within, (within ? "within " : "") + "its hours, " + hours);
        }
    }
}
