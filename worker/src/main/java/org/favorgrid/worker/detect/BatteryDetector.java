package org.favorgrid.worker.detect;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;

/**
 * Detects whether the machine runs on its own battery. It reads /sys itself, since OSHI would count a wireless mouse's
 * too.
 */
public record BatteryDetector(Path root) implements OwnerDetector {
    private static final DetectorReading ON_BATTERY = new DetectorReading.Permit(false, "mains power");
    private static final DetectorReading ON_MAINS = new DetectorReading.Permit(true, "on mains power");
    private static final DetectorReading NO_BATTERY = new DetectorReading.Absent("there is no battery");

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
        if (ThisSystem.IS_WINDOWS) {
            return switch (WindowsMachine.power()) {
                case BATTERY -> ON_BATTERY;
                case MAINS -> ON_MAINS;
                case NO_BATTERY -> NO_BATTERY;
            };
        }
        Path supplies = root.resolve("sys/class/power_supply");
        boolean found = false;
        for (Path supply : Files.exists(supplies) ? FileTrees.children(supplies) : List.<Path>of()) {
            if (Set.of("Battery", "UPS").contains(value(supply, "type"))
                    && !value(supply, "scope").equals("Device")) {
                found = true;
                if (value(supply, "status").equals("Discharging")) {
                    return ON_BATTERY;
                }
            }
        }
        return found ? ON_MAINS : NO_BATTERY;
    }

    private static String value(Path supply, String name) throws IOException {
        Path file = supply.resolve(name);
        return Files.exists(file) ? Files.readString(file).strip() : "";
    }
}
