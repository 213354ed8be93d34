package org.favorgrid.broker.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.usage.DependencyDetector;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileNames;

/**
 * Suggests a remedy for a failed task. It goes by the files that the task looked for, or else by its error messages.
 */
final class FailureHints {
    private static final Pattern NETWORK = Pattern.compile(
            "could not resolve|unable to resolve|name resolution|network is unreachable|name or service not known|unknownhost"
                    + "|couldn't connect|failed to connect|connection refused",
            Pattern.CASE_INSENSITIVE);

    /** What ssh and sudo say in a user namespace, where root's files seem to be nobody's; and what programs say of a shared lock or socket. */
    private static final Pattern NEEDS_REAL_FOLDER = Pattern.compile(
            "bad owner or permissions|sudo: .*(no new privileges|must be owned by uid 0|effective uid is not 0)|database is locked|no such device or address",
            Pattern.CASE_INSENSITIVE);

    /** What cmd and PowerShell say, in English, of a program that they cannot find. */
    private static final Pattern NOT_ON_WINDOWS =
            Pattern.compile("as an internal or external command|as the name of a cmdlet");

    private final Journal journal;
    private final Path folder;
    private final boolean onGrid;

    FailureHints(Journal journal, Path folder, boolean onGrid) {
        this.journal = journal;
        this.folder = folder;
        this.onGrid = onGrid;
    }

    Optional<String> about(TaskRecord task, AttemptRecord attempt, String words) throws IOException {
        FileUsage usage = attempt.used();
        // A status of 0 means that the cause is the broker's, and has its own remedy.
        Optional<String> ofFiles = attempt.exitStatus() == 0
                ? Optional.empty()
                : DependencyDetector.explain(journal, task, usage)
                        .map(cause -> "I" + cause.substring(1) + ".")
                        .or(() -> aboutFiles(task, usage));
        if (ofFiles.isPresent()) {
            return ofFiles;
        }
        if (NOT_ON_WINDOWS.matcher(words).find()) {
            return Optional.of(
                    "The Windows worker lacks that program. Send it as an input, or choose workers that have it with --require.");
        }
        if (NEEDS_REAL_FOLDER.matcher(words).find()) {
            return Optional.of(
                    "It seems to need the real folder or your real account, as ssh, sudo and shared locks do. Run the job with --in-place.");
        }
        if (onGrid && NETWORK.matcher(words).find()) {
            return Optional.of(
                    "It seems to need the network, which tasks on workers do not have. Fetch what it needs first, or run with --local.");
        }
        if (onGrid && words.contains("Read-only file system")) {
            return Optional.of(
                    "On a worker, a task can write only in the job folder, in $TMPDIR and at the paths that -o gives.");
        }
        return onGrid && words.contains("command not found")
                ? Optional.of(
                        "The worker lacks that program. Install it there, or put it in the job folder and call it as ./PROGRAM.")
                : Optional.empty();
    }

    private Optional<String> aboutFiles(TaskRecord task, FileUsage usage) {
        boolean listed = task.transfers() instanceof TaskTransfers.Listed;
        for (FileUse use : usage.uses()) {
            String path = use.path();
            if (use.kind() == FileUse.Kind.WITHHELD) {
                return Optional.of(
                        "It looked for %s, which was not sent. Add -i %s.".formatted(path, Texts.quoted(path)));
            }
            if (use.kind() == FileUse.Kind.MISSING
                    && journal.files()
                            .written(path)
                            .filter(write -> write.content()
                                    .equals(ManifestEntry.deleted(path).content()))
                            .isPresent()) {
                return Optional.of("It looked for %s, which this job has removed. That may still be in %s."
                        .formatted(
                                path,
                                journal.isSubmitted()
                                        ? "the folder that you submitted"
                                        : journal.folder().trash()));
            }
            if (use.kind() == FileUse.Kind.MISSING
                    && journal.files().written(path).isEmpty()
                    && (journal.isSubmitted()
                            ? journal.stayed().covers(path)
                            : Files.exists(FileNames.resolve(folder, path)))) {
                return Optional.of(
                        listed
                                ? "It looked for " + path
                                        + ", which was not sent. List it among the inputs in the job's file."
                                : "It looked for %s, which tasks do not see. If .favorignore lists it, add -i %s."
                                        .formatted(path, Texts.quoted(path)));
            }
        }
        return Optional.empty();
    }
}
