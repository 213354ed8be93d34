package org.favorgrid.worker.workspace.copy;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FileNames;

/** An open folder in the copy that an engine sees, paired with the matching folder of the worker's own copy. */
record EngineFolderHandle(SecureDirectoryStream<Path> copy, Path held, String name, int depth)
        implements AutoCloseable {
    /** A walk holds descriptors for each level. */
    private static final int MAX_DEPTH = 128;

    private static final Set<PosixFilePermission> OWNERS = PosixFilePermissions.fromString("rwx------");

    @SuppressWarnings("StreamResourceLeak") // the place closes it
    static EngineFolderHandle top(Path seen, Path held) throws IOException {
        DirectoryStream<Path> stream = Files.newDirectoryStream(seen);
        if (stream instanceof SecureDirectoryStream<Path> secure) {
            return new EngineFolderHandle(secure, held, "", 0);
        }
        stream.close();
        throw new IOException("this system cannot walk an engine's folder safely");
    }

    static IOException changedBetweenTasks() {
        return new IOException("the engine changed its folder between tasks");
    }

    List<Path> names() {
        List<Path> names = new ArrayList<>();
        copy.forEach(path -> names.add(path.getFileName()));
        return names;
    }

    PosixFileAttributes state(Path child) throws IOException {
        return copy.getFileAttributeView(child, PosixFileAttributeView.class, NOFOLLOW_LINKS)
                .readAttributes();
    }

    PosixFileAttributeView view() {
        return copy.getFileAttributeView(PosixFileAttributeView.class);
    }

    String nameOf(Path child) {
        return JobPaths.child(name, FileNames.of(held.resolve(child)));
    }

    /**
     * Opens a subfolder. It opens {@code child/.} so that a named pipe cannot block it. That would follow a link, so it
     * then checks that it got the child itself.
     */
    EngineFolderHandle enter(Path child) throws IOException {
        Require.that(depth < MAX_DEPTH, "it has folders deeper than an engine's limit of 128 levels");
        var inner = new EngineFolderHandle(
                copy.newDirectoryStream(child.resolve(".")), held.resolve(child), nameOf(child), depth + 1);
        try {
            PosixFileAttributes opened = inner.view().readAttributes();
            if (!opened.fileKey().equals(state(child).fileKey())) {
                throw changedBetweenTasks();
            }
            if (!opened.permissions().containsAll(OWNERS)) {
                inner.view().setPermissions(OWNERS);
            }
            return inner;
        } catch (IOException e) {
            inner.close();
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        copy.close();
    }
}
