package org.favorgrid.broker.stream.source;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.store.TextFiles;

/** The source of a stream that makes an item of each line of its input, except for blank lines. */
public final class LineSource extends ItemSource {
    /**
     * The most batches that are taken when the stream stops. They hold more than the largest pipe that a user can make.
     */
    private static final int BATCHES_AT_STOP = 20;

    /**
     * A writer that ends within this time before the stream stops may have been interrupted by the same Ctrl-C, in the
     * middle of a line.
     */
    private static final int SAME_SIGNAL_MILLIS = 250;

    private static final int CLOSING_POLL_MILLIS = 50;

    private final LineInput input;
    private final LineSpool spool;
    private final RepeatedLineFilter repeats;
    private final Consumer<String> notes;
    private boolean skipsTold;
    private volatile long closedAt;
    private final AtomicLong askedToStopAt = new AtomicLong(Long.MAX_VALUE);

    /**
     * Makes a source whose spool must be empty. The marks are the hashes, by line number, that an unfinished run left
     * in the journal.
     */
    public LineSource(LineInput input, LineSpool spool, NavigableMap<Long, Long> marks, Consumer<String> notes)
            throws IOException {
        this.input = input;
        this.spool = spool;
        this.repeats = new RepeatedLineFilter(spool.resume(input, marks) ? Collections.emptyNavigableMap() : marks);
        this.notes = notes;
        closedAt = input.isClosed() ? Long.MIN_VALUE : Long.MAX_VALUE;
    }

    /**
     * Returns the lines in the spool that the journal does not have. The marks are the journal's hashes, by line
     * number.
     */
    public static List<ItemArrival.Line> leftIn(LineSpool spool, NavigableMap<Long, Long> marks, Consumer<String> notes)
            throws IOException {
        List<ItemArrival.Line> all = new ArrayList<>();
        for (LineSpool.Batch batch : spool.left()) {
            all.addAll(batch.lines());
            if (!batch.rest().isBlank()) {
                notes.accept(unfinished(batch.rest()));
            }
        }
        if (all.isEmpty()) {
            return all;
        }
        var repeats = new RepeatedLineFilter(marks.tailMap(all.get(0).number(), true));
        List<ItemArrival.Line> fresh =
                all.stream().flatMap(line -> repeats.take(line).stream()).toList();
        if (!repeats.isOver()) {
            notes.accept("the input began as an unfinished run's had, and was stopped before it came to anything new");
        }
        return fresh;
    }

    @Override
    void begin() {
        spawn("lines", this::read);
        spawn("lines-end", this::timeClosing);
    }

    @Override
    public void journalled(long line) throws IOException {
        spool.dropUpTo(line);
    }

    @Override
    public void stopping() {
        askedToStopAt.compareAndSet(Long.MAX_VALUE, EventLoop.now());
    }

    @Override
    public void stop() throws IOException {
        close();
        forgetWaiting();
        if (hasEnded()) {
            return;
        }
        boolean reachesEnd = input.stop(closedAt <= askedToStopAt.get() - SAME_SIGNAL_MILLIS && input.isClosed());
        try {
            for (int batch = 0;
                    batch < BATCHES_AT_STOP
                            && spool.take(input, reachesEnd ? null : rest -> notes.accept(unfinished(rest)))
                                    .isPresent(); ) {
                batch++;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void read() throws IOException, InterruptedException {
        for (var lines = spool.take(input, null); lines.isPresent(); lines = spool.take(input, null)) {
            for (ItemArrival.Line line : lines.get()) {
                pass(repeats.take(line));
            }
            spool.dropUpTo(repeats.skipped());
        }
        pass(repeats.end());
        end();
    }

    private void timeClosing() throws InterruptedException {
        while (!hasEnded()) {
            closedAt = input.isClosed() ? Math.min(closedAt, EventLoop.now()) : Long.MAX_VALUE;
            Thread.sleep(CLOSING_POLL_MILLIS);
        }
    }

    private static String unfinished(String rest) {
        return "the stream stopped in the middle of a line, which is no item: " + Texts.brief(rest, 100);
    }

    /** Returns why the line cannot be an item, or an empty string if it can. */
    public static String problem(String text) {
        if (text.length() > LineSpool.MAX_LINE_CHARS) {
            return "the line is longer than the limit of 16,384 characters; put its data in a file, and send that file's name";
        }
        return TextFiles.isText(text) ? "" : "the line is not UTF-8 text; send one item a line, in UTF-8";
    }

    private void pass(List<ItemArrival.Line> lines) throws InterruptedException {
        if (repeats.isOver() && repeats.skipped() > 0 && !skipsTold) {
            skipsTold = true;
            notes.accept("skipped the first " + Texts.count(repeats.skipped(), "line")
                    + ", which an unfinished run had taken; --fresh starts over");
        }
        for (ItemArrival.Line line : lines) {
            offer(line);
        }
    }
}
