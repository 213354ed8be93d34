package org.favorgrid.spool.space;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.protocol.Blob;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/**
 * How much of the spool one job takes.
 *
 * @param bytes all but its software, and but what has arrived of its next submission
 * @param software its packs and layers, which a user's jobs share on disk
 */
public record JobSize(long bytes, Set<Blob> software) {
    private static final long BLOCK_BYTES = 4096;

    /** Returns what a file of this length counts as, so that empty ones cannot use up the disk's inodes. */
    public static long onDisk(long length) {
        return Math.max(1, (length + BLOCK_BYTES - 1) / BLOCK_BYTES) * BLOCK_BYTES;
    }

    public static JobSize of(SpooledJob job) throws IOException {
        return withSoftware(job, bytesIn(job.root(), Set.of(job.software(), job.incoming())));
    }

    public static JobSize withSoftware(SpooledJob job, long bytes) throws IOException {
        Set<Blob> software = new HashSet<>();
        for (Path file : Files.exists(job.software()) ? FileTrees.children(job.software()) : List.<Path>of()) {
            if (FileNames.of(file).matches("[0-9a-f]{64}")) {
                software.add(new Blob(FileNames.of(file), FileState.of(file).size()));
            }
        }
        return new JobSize(bytes, Set.copyOf(software));
    }

    /** Adds up a folder that may be changing. */
    public static long bytesIn(Path folder, Set<Path> skipped) throws IOException {
        var counter = new SimpleFileVisitor<Path>() {
            long bytes;

            @Override
            public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
                if (skipped.contains(inner)) {
                    return FileVisitResult.SKIP_SUBTREE;
                }
                return visitFile(inner, attributes);
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                bytes += onDisk(attributes.size());
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException goneMeanwhile) {
                return FileVisitResult.CONTINUE;
            }
        };
        Files.walkFileTree(folder, counter);
        return counter.bytes;
    }
}
