package org.favorgrid.broker.stream.source;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/**
 * Finds out from {@code /proc} which files are open for writing on this machine. Only root sees other users' processes.
 */
final class OpenFileWriters {
    private OpenFileWriters() {}

    /** Returns those of the given real paths that some process has open for writing. */
    static Set<Path> among(Set<Path> files) {
        Set<Path> written = new HashSet<>();
        for (Path process : files.isEmpty() ? List.<Path>of() : children(Path.of("/proc"))) {
            if (Character.isDigit(String.valueOf(process.getFileName()).charAt(0))) {
                children(process.resolve("fd"))
                        .forEach(descriptor -> writtenThrough(descriptor, files).ifPresent(written::add));
            }
        }
        return written;
    }

    /**
     * Returns the descriptor's file, if it is among the given ones and is open for writing. In {@code /proc}, a
     * descriptor is a link to its file, and the link's mode shows how the file was opened.
     */
    private static Optional<Path> writtenThrough(Path descriptor, Set<Path> files) {
        try {
            Path file = Files.readSymbolicLink(descriptor);
            return files.contains(file) && (FileState.of(descriptor).mode() & 0200) != 0
                    ? Optional.of(file)
                    : Optional.empty();
        } catch (IOException closed) {
            return Optional.empty();
        }
    }

    private static List<Path> children(Path folder) {
        try {
            return FileTrees.children(folder);
        } catch (IOException | DirectoryIteratorException goneOrNotOurs) {
            return List.of();
        }
    }
}
