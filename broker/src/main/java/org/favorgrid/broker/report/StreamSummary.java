package org.favorgrid.broker.report;

import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.ItemRecord;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.protocol.StreamStats;

/** Describes a stream's state in words, for its progress line, the end of a run and {@code favor status}. */
public final class StreamSummary {
    private static final int WIDTH = 200;
    private static final int ASIDE_SHOWN = 5;

    private StreamSummary() {}

    /** What goes below the table of stages. */
    public static String of(Journal journal, JobStatus status, StreamStats stats) {
        var text = new StringBuilder();
        if (stats.whole().setAside() > 0) {
            List<ItemRecord.SetAside> latest = journal.items().aside(Long.MAX_VALUE, ASIDE_SHOWN);
            latest.forEach(aside -> text.append(describe(aside)));
            if (stats.whole().setAside() > latest.size()) {
                text.append("`favor status ")
                        .append(Texts.quoted(status.name()))
                        .append(" --csv` lists all that are set aside.\n");
            }
            text.append("To try them again: favor stream ")
                    .append(Texts.quoted(status.source()))
                    .append(" --retry\n");
        }
        if (Files.exists(journal.folder().trash())) {
            text.append("The latest files that were replaced or deleted are in ")
                    .append(journal.folder().trash())
                    .append(".\n");
        }
        if (!status.error().isEmpty()) {
            text.append("Stopped: ").append(status.error()).append('\n');
        }
        String verb = switch (status.state()) {
            case RUNNING -> "is running";
            case SUCCEEDED -> "is done";
            case FAILED -> status.error().isEmpty() ? "has ended" : "failed";
            case INCOMPLETE, REFUSED, CANCELLED, INTERRUPTED ->
                "was " + status.state().word();
        };
        text.append("Stream ")
                .append(status.name())
                .append(' ')
                .append(verb)
                .append(": ")
                .append(counts(stats, status.state() == JobState.RUNNING))
                .append(".\n");
        if (!stats.advice().isEmpty()) {
            text.append("Behind: ").append(stats.advice()).append(".\n");
        }
        if (!status.reason().isEmpty()) {
            text.append("Waiting: ").append(status.reason()).append('\n');
        }
        return Texts.printable(text.toString());
    }

    /** One line for a stream that runs. */
    public static String progress(StreamStats stats) {
        StreamStats.Row all = stats.whole();
        return counts(stats, true)
                + (all.done() == 0
                        ? ""
                        : ", p99 " + Texts.duration(all.latency().p99()))
                + (stats.advice().isEmpty() ? "" : "; " + stats.advice());
    }

    /** Announces an item that was set aside, in one line that is safe for a terminal. */
    public static String announce(ItemRecord.SetAside aside) {
        return headline(aside)
                + aside.trouble()
                        .lastWords()
                        .lines()
                        .reduce((earlier, last) -> last)
                        .map(last -> " (" + Texts.brief(last, WIDTH) + ")")
                        .orElse("")
                + "\n";
    }

    private static String headline(ItemRecord.SetAside aside) {
        return "Set aside at stage %s, %s: %s"
                .formatted(
                        aside.item().stage(),
                        Texts.brief(aside.item().origin(), WIDTH),
                        Texts.brief(aside.trouble().cause(), 2 * WIDTH));
    }

    private static String describe(ItemRecord.SetAside aside) {
        ItemRecord.Trouble trouble = aside.trouble();
        var text = new StringBuilder(headline(aside)).append('\n');
        trouble.lastWords()
                .lines()
                .forEach(line ->
                        text.append("  | ").append(Texts.brief(line, WIDTH)).append('\n'));
        if (!trouble.hint().isEmpty()) {
            text.append("  ").append(trouble.hint()).append('\n');
        }
        if (!trouble.files().isEmpty()) {
            text.append("  its files are kept in ").append(trouble.files()).append('\n');
        }
        return text.toString();
    }

    private static String counts(StreamStats stats, boolean running) {
        StreamStats.Row all = stats.whole();
        return Texts.count(all.done(), "item") + " done"
                + (running
                        ? String.format(
                                Locale.ROOT,
                                ", %,d running, %,d waiting, %.1f/s arriving",
                                all.running(),
                                all.backlog(),
                                stats.perSecond())
                        : some(all.backlog() + all.running(), "left for the next run"))
                + some(all.setAside(), "set aside")
                + (stats.deadlineMillis() == 0
                        ? ""
                        : String.format(
                                Locale.ROOT,
                                ", %,d missed the deadline of %s",
                                all.misses(),
                                Texts.duration(stats.deadlineMillis())));
    }

    private static String some(long count, String what) {
        return count == 0 ? "" : String.format(Locale.ROOT, ", %,d %s", count, what);
    }
}
