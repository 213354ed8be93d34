package org.favorgrid.worker.workspace.mount;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.favorgrid.base.LruMap;

/**
 * Recognizes the folder listings that Python makes when it looks for modules. Every Python task lists its script's
 * folder, which is often where other tasks leave their results. If that counted as reading them, no such job could run.
 *
 * <p>Python's importer lists a folder once, and again only when its time has changed, always by its absolute path. A listing that
 * cannot be shown to be of this kind counts as a script's.
 */
final class PythonImportDetector {
    private record Listing(int pid, long folder, long modified) {}

    private static final int TRIES = 1000;

    private final Set<Listing> earlier = Collections.newSetFromMap(new LruMap<>(4096));

    /**
     * Says whether this listing is a search for modules. The process must still be in the call that opens the folder.
     */
    boolean isSearch(int pid, Inode folder, BooleanSupplier holdsModules) {
        Path process = Path.of("/proc/" + pid);
        try {
            return String.valueOf(Files.readSymbolicLink(process.resolve("exe")).getFileName())
                            .matches("python.*|pypy.*|platform-python.*")
                    && opensAbsolutePath(process)
                    && earlier.add(new Listing(pid, folder.id, folder.modified))
                    && (holdsModules.getAsBoolean() || (folder.origin.isEmpty() && !runsAScript(process)));
        } catch (IOException | IllegalArgumentException notToBeSeen) {
            return false;
        }
    }

    void forget() {
        earlier.clear();
    }

    /** With -c or -m, the current folder is searched in place of a script's. */
    private static boolean runsAScript(Path process) throws IOException {
        return Files.readString(process.resolve("cmdline"), ISO_8859_1).contains(".py\0");
    }

    private static boolean opensAbsolutePath(Path process) throws IOException {
        for (int tries = 0; tries < TRIES; tries++) {
            // The number of the call and its arguments, of which the path is the second; or "running", until it has
            // gone to sleep.
            String[] call =
                    Files.readString(process.resolve("syscall"), ISO_8859_1).split(" ", -1);
            if (call.length > 2) {
                try (FileChannel memory = FileChannel.open(process.resolve("mem"))) {
                    ByteBuffer first = ByteBuffer.allocate(1);
                    return memory.read(first, Long.decode(call[2])) == 1 && first.get(0) == '/';
                }
            }
            LockSupport.parkNanos(20_000);
        }
        return false;
    }
}
