package org.favorgrid.broker.stream;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.favorgrid.broker.journal.ItemRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.StreamTable;
import org.favorgrid.broker.stream.source.ItemArrival;
import org.favorgrid.broker.stream.source.ItemSource;
import org.favorgrid.broker.stream.source.LineSource;
import org.favorgrid.broker.stream.source.LineSpool;
import org.favorgrid.broker.stream.source.RepeatedLineFilter;
import org.favorgrid.jobspec.pipeline.WatchPattern;
import org.favorgrid.store.FileState;

/** Adds new and retried items to a stream while it has room for them. */
final class ItemIntake {
    private final ItemSource source;
    private final Optional<WatchPattern> watch;
    private final Journal journal;
    private final StageTemplates stages;
    private final ItemTracker items;
    private long lastItem;
    private long retries;
    private long lastLine;

    ItemIntake(
            ItemSource source,
            Optional<WatchPattern> watch,
            Journal journal,
            StageTemplates stages,
            ItemTracker items) {
        this.source = source;
        this.watch = watch;
        this.journal = journal;
        this.stages = stages;
        this.items = items;
        lastItem = journal.stream().lastItem();
        retries = journal.items().countRetries();
    }

    /** Takes in at most this many items, and returns how many it took. */
    int admit(int max, long now) throws IOException {
        int taken = 0;
        while (taken < max && retries > 0 && retryOne(now)) {
            taken++;
        }
        long before = lastItem;
        for (; taken < max && items.flow.hasRoomForNew(lastItem + 1); taken++) {
            Optional<ItemArrival> arrival = source.poll();
            if (arrival.isEmpty()) {
                break;
            }
            take(arrival.get());
        }
        if (lastItem != before) {
            journal.stream().numbered(lastItem);
        }
        return taken;
    }

    /** Journals and commits the lines that have been read but are not items yet. They then wait to enter the flow, as retries do. */
    static void journalSpooledLines(LineSpool spool, Journal journal, String stage, Consumer<String> notes)
            throws IOException {
        List<ItemArrival.Line> lines = LineSource.leftIn(spool, journal.stream().marks(), notes);
        if (!lines.isEmpty()) {
            journal.stream().forgetLinesFrom(lines.get(0).number());
            long item = journal.stream().lastItem();
            for (ItemArrival.Line line : lines) {
                journal.stream().tookLine(line.number(), line.hash(), RepeatedLineFilter.isMarked(line.number()));
                journal.items().putWaiting(++item, line.text(), stage);
            }
            journal.stream().numbered(item);
        }
        if (Files.exists(journal.folder().spool())) {
            journal.commit();
            spool.clear();
        }
    }

    /** Journals the lines that are left in the spool once the source has been stopped. */
    void takeSpooledLines(Consumer<String> notes) throws IOException {
        journalSpooledLines(new LineSpool(journal.folder().spool()), journal, stages.name(0), notes);
        retries = journal.items().countRetries();
    }

    /** The number of the last line that was taken in this run, or zero. */
    long lastLine() {
        return lastLine;
    }

    /** Has all items that were set aside tried again, and returns their number. */
    int retryAll() {
        for (int stage = 0; stage < stages.size(); stage++) {
            items.flow.countAside(stage, -journal.items().countAside(stages.name(stage)));
        }
        int all = journal.items().retryAll();
        retries += all;
        return all;
    }

    /** Counts the items that are known, and not in the flow yet. */
    long backlog() {
        return retries + source.backlog();
    }

    boolean isExhausted() {
        return retries == 0 && source.isExhausted();
    }

    private boolean retryOne(long now) {
        ItemRecord.SetAside next = journal.items().firstRetry().orElseThrow();
        if (!items.flow.hasRoomAt(stages.named(next.item().stage()))) {
            return false;
        }
        retries--;
        items.retry(next, now);
        return true;
    }

    private void take(ItemArrival arrival) throws IOException {
        if (arrival instanceof ItemArrival.Line line) {
            if (lastLine == 0) {
                journal.stream().forgetLinesFrom(line.number());
            }
            lastLine = line.number();
            journal.stream().tookLine(line.number(), line.hash(), RepeatedLineFilter.isMarked(line.number()));
            items.arrived(++lastItem, line.text(), "", "", line.at(), line.problem());
        } else if (arrival instanceof ItemArrival.Complete file) {
            take(file);
        } else if (arrival instanceof ItemArrival.Gone gone
                && watch.orElseThrow().look(gone.path()).type() != FileState.Type.FILE) {
            journal.stream().unsee(gone.path());
        }
    }

    private void take(ItemArrival.Complete file) throws IOException {
        if (!watch.orElseThrow().look(file.path()).stamp().equals(file.stamp())) {
            // It will come again, as it is now.
            return;
        }
        String known =
                journal.stream().seen(file.path()).map(StreamTable.Seen::digest).orElse("nothing");
        boolean ours = known.equals(ItemTracker.APPENDED);
        journal.stream().see(file.path(), new StreamTable.Seen(file.stamp(), ours ? known : file.digest()));
        if (!ours && !known.equals(file.digest())) {
            items.dropAside(file.path());
            items.arrived(++lastItem, file.path(), file.stamp(), file.digest(), file.at(), file.problem());
        }
    }
}
