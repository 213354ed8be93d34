package org.favorgrid.worker.software;

import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.protocol.Software;

/**
 * A job's software, unpacked on this machine's disk. Its folders do not change or go until it is closed.
 *
 * @param image the root of its container image. Links in there may lead anywhere, so the worker must follow none.
 * @param files the root below which its packs are, likewise
 */
public record InstalledSoftware(Software description, Optional<Path> image, Optional<Path> files, Runnable release)
        implements AutoCloseable {
    public static final InstalledSoftware NONE =
            new InstalledSoftware(Software.NONE, Optional.empty(), Optional.empty(), () -> {});

    @Override
    public void close() {
        release.run();
    }
}
