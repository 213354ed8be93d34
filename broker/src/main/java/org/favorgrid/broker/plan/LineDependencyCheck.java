package org.favorgrid.broker.plan;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.favorgrid.base.Glob;
import org.favorgrid.protocol.JobPaths;

/**
 * Refuses a line that reads a file which an earlier line writes, with no {@code wait} between them. It goes by the
 * lines' text; dependencies that show only at run time are left to {@code DependencyDetector}.
 */
final class LineDependencyCheck {
    private static final int MAX_WRITES = 100_000;

    /** So many paths are tried against one pattern. */
    private static final int MAX_TRIED = 1000;

    private static final Pattern NUMBER = Pattern.compile("[0-9.]+");

    private record Writer(int line, int task) {}

    private final NavigableMap<String, Writer> written = new TreeMap<>();

    /** The same paths. Most words are none of them, which the tree is slow to tell. */
    private final Set<String> paths = new HashSet<>();

    void passBarrier() {
        written.clear();
        paths.clear();
    }

    /** Throws IllegalArgumentException if the task depends on an earlier one. */
    void add(int task, int line, TaskFiles files) {
        for (String pattern : written.isEmpty() ? List.<String>of() : files.reads()) {
            writerOf(pattern).ifPresent(earlier -> {
                Writer writer = earlier.getValue();
                throw new IllegalArgumentException(
                        writer.line() == line
                                ? "task %d reads %s, which task %d writes, and tasks do not see each other's files. Give each task files of its own."
                                        .formatted(task, earlier.getKey(), writer.task())
                                : "it reads %s, which line %d writes, and lines run at the same time. Put a line that is just `wait` between the two."
                                        .formatted(earlier.getKey(), writer.line()));
            });
        }
        for (List<String> targets :
                List.of(files.paths().writes(), files.paths().appends())) {
            for (String target : targets) {
                if (written.size() < MAX_WRITES && paths.add(target)) {
                    written.put(target, new Writer(line, task));
                }
            }
        }
    }

    private Optional<Map.Entry<String, Writer>> writerOf(String pattern) {
        if (!Glob.isPattern(pattern)) {
            String path = Glob.unescape(pattern);
            // A number is far more often an argument than a file.
            return paths.contains(path) && !NUMBER.matcher(path).matches()
                    ? Optional.of(written.ceilingEntry(path))
                    : Optional.empty();
        }
        String start = Glob.literalStart(pattern);
        return written.subMap(start, start + Character.MAX_VALUE).entrySet().stream()
                .limit(MAX_TRIED)
                .filter(write ->
                        Glob.covers(pattern, write.getKey()) && !Glob.covers(pattern, JobPaths.parent(write.getKey())))
                .findFirst();
    }
}
