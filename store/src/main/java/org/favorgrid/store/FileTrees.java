package org.favorgrid.store;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOConsumer;
import org.favorgrid.base.system.DiskSync;
import org.favorgrid.base.system.PrivateFiles;
import org.favorgrid.base.system.ThisSystem;

/** Creates, lists, deletes and syncs files and folders. Deleting never follows a link. */
public final class FileTrees {
    /**
     * With more paths than this, one flush of the whole file system is quicker. With fewer it would be slower, since it
     * also waits for all other writers.
     */
    public static final int MAX_SYNCED_ONE_BY_ONE = 64;

    private static final int DEEPEST_CHARS = 512;

    private FileTrees() {}

    public static Path createPrivate(Path folder) throws IOException {
        return PrivateFiles.createFolders(folder);
    }

    public static List<Path> children(Path folder) throws IOException {
        List<Path> all = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
            stream.forEach(all::add);
        }
        return all;
    }

    /** Deletes whatever is there, even if a task took away its own permissions. Returns the bytes freed. */
    public static long delete(Path path) throws IOException {
        return delete(path, path);
    }

    /** Deletes whatever is there, and ignores a failure. */
    public static void deleteQuietly(Path path) {
        try {
            delete(path);
        } catch (IOException e) {
            // It takes room until its parent goes.
        }
    }

    private static long delete(Path path, Path top) throws IOException {
        FileState state = FileState.of(path);
        makeRemovable(path, state);
        long freed = state.type() == FileState.Type.FILE ? state.size() : 0;
        if (state.type() == FileState.Type.FOLDER) {
            if ((state.mode() & 0700) != 0700) {
                setMode(path, 0700);
            }
            // A task can make folders deeper than any path can reach, so those are moved up first.
            if (path.toString().length() > top.toString().length() + DEEPEST_CHARS) {
                Files.move(path, top.resolve(UUID.randomUUID().toString()));
                return 0;
            }
            for (List<Path> left = children(path);
                    !left.isEmpty();
                    left = path.equals(top) ? children(path) : List.of()) {
                for (Path child : left) {
                    freed += delete(child, top);
                }
            }
        }
        if (state.exists() || !path.equals(top)) {
            Files.deleteIfExists(path);
        }
        return freed;
    }

    /** Gives a file a second name, or copies it where the file system has no hard links or allows no more of them. */
    public static void linkOrCopy(Path file, Path name) throws IOException {
        try {
            Files.createLink(name, file);
        } catch (FileSystemException noLink) {
            Files.copy(file, name, StandardCopyOption.COPY_ATTRIBUTES);
        }
    }

    /** Whether only its owner may use it. This follows links. */
    public static boolean isPrivate(Path path) throws IOException {
        return PrivateFiles.isPrivate(path);
    }

    /** On Windows, which has no modes, this does nothing. */
    public static void setMode(Path path, int mode) throws IOException {
        if (!ThisSystem.IS_WINDOWS) {
            Files.setAttribute(path, "unix:mode", mode);
        }
    }

    /** Lets a file or folder be deleted, which Windows refuses while it is marked read-only. */
    public static void makeRemovable(Path path, FileState state) throws IOException {
        if (ThisSystem.IS_WINDOWS && state.exists() && (state.mode() & 0200) == 0) {
            Files.setAttribute(path, "dos:readonly", false, LinkOption.NOFOLLOW_LINKS);
        }
    }

    public static void setModeAndTime(Path path, int mode, long modified) throws IOException {
        Files.setLastModifiedTime(path, FileTime.from(modified, TimeUnit.NANOSECONDS));
        setMode(path, mode);
    }

    /** Waits until a file's bytes, or a folder's names, are on disk. */
    public static void sync(Path path) throws IOException {
        DiskSync.flush(path);
    }

    /** Waits until the bytes of these files, which share a file system, are on disk. */
    public static void syncAll(List<Path> files) throws IOException {
        if (files.size() > MAX_SYNCED_ONE_BY_ONE) {
            syncFileSystem(files.get(0));
            return;
        }
        for (Path file : files) {
            sync(file);
        }
    }

    /** Waits until all that has been written to the path's file system is on disk. */
    public static void syncFileSystem(Path path) throws IOException {
        ExternalProgram.output(
                new ProcessBuilder("sync", "--file-system", "--", path.toString()),
                Duration.ofHours(1).toMillis());
    }

    /** Replaces a file by one that the writer fills. After a crash it is either the old one or the new, whole. */
    public static void replace(Path file, IOConsumer<Path> writer) throws IOException {
        Path draft = Path.of(file + ".new");
        writer.accept(draft);
        sync(draft);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        sync(file.resolveSibling("."));
    }

    /** Words for an I/O error, since the JDK's commonest ones give only a path. */
    public static String describe(IOException e) {
        String what = "";
        if (e instanceof NoSuchFileException) {
            what = ": no such file or folder";
        } else if (e instanceof AccessDeniedException) {
            what = ": permission denied";
        } else if (e instanceof FileAlreadyExistsException || e instanceof NotDirectoryException) {
            what = ": a file is in the way";
        } else if (e instanceof DirectoryNotEmptyException) {
            what = ": the folder is not empty";
        } else if (String.valueOf(e.getMessage()).contains("Too many open files")) {
            what = " (raise `ulimit -n`)";
        }
        return Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName()) + what;
    }
}
