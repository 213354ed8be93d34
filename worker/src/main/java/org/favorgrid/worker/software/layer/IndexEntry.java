package org.favorgrid.worker.software.layer;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.TimeUnit;

/**
 * One entry of a layer or of a built tree. Paths are bytes, which need not be UTF-8, so they are kept as one character for each byte.
 *
 * @param path as the archive has it, so it may hold ".." and lead through links
 * @param target of a link or a hard link
 * @param modified nanoseconds since 1970
 */
record IndexEntry(Kind kind, String path, String target, long size, int mode, long modified) {
    /** The index stores their numbers. */
    enum Kind {
        FILE,
        FOLDER,
        LINK,
        HARD_LINK,
        /** A device or a pipe. It hides what it replaces, and is never made. */
        SPECIAL
    }

    /** Says whether what is on disk is still as this entry has it. A file is judged by its size and time. */
    boolean matches(Path onDisk) {
        try {
            BasicFileAttributes found = Files.readAttributes(onDisk, BasicFileAttributes.class, NOFOLLOW_LINKS);
            return switch (kind) {
                case FOLDER -> found.isDirectory();
                case LINK -> found.isSymbolicLink();
                default ->
                    found.isRegularFile()
                            && found.size() == size
                            && found.lastModifiedTime().to(TimeUnit.NANOSECONDS) == modified;
            };
        } catch (IOException gone) {
            return false;
        }
    }
}
