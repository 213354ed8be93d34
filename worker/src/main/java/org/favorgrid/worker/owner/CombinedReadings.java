package org.favorgrid.worker.owner;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;

/** Combines the detectors' latest readings, and lets one detector stand in for another that is broken. */
public final class CombinedReadings {
    /** How one detector is doing: "ok", "starting", "absent" or "broken". */
    public record Health(String name, String watches, String health, String detail) {}

    private final Map<DetectorKind, DetectorReading> readings = new EnumMap<>(DetectorKind.class);

    /** The readings are those of the detectors in use. */
    public CombinedReadings(Map<DetectorKind, DetectorReading> readings) {
        this.readings.putAll(readings);
    }

    public List<Health> health(long now) {
        return readings.entrySet().stream()
                .map(each -> health(each.getKey(), each.getValue(), now))
                .toList();
    }

    /** Whether some detector has yet to give its first answer. */
    boolean isPending() {
        return !all(DetectorReading.Pending.class).isEmpty();
    }

    /** The latest input that each source knows of. */
    Map<DetectorKind, Long> inputs() {
        Map<DetectorKind, Long> inputs = new EnumMap<>(DetectorKind.class);
        all(DetectorReading.Input.class).forEach((kind, input) -> inputs.put(kind, input.last()));
        all(DetectorReading.Desktops.class).forEach((kind, desktops) -> inputs.put(kind, lastOn(desktops)));
        return inputs;
    }

    double otherLoad() {
        return readings.get(DetectorKind.LOAD) instanceof DetectorReading.OtherLoad load ? load.cores() : 0;
    }

    long freeMemory() {
        return readings.get(DetectorKind.MEMORY) instanceof DetectorReading.FreeMemory free
                ? free.bytes()
                : Long.MAX_VALUE;
    }

    /** What forbids work however long the owner has been away, in words that follow "waiting for". */
    List<String> blockers() {
        List<String> blockers = new ArrayList<>();
        all(DetectorReading.Permit.class).values().stream()
                .filter(permit -> !permit.granted())
                .forEach(permit -> blockers.add(permit.words()));
        all(DetectorReading.Broken.class).forEach((kind, broken) -> {
            if (!hasFallback(kind)) {
                blockers.add("the %s detector, which is broken (%s)".formatted(kind.word(), trouble(kind, broken)));
            }
        });
        return blockers;
    }

    /** Describes the detectors that are broken but have a fallback, and so do not stop work. */
    String warnings() {
        return all(DetectorReading.Broken.class).entrySet().stream()
                .filter(each -> hasFallback(each.getKey()))
                .map(each -> "the %s detector is broken (%s)"
                        .formatted(each.getKey().word(), trouble(each.getKey(), each.getValue())))
                .collect(Collectors.joining("; "));
    }

    /** Many X11 desktops never tell logind that they are idle, so the display's own word counts where it can be had. */
    private long lastOn(DetectorReading.Desktops desktops) {
        DetectorReading x11 = readings.get(DetectorKind.X11);
        return x11 instanceof DetectorReading.Input || x11 instanceof DetectorReading.Pending
                ? desktops.lastOnOthers()
                : Math.max(desktops.lastOnOthers(), desktops.lastOnX11());
    }

    /** A worker that runs as a service is seldom let into a display, but logind knows of the session on it. */
    private boolean hasFallback(DetectorKind kind) {
        return kind == DetectorKind.X11 && readings.get(DetectorKind.LOGIND) instanceof DetectorReading.Desktops;
    }

    private String trouble(DetectorKind kind, DetectorReading.Broken broken) {
        return broken.why() + "; fallback: "
                + (hasFallback(kind) ? "the desktop's idle hint from logind" : "the machine counts as in use");
    }

    private Health health(DetectorKind kind, DetectorReading reading, long now) {
        String health = "ok";
        String detail = "";
        if (reading instanceof DetectorReading.Pending) {
            health = "starting";
        } else if (reading instanceof DetectorReading.Absent absent) {
            health = "absent";
            detail = absent.why();
        } else if (reading instanceof DetectorReading.Broken broken) {
            health = "broken";
            detail = trouble(kind, broken);
        } else if (reading instanceof DetectorReading.OtherLoad load) {
            detail = String.format(Locale.ROOT, "other programs use %.2f cores", load.cores());
        } else if (reading instanceof DetectorReading.FreeMemory free) {
            detail = Texts.memory(free.bytes()) + " free";
        } else if (reading instanceof DetectorReading.Permit permit) {
            detail = (permit.granted() ? "" : "waiting for ") + permit.words();
        } else {
            long last = inputs().getOrDefault(kind, DetectorReading.NEVER);
            detail = last == DetectorReading.NEVER
                    ? "no input seen"
                    : "last input " + Texts.duration(Math.max(0, now - last) / 1000 * 1000) + " ago";
        }
        return new Health(kind.word(), kind.watches(), health, detail);
    }

    private <T extends DetectorReading> Map<DetectorKind, T> all(Class<T> type) {
        Map<DetectorKind, T> found = new EnumMap<>(DetectorKind.class);
        readings.forEach((kind, reading) -> {
            if (type.isInstance(reading)) {
                found.put(kind, type.cast(reading));
            }
        });
        return found;
    }
}
