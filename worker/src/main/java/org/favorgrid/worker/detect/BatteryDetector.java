package org.favorgrid.worker.detect;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;

/**
 * Detects whether the machine runs on its own battery. It reads /sys itself, since OSHI would count a wireless mouse's
 * too.
 */
public record BatteryDetector(Path root) implements OwnerDetector {
    @Override
    public DetectorKind kind() {
        return DetectorKind.BATTERY;
    }

    @Override
    public long periodMillis() {
        return 5000;
    }

    @Override
    public DetectorReading read(long now) throws IOException {
        Path supplies = root.resolve("sys/class/power_supply");
        boolean found = false;
        for (Path supply : Files.exists(supplies) ? FileTrees.children(supplies) : List.<Path>of()) {
            if (Set.of("Battery", "UPS").contains(value(supply, "type"))
                    && !value(supply, "scope").equals("Device")) {
                found = true;
                if (value(supply, "status").equals("Discharging")) {
                    return new DetectorReading.Permit(false, "mains power");
                }
            }
        }
        return found
                ? new DetectorReading.Permit(true, "on mains power")
                : new DetectorReading.Absent("there is no battery");
    }

    private static String value(Path supply, String name) throws IOException {
        Path file = supply.resolve(name);
        return Files.exists(file) ? Files.readString(file).strip() : "";
    }
}
