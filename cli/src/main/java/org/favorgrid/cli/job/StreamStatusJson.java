package org.favorgrid.cli.job;

import java.util.List;
import java.util.Optional;
import org.favorgrid.broker.journal.ItemRecord;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.protocol.StreamStats;
import org.jspecify.annotations.Nullable;

/** A stream's figures as scripts read them. The names are fixed. */
record StreamStatusJson(
        @Nullable Double deadlineSeconds,
        double arrivalsPerSecond,
        @Nullable String advice,
        Figures items,
        List<Figures> stages,
        List<Aside> setAside) {
    private static final int MAX_ASIDE = 100;

    /** The name is null for all stages together. */
    record Figures(
            @Nullable String name,
            long backlog,
            int running,
            long done,
            long setAside,
            long misses,
            Seconds latency,
            int moreSlots,
            @Nullable String limitedBy) {
        static Figures of(StreamStats.Row row) {
            StreamStats.Latency latency = row.latency();
            return new Figures(
                    row.name().isEmpty() ? null : row.name(),
                    row.backlog(),
                    row.running(),
                    row.done(),
                    row.setAside(),
                    row.misses(),
                    new Seconds(latency.p50() / 1000.0, latency.p95() / 1000.0, latency.p99() / 1000.0),
                    row.moreSlots(),
                    switch (row.limit()) {
                        case NONE -> null;
                        case SLOTS -> "slots";
                        case JOBS -> "jobs";
                        case TASK_TIME -> "taskTime";
                    });
        }
    }

    record Seconds(double p50, double p95, double p99) {}

    record Aside(String item, String stage, String cause, String lastWords, String hint, String files) {
        static Aside of(ItemRecord.SetAside aside) {
            ItemRecord.Trouble trouble = aside.trouble();
            return new Aside(
                    aside.item().origin(),
                    aside.item().stage(),
                    trouble.cause(),
                    trouble.lastWords(),
                    trouble.hint(),
                    trouble.files());
        }
    }

    /** Empty for a job that is no stream. */
    static Optional<StreamStatusJson> of(Journal journal, JobStatus status) {
        return StreamStatusText.figures(journal, status)
                .map(figures -> new StreamStatusJson(
                        figures.deadlineMillis() == 0 ? null : figures.deadlineMillis() / 1000.0,
                        figures.perSecond(),
                        figures.advice().isEmpty() ? null : figures.advice(),
                        Figures.of(figures.whole()),
                        figures.stages().stream().map(Figures::of).toList(),
                        journal.items().aside(Long.MAX_VALUE, MAX_ASIDE).stream()
                                .map(Aside::of)
                                .toList()));
    }
}
