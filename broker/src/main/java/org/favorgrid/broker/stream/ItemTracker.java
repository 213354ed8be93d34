package org.favorgrid.broker.stream;

import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.ItemRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.StreamSummary;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.broker.stream.flow.ItemFlow;
import org.favorgrid.broker.stream.flow.StreamItem;
import org.favorgrid.jobspec.pipeline.WatchPattern;

/** Makes each change to an item in both the flow and the journal, so that the two agree. */
final class ItemTracker {
    /** Stands for the digest of a file that tasks append to, which is never an item. */
    static final String APPENDED = "appended";

    final ItemFlow flow;
    private final Journal journal;
    private final StageTemplates stages;
    private final Optional<WatchPattern> watch;
    private final StreamCleanup cleanup;
    private final TaskOutputPrinter.Screen screen;

    /** Added to one of the flow's monotonic times, this gives the journal's time since 1970. */
    private final long epoch = System.currentTimeMillis() - EventLoop.now();

    ItemTracker(
            ItemFlow flow,
            Journal journal,
            StageTemplates stages,
            Optional<WatchPattern> watch,
            StreamCleanup cleanup,
            TaskOutputPrinter.Screen screen) {
        this.flow = flow;
        this.journal = journal;
        this.stages = stages;
        this.watch = watch;
        this.cleanup = cleanup;
        this.screen = screen;
        for (int stage = 0; stage < stages.size(); stage++) {
            flow.countAside(stage, journal.items().countAside(stages.name(stage)));
        }
    }

    /** Makes the flow's item from the journal's record. */
    StreamItem restore(ItemRecord item) {
        return new StreamItem(
                item.id(),
                stages.named(item.stage()),
                stages.claims(item),
                item.arrived() - epoch,
                item.entered() - epoch,
                item.missed());
    }

    /** Adds a new item. If it comes with a problem, it is set aside at once. */
    void arrived(long id, String origin, String stamp, String digest, long at, String problem) {
        var item = new ItemRecord(id, origin, stages.name(0), origin, stamp, digest, at + epoch, at + epoch, false);
        journal.items().put(item);
        if (problem.isEmpty()) {
            flow.add(restore(item));
        } else {
            setAside(item, ItemRecord.Trouble.of(problem));
        }
    }

    /** Puts an item that was set aside back into the flow, with a new deadline. */
    void retry(ItemRecord.SetAside aside, long now) {
        ItemRecord was = aside.item();
        var item = new ItemRecord(
                was.id(),
                was.origin(),
                was.stage(),
                was.value(),
                was.stamp(),
                was.digest(),
                now + epoch,
                now + epoch,
                false);
        journal.items().put(item);
        flow.add(restore(item));
        discardFiles(aside);
    }

    /** Moves on an item whose task has succeeded. The next stage takes the output, or the same value if the output is empty. */
    void advance(StreamItem item, AttemptRecord result, String output, long now) {
        if (!flow.advance(item, result.site(), result.millis(), now)) {
            journal.items().remove(item.id);
            return;
        }
        ItemRecord was = journal.items().get(item.id);
        String value = output.isEmpty() ? was.value() : output;
        Optional<FileTable.Written> made = journal.files()
                .written(value)
                .filter(write -> write.attempt() == result.id().serial());
        boolean same = value.equals(was.value());
        journal.items()
                .put(new ItemRecord(
                        was.id(),
                        was.origin(),
                        stages.name(item.stage()),
                        value,
                        made.map(FileTable.Written::stamp).orElse(same ? was.stamp() : ""),
                        made.map(FileTable.Written::content).orElse(same ? was.digest() : ""),
                        was.arrived(),
                        now + epoch,
                        item.hasMissed()));
    }

    /** Sets a failed item aside. If its file has been replaced meanwhile it is dropped instead, since the new file is an item of its own. */
    void fail(StreamItem item, ItemRecord.Trouble trouble) {
        ItemRecord record = journal.items().get(item.id);
        if (isWatchedFile(record)
                && journal.stream()
                        .seen(record.origin())
                        .filter(seen -> !seen.digest().equals(record.digest()))
                        .isPresent()) {
            drop(item);
            discardFiles(new ItemRecord.SetAside(record, trouble));
        } else {
            flow.remove(item);
            setAside(record, trouble);
        }
    }

    void drop(StreamItem item) {
        flow.remove(item);
        journal.items().remove(item.id);
    }

    /** Drops the failed items of a file, whose new version takes their place. */
    void dropAside(String origin) {
        for (ItemRecord.SetAside aside : journal.items().asideFrom(origin)) {
            journal.items().remove(aside.item().id());
            flow.countAside(stages.named(aside.item().stage()), -1);
            discardFiles(aside);
        }
    }

    /** Whether its stage takes the very file that arrived. */
    boolean isWatchedFile(ItemRecord item) {
        return watch.isPresent() && item.value().equals(item.origin());
    }

    private void setAside(ItemRecord item, ItemRecord.Trouble trouble) {
        journal.items().setAside(item.id(), trouble);
        flow.countAside(stages.named(item.stage()), 1);
        screen.errors(StreamSummary.announce(new ItemRecord.SetAside(item, trouble)));
    }

    private void discardFiles(ItemRecord.SetAside aside) {
        if (!aside.trouble().files().isEmpty()) {
            cleanup.add(Path.of(aside.trouble().files()));
        }
    }
}
