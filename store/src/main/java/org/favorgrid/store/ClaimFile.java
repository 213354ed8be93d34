package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.Hashes;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.WindowsMachine;

/**
 * The marker file behind a {@link MachineClaim}. It lies in the folder {@code in-use} beside the claimed file. Its name
 * gives the machine and the process, and its time shows when that process was last alive. Only the file server's times
 * are compared, so no two clocks need agree.
 *
 * @param machine the same for two processes only if they share the file's locks and mapped pages: one kernel, and one mount
 */
record ClaimFile(Path path, String subject, String machine, String host, String process) {
    private static final String THIS_PROCESS =
            ProcessHandle.current().pid() + "-" + Long.toHexString(System.nanoTime());

    /**
     * The state of another process's claim.
     *
     * @param renewed in milliseconds since 1970
     * @param isLocked its process is known to live. Some network file systems never show that.
     */
    record Status(ClaimFile file, long renewed, boolean isLocked) {}

    /** This process's claim on a file whose folder exists. */
    static ClaimFile own(Path subject) throws IOException {
        Path folder = requireNonNull(subject.toAbsolutePath().getParent()).toRealPath();
        String host = (ThisSystem.IS_WINDOWS ? WindowsMachine.hostName() : kernel("hostname")).replaceAll("[@/]", "-");
        String machine = Long.toHexString(Hashes.of(
                ThisSystem.IS_WINDOWS
                        ? host + WindowsMachine.installationId()
                        : kernel("random/boot_id") + Files.getAttribute(folder, "unix:dev")));
        String name = FileNames.of(subject);
        return new ClaimFile(
                folder.resolve("in-use").resolve(String.join("@", name, machine, host, THIS_PROCESS)),
                name,
                machine,
                host,
                THIS_PROCESS);
    }

    /** What it is called once another machine has taken its process for dead. */
    Path lost() {
        return path.resolveSibling(path.getFileName() + "@lost");
    }

    /** Other machines' claims on that subject in this one's folder. It deletes those that dead processes of this machine left. */
    List<Status> elsewhere(String wanted) throws IOException {
        Path folder = requireNonNull(path.getParent());
        List<Status> found = new ArrayList<>(0);
        for (Path other : Files.isDirectory(folder) ? FileTrees.children(folder) : List.<Path>of()) {
            String[] parts = FileNames.of(other).split("@", -1);
            if (parts.length == 4 && parts[0].equals(wanted) && !parts[3].equals(THIS_PROCESS)) {
                Optional<Status> status = new ClaimFile(other, parts[0], parts[1], parts[2], parts[3]).status();
                if (!parts[1].equals(machine)) {
                    status.ifPresent(found::add);
                } else if (status.filter(seen -> !seen.isLocked()).isPresent()) {
                    Files.deleteIfExists(other);
                }
            }
        }
        return found;
    }

    /** Opening it makes an NFS client ask the server for its time. An empty one has yet to be locked, and does not count. */
    private Optional<Status> status() throws IOException {
        synchronized (ClaimFile.class) {
            try (FileChannel channel = FileChannel.open(path)) {
                // Its process finds this claim in its turn, so the two never both go ahead.
                return channel.size() == 0
                        ? Optional.empty()
                        : Optional.of(new Status(
                                this, Files.getLastModifiedTime(path).toMillis(), channel.tryLock(0, 1, true) == null));
            } catch (NoSuchFileException released) {
                return Optional.empty();
            }
        }
    }

    private static String kernel(String name) throws IOException {
        try (InputStream in = new FileInputStream("/proc/sys/kernel/" + name)) {
            return new String(in.readAllBytes(), UTF_8).strip();
        }
    }
}
