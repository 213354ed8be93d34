package org.favorgrid.worker.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.store.FileState;

/**
 * One Linux process, from proc(5). It can end at any moment, and then has no children, memory or files.
 *
 * @param hasOwnProgram it has called exec since it was forked
 * @param cpuTicks with those of the children that it has waited for
 */
record LinuxProcess(
        long pid,
        char state,
        long parent,
        long group,
        long session,
        boolean hasOwnProgram,
        long faults,
        long cpuTicks,
        int threads) {
    /**
     * In bytes.
     *
     * @param own anonymous, in memory or swapped out
     * @param shared mapped from shared memory
     */
    record Memory(long own, long shared) {}

    private static final int FORKED_WITHOUT_EXEC = 0x40;
    private static final long SIGTERM_BIT = 1L << 14;

    /** More than a child of vfork takes before its exec. */
    private static final int FEW_FAULTS = 256;

    static Optional<LinuxProcess> of(long pid) {
        String stat = read(pid, "stat");
        // The name before this may hold anything.
        String[] field = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        return field.length < 18
                ? Optional.empty()
                : Optional.of(new LinuxProcess(
                        pid,
                        field[0].charAt(0),
                        Long.parseLong(field[1]),
                        Long.parseLong(field[2]),
                        Long.parseLong(field[3]),
                        (Long.parseLong(field[6]) & FORKED_WITHOUT_EXEC) == 0,
                        Long.parseLong(field[7]),
                        Arrays.stream(field, 11, 15).mapToLong(Long::parseLong).sum(),
                        Integer.parseInt(field[17])));
    }

    static List<LinuxProcess> all() {
        return names("/proc").stream()
                .filter(name -> Character.isDigit(name.charAt(0)))
                .flatMap(name -> of(Long.parseLong(name)).stream())
                .toList();
    }

    boolean hasEnded() {
        return (state == 'Z' || state == 'X') && threads <= 1;
    }

    boolean isStopped() {
        return state == 'T' || state == 't';
    }

    boolean isAsleep() {
        return state == 'S';
    }

    List<Long> threadIds() {
        return threads == 1
                ? List.of(pid)
                : names("/proc/" + pid + "/task").stream().map(Long::valueOf).toList();
    }

    /** What one of its descriptors is open on, or nothing. */
    String target(String descriptor) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + pid + "/fd", descriptor))
                    .toString();
        } catch (IOException closed) {
            return "";
        }
    }

    /** Whether it has given this pipe to epoll. */
    boolean watches(String pipe) {
        String number = pipe.replaceAll("\\D", "");
        return !number.isEmpty()
                && names("/proc/" + pid + "/fd").stream()
                        .filter(descriptor -> target(descriptor).equals("anon_inode:[eventpoll]"))
                        .anyMatch(descriptor -> read(pid, "fdinfo/" + descriptor)
                                .contains(" ino:" + Long.toHexString(Long.parseLong(number)) + " "));
    }

    List<LinuxProcess> children() {
        List<LinuxProcess> children = new ArrayList<>();
        for (long thread : threadIds()) {
            for (String child : read(pid, "task/" + thread + "/children").split(" ", -1)) {
                if (!child.isEmpty()) {
                    of(Long.parseLong(child)).ifPresent(children::add);
                }
            }
        }
        return children;
    }

    /** Measures its memory quickly, counting in full the pages that it shares with others. */
    Memory resident() {
        String status = read(pid, "status");
        return new Memory(bytes(status, "RssAnon") + bytes(status, "VmSwap"), bytes(status, "RssShmem"));
    }

    /** Measures its share of each page. The kernel walks all its pages for that, and refuses for some processes. */
    Optional<Memory> proportional() {
        String rollup = read(pid, "smaps_rollup");
        if (rollup.isEmpty()) {
            return Optional.empty();
        }
        // Before Linux 5.3 there is only the sum, with the pages of files in it.
        long own = bytes(rollup, rollup.contains("Pss_Anon:") ? "Pss_Anon" : "Pss") + bytes(rollup, "SwapPss");
        // A child of vfork shows its parent's pages as its very own.
        boolean borrows = !hasOwnProgram && faults < FEW_FAULTS;
        return Optional.of(new Memory(
                borrows ? Math.max(0, own - bytes(rollup, "Private_Dirty")) : own, bytes(rollup, "Pss_Shmem")));
    }

    boolean survivesSigterm() {
        String status = read(pid, "status");
        return Stream.of("SigCgt", "SigIgn", "SigBlk")
                .anyMatch(mask -> (Long.parseUnsignedLong(field(status, mask), 16) & SIGTERM_BIT) != 0);
    }

    /** Lists the files that it has open for writing, by their paths as it sees them. */
    List<String> filesOpenForWriting() {
        List<String> files = new ArrayList<>();
        for (String descriptor : names("/proc/" + pid + "/fd")) {
            Path link = Path.of("/proc/" + pid + "/fd", descriptor);
            try {
                if ((FileState.of(link).mode() & 0200) != 0) {
                    files.add(Files.readSymbolicLink(link).toString());
                }
            } catch (IOException closed) {
                // Then it is not open.
            }
        }
        return files;
    }

    private static long bytes(String text, String name) {
        return 1024 * Long.parseLong(field(text, name).replace(" kB", ""));
    }

    private static String field(String text, String name) {
        int at = text.indexOf("\n" + name + ":");
        return at < 0
                ? "0"
                : text.substring(at + name.length() + 2, text.indexOf('\n', at + 1))
                        .strip();
    }

    private static List<String> names(String folder) {
        String[] names = new File(folder).list();
        return names == null ? List.of() : List.of(names);
    }

    static String read(long pid, String file) {
        try (InputStream in = new FileInputStream("/proc/" + pid + "/" + file)) {
            return new String(in.readNBytes(Integer.MAX_VALUE), ISO_8859_1);
        } catch (IOException endedOrHidden) {
            return "";
        }
    }
}
