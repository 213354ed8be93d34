package org.favorgrid.worker.process;

import java.util.List;
import java.util.Set;

/**
 * Whether a process of a tree is waiting to read from a given pipe. This is how the end of an engine's task is seen.
 *
 * @param pid the process that reads it, or zero
 */
public record PipeReadState(Way way, long pid) {
    public enum Way {
        NONE,
        /** It is blocked in a read, so it has taken all that was written, and asks for more. */
        READS,
        /** An event loop watches the pipe, which says nothing of whether it has work in hand. */
        WATCHES,
        /** The system does not show what its processes wait for. */
        HIDDEN
    }

    /** The numbers of read and readv. Newer processors share one table. */
    private static final Set<String> READ_CALLS = switch (System.getProperty("os.arch")) {
        case "amd64", "x86_64" -> Set.of("0", "19");
        case "x86", "i386", "arm", "ppc64le", "s390x" -> Set.of("3", "145");
        default -> Set.of("63", "65");
    };

    /** The pipe is named as in /proc, such as {@code pipe:[7]}. */
    static PipeReadState among(List<LinuxProcess> members, String pipe) {
        boolean hidden = !members.isEmpty();
        boolean watched = false;
        for (LinuxProcess member : members) {
            for (long thread : member.threadIds()) {
                // In this order, since a thread that has just been woken still shows the call that it slept in.
                boolean asleep =
                        LinuxProcess.of(thread).filter(LinuxProcess::isAsleep).isPresent();
                String[] call = LinuxProcess.read(thread, "syscall").split(" ", -1);
                hidden &= asleep && call[0].isEmpty();
                if (asleep && READ_CALLS.contains(call[0]) && pipe.equals(member.target(descriptor(call[1])))) {
                    return new PipeReadState(Way.READS, member.pid());
                }
            }
            watched |= member.isAsleep() && member.watches(pipe);
        }
        return new PipeReadState(hidden ? Way.HIDDEN : watched ? Way.WATCHES : Way.NONE, 0);
    }

    private static String descriptor(String hex) {
        return Integer.toString((int) Long.parseUnsignedLong(hex.substring(2), 16));
    }
}
