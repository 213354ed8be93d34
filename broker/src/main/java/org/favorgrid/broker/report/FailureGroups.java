package org.favorgrid.broker.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.journal.TaskTable;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.TaskFailure;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/** Groups a job's failed tasks by cause, and gives the details of one example from each group. */
public final class FailureGroups {
    /**
     * Tasks that failed alike.
     *
     * @param tasks the first few; the rest is about the first of them
     * @param log the file that {@code lastWords} is from, or nothing for standard error
     * @param files where that attempt's files are kept, as {@link KeptFiles#place} says; or nothing
     */
    public record Group(
            String cause,
            int count,
            List<Integer> tasks,
            int line,
            String command,
            int exitStatus,
            String where,
            String log,
            String lastWords,
            String hint,
            String files) {
        public Group withFiles(String other) {
            return new Group(cause, count, tasks, line, command, exitStatus, where, log, lastWords, hint, other);
        }
    }

    private static final int TASKS_NAMED = 8;
    private static final int LAST_LINES = 8;
    private static final int LAST_BYTES = 4096;

    private FailureGroups() {}

    public static List<Group> of(Journal journal, JobStatus status) throws IOException {
        return of(journal, status, TASKS_NAMED);
    }

    /** Each group names at most so many of its tasks. */
    public static List<Group> of(Journal journal, JobStatus status, int tasksNamed) throws IOException {
        List<Group> groups = new ArrayList<>();
        if (status.failed() == 0) {
            return groups;
        }
        for (TaskTable.Group group :
                journal.tasks().byCause(TaskRecord.State.FAILED, TaskFailure.MAX_GROUPS, tasksNamed)) {
            TaskRecord task = journal.tasks().find(group.first().get(0)).orElseThrow();
            groups.add(of(journal, Path.of(status.folder()), task, group.count(), group.first()));
        }
        return groups;
    }

    /** Describes a group, with this failed task as its example. */
    public static Group of(Journal journal, Path folder, TaskRecord task, int count, List<Integer> first)
            throws IOException {
        var hints =
                new FailureHints(journal, folder, journal.header().orElseThrow().onGrid());
        AttemptRecord attempt = journal.attempts().find(task.result()).orElseThrow();
        Path aside = journal.folder().asideOf(task.number(), task.result());
        String log = task.paths().logs().stream()
                .filter(path -> FileNames.resolve(aside, JobPaths.forKeeping(path))
                                .toFile()
                                .length()
                        > 0)
                .findFirst()
                .orElse("");
        String words;
        if (log.isEmpty()) {
            words = tail(
                    () -> journal.attempts().blobsOf(task.result()).open(attempt.stderr()),
                    attempt.stderr().size());
        } else {
            Path file = FileNames.resolve(aside, JobPaths.forKeeping(log));
            words = tail(() -> Files.newInputStream(file), Files.size(file));
        }
        List<String> lines = words.lines().filter(line -> !line.isBlank()).toList();
        return new Group(
                attempt.cause(),
                count,
                first,
                task.line(),
                task.command(),
                attempt.exitStatus(),
                attempt.labName() + "/" + attempt.site().worker(),
                JobPaths.forUser(log),
                String.join("\n", lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size())),
                hints.about(task, attempt, words + "\n" + attempt.cause()).orElse(""),
                KeptFiles.place(journal, aside).orElse(""));
    }

    private static String tail(IOSupplier<InputStream> opener, long size) throws IOException {
        try (InputStream stream = opener.get()) {
            stream.skipNBytes(Math.max(0, size - LAST_BYTES));
            return Texts.printable(new String(stream.readNBytes(LAST_BYTES), UTF_8));
        } catch (Blobs.MismatchException | NoSuchFileException e) {
            return "(" + FileTrees.describe(e) + ")";
        }
    }
}
