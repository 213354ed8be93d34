package org.favorgrid.worker.sandbox;

import java.util.ArrayList;
import java.util.List;

/**
 * Builds the command that seals a program in bubblewrap, behind the {@link SystemCallFilter} and with a /dev/shm of limited size.
 *
 * <p>It uses only options that bubblewrap 0.4.0 has. That version cannot give a tmpfs a size, and Java cannot pass it the filter's
 * descriptor. So a shell in a namespace of its own first mounts the tmpfs and opens the filter, and then becomes bubblewrap.
 */
final class SealedCommand {
    /** Where that shell mounts the tmpfs. Every machine has this folder, and the sandbox needs nothing from it. */
    private static final String STAGE = "/dev/pts";

    private static final String PREPARE = "command -p mount -n -i -c -t tmpfs -o \"$1\" shm " + STAGE + " && f=" + STAGE
            + "/filter && printf \"$2\" >$f && exec 3<$f && command -p rm $f && shift 2 && exec \"$@\"";

    private static final String FILTER = forPrintf(SystemCallFilter.compile());

    /** Each file takes about a kilobyte of the kernel's memory, even when it is empty. */
    private static final int MAX_SHARED_FILES = 65_536;

    /** It lets a task pass its limit on memory, so that the worker sees that and can say so. */
    private static final long SHARED_SLACK_BYTES = 1 << 20;

    private SealedCommand() {}

    /**
     * Returns the command, which lacks only the program to run.
     *
     * @param options bubblewrap's options for what the program sees
     * @param devices its options for further devices in /dev
     * @param memoryBytes what /dev/shm may hold, or zero for half of the machine's memory
     */
    static List<String> of(List<String> options, List<String> devices, long memoryBytes) {
        String size = memoryBytes == 0 ? "50%" : Long.toString(memoryBytes + SHARED_SLACK_BYTES);
        List<String> command = new ArrayList<>(List.of("unshare", "-Urm", "/bin/sh", "-c", PREPARE, "sh"));
        command.addAll(List.of("nosuid,nodev,nr_inodes=" + MAX_SHARED_FILES + ",size=" + size, FILTER));
        command.addAll(Bubblewrap.commandWithoutEnvironment());
        command.addAll(List.of("--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000"));
        command.addAll(List.of("--cap-drop", "ALL", "--seccomp", "3", "--hostname", "favor"));
        command.addAll(options);
        command.addAll(List.of("--proc", "/proc", "--dev", "/dev", "--bind", STAGE, "/dev/shm"));
        command.addAll(devices);
        command.addAll(List.of("--remount-ro", "/dev", "--remount-ro", "/"));
        return command;
    }

    private static String forPrintf(byte[] bytes) {
        var escaped = new StringBuilder();
        for (byte each : bytes) {
            escaped.append('\\').append(Integer.toOctalString(each & 0xff));
        }
        return escaped.toString();
    }
}
