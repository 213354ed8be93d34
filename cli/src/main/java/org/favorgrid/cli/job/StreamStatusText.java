package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.favorgrid.base.TextTable;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.JobDetails;
import org.favorgrid.broker.report.StreamSummary;
import org.favorgrid.cli.console.CsvOutput;
import org.favorgrid.client.StoredJob;
import org.favorgrid.protocol.StreamStats;

/** A stream's figures as {@code favor status} shows them. */
final class StreamStatusText {
    private static final int PAGE = 100;

    private StreamStatusText() {}

    /** For a stream, its table of stages and its summary; for another job, the summary. */
    static String summary(Journal journal, JobStatus status) throws IOException {
        Optional<StreamStats> figures = figures(journal, status);
        return figures.isPresent()
                ? table(figures.get()) + "\n" + JobDetails.idLine(journal, status)
                        + StreamSummary.of(journal, status, figures.get())
                : JobDetails.summary(journal, status);
    }

    /** One row for each item that is set aside. */
    static void printAside(Journal journal) throws IOException {
        try (var csv = new CsvOutput(List.of("item", "stage", "cause", "last_words", "files"))) {
            for (var page = journal.items().aside(Long.MAX_VALUE, PAGE);
                    !page.isEmpty();
                    page = journal.items()
                            .aside(page.get(page.size() - 1).item().id(), PAGE)) {
                for (StreamStatusJson.Aside aside :
                        page.stream().map(StreamStatusJson.Aside::of).toList()) {
                    csv.print(List.of(aside.item(), aside.stage(), aside.cause(), aside.lastWords(), aside.files()));
                }
            }
        }
    }

    /** Empty for a job that is no stream. */
    static Optional<StreamStats> figures(Journal journal, JobStatus status) {
        return Optional.of(journal.stream().figures())
                .filter(StreamStats::isStream)
                .map(figures -> status.state() == JobState.RUNNING ? figures : figures.stopped());
    }

    private static TextTable table(StreamStats figures) {
        var table = new TextTable(
                "STAGE", "BACKLOG", "RUNNING", "DONE", "SET ASIDE", "P50", "P95", "P99", "MISSES", "MORE SLOTS");
        for (StreamStats.Row row : figures.rows()) {
            LongFunction<String> time = millis -> row.done() == 0 ? "-" : Texts.duration(millis);
            table.add(
                    row.name().isEmpty() ? "(all)" : row.name(),
                    row.backlog(),
                    row.running(),
                    row.done(),
                    row.setAside(),
                    time.apply(row.latency().p50()),
                    time.apply(row.latency().p95()),
                    time.apply(row.latency().p99()),
                    row.misses(),
                    row.moreSlots());
        }
        return table;
    }

    static String summary(StoredJob job) throws IOException {
        try (Journal journal = Journal.watch(job.folder())) {
            return summary(journal, job.status());
        }
    }
}
