package org.favorgrid.worker.workspace;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.store.FileNames;
import org.jspecify.annotations.Nullable;

/**
 * Lists a folder and leaves its access time alone. In a copied job folder that time tells whether the task listed it, so an
 * ordinary listing by the worker would make the task depend on every task that adds a file there. Java cannot ask for this.
 */
final class TracelessListing {
    // These numbers are the same on all 64-bit architectures that Java runs on.
    private static final int READ_WITHOUT_ACCESS_TIME = 01000000;
    private static final int CLOSE_ON_EXEC = 02000000;
    private static final int NAME_OFFSET = 19;

    private static final class Libc {
        static {
            Native.register(Libc.class, "c");
        }

        static native int open(byte[] path, int flags);

        static native @Nullable Pointer fdopendir(int descriptor);

        static native @Nullable Pointer readdir(Pointer folder);

        static native int closedir(Pointer folder);

        static native int close(int descriptor);
    }

    private TracelessListing() {}

    /** Gives the action each child. Where the system allows no such listing, it makes an ordinary one. */
    static void forEach(Path folder, Consumer<Path> action) throws IOException {
        Pointer open = ThisSystem.IS_WINDOWS ? null : open(folder);
        if (open == null) {
            try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
                children.forEach(action);
            } catch (DirectoryIteratorException e) {
                throw e.getCause();
            }
            return;
        }
        try {
            for (Pointer entry = Libc.readdir(open); entry != null; entry = Libc.readdir(open)) {
                String name = nameOf(entry);
                if (!name.equals(".") && !name.equals("..")) {
                    action.accept(FileNames.resolve(folder, name));
                }
            }
        } finally {
            Libc.closedir(open);
        }
    }

    private static @Nullable Pointer open(Path folder) {
        try {
            // With "/." it cannot be a pipe that a task has just put there, on which this would wait.
            int descriptor = Libc.open(
                    FileNames.toBytes(textOf(folder.toAbsolutePath()) + "/.\0"),
                    READ_WITHOUT_ACCESS_TIME | CLOSE_ON_EXEC);
            Pointer open = descriptor < 0 ? null : Libc.fdopendir(descriptor);
            if (open == null && descriptor >= 0) {
                Libc.close(descriptor);
            }
            return open;
        } catch (LinkageError withoutJna) {
            return null;
        }
    }

    /** Unlike {@link Path#toString}, it keeps bytes that are not UTF-8. */
    private static String textOf(Path path) {
        Path parent = path.getParent();
        return parent == null ? "" : textOf(parent) + "/" + FileNames.of(path);
    }

    private static String nameOf(Pointer entry) {
        return FileNames.ofBytes(entry.getByteArray(NAME_OFFSET, (int) entry.indexOf(NAME_OFFSET, (byte) 0)));
    }
}
