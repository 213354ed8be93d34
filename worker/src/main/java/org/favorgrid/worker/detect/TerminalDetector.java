package org.favorgrid.worker.detect;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;
import org.jspecify.annotations.Nullable;

/** Detects typing on consoles, in terminal windows and in SSH sessions. Reading a key sets a terminal's access time. */
final class TerminalDetector implements OwnerDetector {
    private final Path devices;
    private @Nullable List<Path> consoles;
    private Map<Path, FileTime> seen = Map.of();
    private long last = DetectorReading.NEVER;

    TerminalDetector(Path devices) {
        this.devices = devices;
    }

    @Override
    public DetectorKind kind() {
        return DetectorKind.TTYS;
    }

    @Override
    public DetectorReading read(long now) throws IOException {
        if (consoles == null) {
            // Not the serial ports, where a power supply or an instrument may talk all day.
            consoles = FileTrees.children(devices).stream()
                    .filter(device -> device.getFileName().toString().matches("tty[1-9][0-9]?"))
                    .toList();
        }
        List<Path> terminals = new ArrayList<>(consoles);
        Path pseudo = devices.resolve("pts");
        if (Files.exists(pseudo)) {
            FileTrees.children(pseudo).stream()
                    .filter(device -> !device.endsWith("ptmx"))
                    .forEach(terminals::add);
        }
        Map<Path, FileTime> times = new HashMap<>();
        for (Path terminal : terminals) {
            try {
                FileTime time = Files.readAttributes(terminal, BasicFileAttributes.class)
                        .lastAccessTime();
                times.put(terminal, time);
                // Only a first sighting trusts the wall clock, which may jump.
                if (!seen.containsKey(terminal)) {
                    last = Math.max(last, now - Math.max(0, System.currentTimeMillis() - time.toMillis()));
                } else if (!time.equals(seen.get(terminal))) {
                    last = now;
                }
            } catch (NoSuchFileException e) {
                // It has just been closed.
            }
        }
        seen = times;
        return new DetectorReading.Input(last);
    }
}
