package org.favorgrid.worker.detect;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;

/** Measures the memory that programs could have without swapping. */
record MemoryDetector(Path root) implements OwnerDetector {
    private static final Pattern AVAILABLE = Pattern.compile("MemAvailable: *([0-9]+) kB");

    @Override
    public DetectorKind kind() {
        return DetectorKind.MEMORY;
    }

    @Override
    public DetectorReading read(long now) throws IOException {
        if (ThisSystem.IS_WINDOWS) {
            return new DetectorReading.FreeMemory(WindowsMachine.availableBytes());
        }
        Matcher available = AVAILABLE.matcher(Files.readString(root.resolve("proc/meminfo")));
        if (!available.find()) {
            throw new IOException("/proc/meminfo has no MemAvailable");
        }
        return new DetectorReading.FreeMemory(Long.parseLong(available.group(1)) << 10);
    }
}
