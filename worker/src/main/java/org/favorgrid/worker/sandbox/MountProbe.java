package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.fuse.FuseDevice;

/** Finds out whether a job folder can be mounted on this machine, by mounting an empty one. */
final class MountProbe {
    private static final int UID = own("uid");

    static final boolean IS_ROOT = UID == 0;

    private MountProbe() {}

    /**
     * Returns the options that make tasks run as the user, since bubblewrap starts as root in the mount's namespace.
     */
    static List<String> asUser() {
        return IS_ROOT
                ? List.of()
                : List.of(
                        "--unshare-user",
                        "--uid",
                        Integer.toString(UID),
                        "--gid",
                        Integer.toString(own("gid")),
                        "--cap-drop",
                        "ALL");
    }

    /** Says why a mount fails under this sandbox command, if it does. The command lacks only the program to run. */
    static Optional<String> whyNot(List<String> sandbox) {
        Optional<String> unusable = FuseDevice.whyUnusable();
        if (unusable.isPresent()) {
            return unusable;
        }
        try {
            Path mountPoint = Files.createTempDirectory("favor-trial");
            try {
                return tryAt(mountPoint, sandbox);
            } finally {
                Files.delete(mountPoint);
            }
        } catch (IOException e) {
            return Optional.of(FileTrees.describe(e));
        }
    }

    private static Optional<String> tryAt(Path mountPoint, List<String> sandbox) throws IOException {
        List<String> command = new ArrayList<>(FuseDevice.mountCommand(mountPoint, IS_ROOT));
        command.addAll(sandbox);
        command.add("/bin/true");
        Process trial = new ProcessBuilder(command).start();
        try {
            // Nothing looks into the mount, so it needs no server.
            FuseDevice.takeFrom(trial).close();
            return Bubblewrap.complaintOf(trial, trial.getErrorStream());
        } finally {
            trial.destroyForcibly();
        }
    }

    private static int own(String attribute) {
        try {
            return (int) Files.getAttribute(Path.of("/proc/self"), "unix:" + attribute);
        } catch (IOException noProc) {
            return -1;
        }
    }
}
