package org.favorgrid.cluster.service;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.favorgrid.base.FavorException;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;
import org.favorgrid.worker.machine.MachineFacts;

/** A pilot's private folder on its node. */
public record PilotScratchFolder(Path folder, FolderLock lock) implements AutoCloseable {
    /** A younger folder may be about to get its lock. */
    private static final Duration SETTLED = Duration.ofMinutes(1);

    /** Also deletes what pilots that were killed have left on this node. */
    public static PilotScratchFolder within(Path parent) throws IOException {
        String prefix = "favor-pilot-" + MachineFacts.hostName() + "_";
        Path folder;
        try {
            folder = Files.createTempDirectory(Files.createDirectories(parent), prefix);
        } catch (IOException e) {
            throw new FavorException(
                    "cannot use the work folder " + FileTrees.describe(e) + ". Name another with --work-dir.", e);
        }
        var scratch = new PilotScratchFolder(folder, FolderLock.tryTake(folder).orElseThrow());
        try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, prefix + "*")) {
            for (Path other : others) {
                if (scratch.isLeftOver(other)) {
                    FileTrees.deleteQuietly(other);
                }
            }
        }
        return scratch;
    }

    private boolean isLeftOver(Path other) throws IOException {
        try {
            return Files.isDirectory(other, NOFOLLOW_LINKS)
                    && Files.getOwner(other).equals(Files.getOwner(folder))
                    && Files.getLastModifiedTime(other)
                            .toInstant()
                            .plus(SETTLED)
                            .isBefore(Instant.now())
                    && !other.equals(folder)
                    && !FolderLock.isHeld(other);
        } catch (NoSuchFileException gone) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
        FileTrees.deleteQuietly(folder);
    }
}
