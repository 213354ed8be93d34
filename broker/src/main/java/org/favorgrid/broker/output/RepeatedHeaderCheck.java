package org.favorgrid.broker.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.protocol.ManifestEntry;

/**
 * Detects tasks that each write a header to the same empty table, where only the first would have done so under bash. The file
 * system cannot see a program check whether a file is empty, so this can be told only from what the tasks wrote.
 */
final class RepeatedHeaderCheck {
    private static final int HEAD_BYTES = 16 * 1024;

    private record Header(int task, Optional<String> line) {}

    private final Journal journal;

    /** For each path, the header of the first task that appended to it in this phase. */
    private final Map<String, Header> first = new LruMap<>(1024);

    RepeatedHeaderCheck(Journal journal) {
        this.journal = journal;
    }

    void beginPhase() {
        first.clear();
    }

    /**
     * Returns why the task fails, if its append repeats another task's header. The file must have been empty or absent
     * when the task's phase began.
     */
    Optional<String> refusal(TaskRecord task, ManifestEntry append) throws IOException {
        Optional<String> header = headerOf(task.result(), append);
        if (header.isEmpty()) {
            return Optional.empty();
        }
        return firstTo(append.path(), task.phase())
                .filter(other -> other.task() != task.number() && other.line().equals(header))
                .map(other ->
                        "it repeats the header that task %d put in %s, since each found that empty; write the header on a line of its own, and put a line that is just `wait` after it"
                                .formatted(other.task(), append.path()));
    }

    private Optional<Header> firstTo(String path, int phase) throws IOException {
        OptionalInt task = first.containsKey(path)
                ? OptionalInt.empty()
                : journal.appends().firstAppender(path, phase);
        if (task.isPresent()) {
            long attempt = journal.tasks().find(task.getAsInt()).orElseThrow().result();
            for (ManifestEntry output :
                    journal.attempts().find(attempt).orElseThrow().outputs().entries()) {
                if (output.path().equals(path)) {
                    first.put(path, new Header(task.getAsInt(), headerOf(attempt, output)));
                }
            }
        }
        return Optional.ofNullable(first.get(path));
    }

    /** Returns the first appended line, if it has several columns and the second line has as many. */
    private Optional<String> headerOf(long attempt, ManifestEntry append) throws IOException {
        try (InputStream in = journal.attempts().blobsOf(attempt).open(append.blob())) {
            List<String> lines = new String(in.readNBytes(HEAD_BYTES), ISO_8859_1)
                    .lines()
                    .limit(2)
                    .toList();
            return lines.size() == 2
                            && separators(lines.get(0)) > 0
                            && separators(lines.get(0)) == separators(lines.get(1))
                    ? Optional.of(lines.get(0))
                    : Optional.empty();
        }
    }

    private static long separators(String line) {
        return line.chars().filter(c -> c == ',' || c == ';' || c == '\t').count();
    }
}
