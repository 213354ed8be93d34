package org.favorgrid.worker.cgroup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One control group, through the files of its folder.
 *
 * @param controllers those that limit it. A limit of any other is left unset, as is a limit of zero.
 */
record Cgroup(Path folder, Set<String> controllers) {
    static final String CPU = "cpu";
    static final String MEMORY = "memory";
    static final String PROCESSES = "pids";

    /** PID_MAX_LIMIT, above which the kernel refuses a limit. */
    private static final long MAX_PROCESSES = 4_194_304;

    private static final long CPU_PERIOD_MICROS = 100_000;

    Cgroup child(String name) throws IOException {
        return new Cgroup(Files.createDirectories(folder.resolve(name)), controllers);
    }

    /** Lets its children have limits. The kernel refuses while it has processes of its own. */
    void delegate() throws IOException {
        write(
                "cgroup.subtree_control",
                controllers.stream().sorted().map(name -> "+" + name).collect(Collectors.joining(" ")));
    }

    void add(long pid) throws IOException {
        write("cgroup.procs", pid);
    }

    /** It may use as much swap again, so that a suspended task can still make way for the owner's programs. */
    void limitMemory(long bytes) throws IOException {
        if (bytes > 0 && controllers.contains(MEMORY)) {
            write("memory.max", bytes);
            if (Files.exists(folder.resolve("memory.swap.max"))) {
                write("memory.swap.max", bytes);
            }
        }
    }

    void limitProcesses(long count) throws IOException {
        if (count > 0 && controllers.contains(PROCESSES)) {
            write("pids.max", Math.min(count, MAX_PROCESSES));
        }
    }

    void limitCpu(int cores) throws IOException {
        if (cores > 0 && controllers.contains(CPU)) {
            write("cpu.max", (cores * CPU_PERIOD_MICROS) + " " + CPU_PERIOD_MICROS);
        }
    }

    /** Says whether an event of a controller has ever happened in it. Without that controller, it has no such file. */
    boolean hasSeen(String controller, String event) throws IOException {
        if (!folder.resolve(controller + ".events").toFile().exists()) {
            return false;
        }
        List<String> words = words(controller + ".events");
        return words.contains(event) && !words.get(words.indexOf(event) + 1).equals("0");
    }

    List<String> words(String file) throws IOException {
        // A channel would be closed by an interruption, with which a slot's thread is told of a kill.
        try (InputStream in = new FileInputStream(folder.resolve(file).toFile())) {
            String text = new String(in.readNBytes(Integer.MAX_VALUE), US_ASCII).strip();
            return text.isEmpty() ? List.of() : List.of(text.replace('\n', ' ').split(" ", -1));
        }
    }

    private void write(String file, Object value) throws IOException {
        Files.writeString(folder.resolve(file), value.toString(), US_ASCII);
    }
}
