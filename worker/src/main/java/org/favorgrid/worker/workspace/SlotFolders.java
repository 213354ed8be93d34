package org.favorgrid.worker.workspace;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/** The folders on the worker's disk that belong to one sandbox. */
public record SlotFolders(Path root) {
    private static final int BLOCK_BYTES = 4096;

    /** A walk holds a descriptor for each level. */
    private static final int MAX_DEPTH = 128;

    public static SlotFolders create(Path parent) throws IOException {
        var folders = new SlotFolders(Files.createTempDirectory(parent, "slot"));
        for (Path folder : folders.writable()) {
            Files.createDirectory(folder);
        }
        return folders;
    }

    /** Where the tree of a {@link TreeLayout} is mounted or copied. */
    public Path tree() {
        return root.resolve("tree");
    }

    public Path inTree(String absolute) {
        return FileNames.resolve(tree(), absolute.substring(1));
    }

    /** A sealed sandbox's copy of the job folder, which is mounted into the tree. */
    public Path copy() {
        return root.resolve("copy");
    }

    /** A copy of what the attempt names beyond the job folder, by paths as {@link JobPaths#outside} makes them. */
    public Path outsideCopy() {
        return root.resolve("outside");
    }

    /** What tasks write into a mounted tree. */
    public Path data() {
        return root.resolve("data");
    }

    public Path tmp() {
        return root.resolve("tmp");
    }

    public Path control() {
        return root.resolve("control");
    }

    private List<Path> writable() {
        return List.of(tree(), copy(), outsideCopy(), data(), tmp(), control());
    }

    /** Returns the disk space that a file or folder of that length takes. */
    public static long onDisk(long bytes) {
        return Math.max(bytes, BLOCK_BYTES);
    }

    /** Returns the disk space of all that tasks can write to. They may be running, so it skips what it cannot read. */
    public long diskBytes() {
        var bytes = new LongAdder();
        writable().forEach(folder -> count(folder, 0, bytes));
        return bytes.sum();
    }

    private static void count(Path path, int depth, LongAdder bytes) {
        try {
            BasicFileAttributes state = Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
            bytes.add(state.isDirectory() ? BLOCK_BYTES : onDisk(state.size()));
            if (state.isDirectory() && depth < MAX_DEPTH) {
                TracelessListing.forEach(path, child -> count(child, depth + 1, bytes));
            }
        } catch (IOException goneOrClosed) {
            // The rest is still counted.
        }
    }

    /** Gives the next task an empty /tmp. A mount point there stays: removing it would undo the mount. */
    public void clearTmp(Set<String> mountPoints) throws IOException {
        // Most tasks leave nothing, and this is the cheapest way to ask.
        String[] names = tmp().toFile().list();
        if (names == null || !mountPoints.containsAll(Arrays.asList(names))) {
            for (Path child : FileTrees.children(tmp())) {
                if (!mountPoints.contains(FileNames.of(child))) {
                    FileTrees.delete(child);
                }
            }
        }
    }
}
