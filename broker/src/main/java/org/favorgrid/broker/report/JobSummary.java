package org.favorgrid.broker.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.journal.TaskTable;

/** Describes a job's state in words, for the end of a run and for {@code favor status}. */
public final class JobSummary {
    private static final int WIDTH = 200;

    private JobSummary() {}

    public static String of(Journal journal, JobStatus status) throws IOException {
        if (status.state() == JobState.REFUSED) {
            return Texts.printable("Job " + status.name() + " was refused: " + status.error() + "\n");
        }
        var text = new StringBuilder();
        List<FailureGroups.Group> failures = FailureGroups.of(journal, status);
        failures.forEach(group -> describe(journal, group, status, text));
        int unlisted = status.failed()
                - failures.stream().mapToInt(FailureGroups.Group::count).sum();
        if (unlisted > 0) {
            text.append(Texts.count(unlisted, "more task")).append(" failed for other causes.\n");
        }
        if (status.state() != JobState.RUNNING) {
            for (TaskTable.Group remark : journal.tasks().byCause(TaskRecord.State.SUCCEEDED, 3, 3)) {
                text.append("Note, ")
                        .append(tasks(remark.first(), remark.count()))
                        .append(": ")
                        .append(Texts.brief(remark.cause(), WIDTH))
                        .append('\n');
                Path aside = journal.folder()
                        .asideOf(
                                remark.first().get(0),
                                journal.tasks()
                                        .find(remark.first().get(0))
                                        .orElseThrow()
                                        .result());
                KeptFiles.place(journal, aside)
                        .ifPresent(place -> text.append("  files: ")
                                .append(KeptFiles.describe(journal, place))
                                .append('\n'));
            }
            Path trash = journal.folder().trashOf(journal.header().orElseThrow().run());
            if (!journal.isSubmitted() && Files.exists(trash)) {
                text.append("Files that were replaced or deleted are in ")
                        .append(trash)
                        .append(" until `favor clean`.\n");
            }
        }
        journal.judged(false)
                .values()
                .forEach(
                        lab -> text.append("Lab ")
                                .append(lab)
                                .append(
                                        " returned a wrong result. It got no more of this job and no credit, and its unchecked results were run again.\n"));
        if (journal.header().orElseThrow().onGrid()) {
            text.append(costs(status.costs()));
        }
        if (status.state() == JobState.RUNNING) {
            OutdatedResults.describeLost(journal, 0)
                    .forEach(line -> text.append(line).append('\n'));
        }
        text.append(outdated(journal));
        if (!status.error().isEmpty()) {
            text.append("Stopped: ").append(status.error()).append('\n');
        }
        text.append(headline(status)).append('\n');
        if (!status.reason().isEmpty()) {
            text.append("Waiting: ").append(status.reason()).append('\n');
        } else if (status.state() != JobState.RUNNING && status.state() != JobState.SUCCEEDED) {
            text.append(howToGoOn(journal, status));
        }
        return Texts.printable(text.toString());
    }

    /** Warns of the results that are kept although they are outdated, or returns nothing. */
    public static String outdated(Journal journal) {
        List<String> lines = OutdatedResults.describeKept(journal);
        return lines.isEmpty()
                ? ""
                : Texts.printable(String.join("\n", lines) + " (Without --only and --only-failed, those run again.)\n");
    }

    private static String howToGoOn(Journal journal, JobStatus status) {
        String selection = journal.selection();
        boolean leftSomeOut =
                !selection.isEmpty() && (status.state() == JobState.INCOMPLETE || status.state() == JobState.FAILED);
        String same = journal.isSubmitted() ? "Submit the job" : "Run the same command";
        return (leftSomeOut
                        ? "%s without %s to resume the whole job: finished tasks are kept.\n"
                                .formatted(same, Texts.brief(selection, 100))
                        : same + " again to resume: finished tasks are kept.\n")
                + (status.failed() > 0
                        ? "With --only-failed just the failed tasks run, even if you have mended a script that others used.\n"
                        : "");
    }

    public static String headline(JobStatus status) {
        var text = new StringBuilder(String.format(
                Locale.ROOT,
                "Job %s %s: %,d of %s succeeded",
                status.name(),
                verb(status.state()),
                status.succeeded(),
                Texts.count(status.total(), "task")));
        if (status.failed() > 0) {
            text.append(String.format(Locale.ROOT, ", %,d failed", status.failed()));
        }
        if (status.state() == JobState.RUNNING) {
            text.append(String.format(Locale.ROOT, ", %,d running, %,d waiting", status.running(), status.waiting()));
        } else if (status.ended() >= status.started()) {
            text.append(" in ").append(Texts.duration(status.ended() - status.started()));
        }
        if (status.state() != JobState.RUNNING && status.waiting() > 0) {
            text.append(String.format(Locale.ROOT, "; %,d did not run", status.waiting()));
        }
        if (!status.resultsByLab().isEmpty() && !status.resultsByLab().keySet().equals(Set.of("local"))) {
            text.append(status.resultsByLab().entrySet().stream()
                    .map(lab -> String.format(Locale.ROOT, "%,d in %s", lab.getValue(), lab.getKey()))
                    .collect(Collectors.joining(", ", " (", ")")));
        }
        if (status.attemptsLost() > 0) {
            text.append("; ")
                    .append(Texts.count(status.attemptsLost(), "attempt"))
                    .append(" lost with a worker");
        }
        return text.append('.').toString();
    }

    private static String costs(JobStatus.Costs costs) {
        return "Inputs: %s sent, %s saved by reuse. Slot time lost: %s to replicas, %s to preemption%s.\n"
                .formatted(
                        Texts.bytes(costs.bytesSent()),
                        Texts.bytes(costs.bytesSaved()),
                        Texts.duration(costs.replicaMillis()),
                        Texts.duration(costs.preemptedMillis()),
                        costs.checkMillis() == 0 ? "" : ", " + Texts.duration(costs.checkMillis()) + " to checks");
    }

    private static String verb(JobState state) {
        return switch (state) {
            case RUNNING -> "is running";
            case SUCCEEDED -> "is done";
            case FAILED -> "failed";
            case INCOMPLETE -> "is incomplete";
            case REFUSED, CANCELLED, INTERRUPTED -> "was " + state.word();
        };
    }

    private static void describe(Journal journal, FailureGroups.Group group, JobStatus status, StringBuilder text) {
        int example = group.tasks().get(0);
        text.append("Failed, ")
                .append(tasks(group.tasks(), group.count()))
                .append(": ")
                .append(Texts.brief(group.cause(), 2 * WIDTH))
                .append('\n');
        text.append(group.line() == 0 ? "  command" : "  line " + group.line())
                .append(": ")
                .append(Texts.brief(group.command(), WIDTH))
                .append('\n');
        if (!group.log().isEmpty()) {
            text.append("  the end of ").append(Texts.brief(group.log(), WIDTH)).append(":\n");
        }
        group.lastWords()
                .lines()
                .forEach(line ->
                        text.append("  | ").append(Texts.brief(line, WIDTH)).append('\n'));
        if (!group.hint().isEmpty()) {
            text.append(group.count() == 1 ? "  " : "  Task " + example + ": ")
                    .append(group.hint())
                    .append('\n');
        }
        if (!group.files().isEmpty()) {
            text.append("  its files are kept aside in ")
                    .append(KeptFiles.describe(journal, group.files()))
                    .append('\n');
        }
        text.append("  more: favor logs ")
                .append(Texts.quoted(status.name()))
                .append(' ')
                .append(example)
                .append('\n');
    }

    private static String tasks(List<Integer> first, int count) {
        String numbers = first.stream().map(String::valueOf).collect(Collectors.joining(", "));
        return count == 1
                ? "task " + numbers
                : Texts.count(count, "task") + " (" + numbers + (count > first.size() ? ", ..." : "") + ")";
    }
}
