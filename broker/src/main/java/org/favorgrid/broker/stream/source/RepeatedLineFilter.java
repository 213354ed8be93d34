package org.favorgrid.broker.stream.source;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;

/**
 * Skips the first lines of a stream's input if an unfinished run has already taken the same lines. So the same command
 * can be run again after a crash.
 */
public final class RepeatedLineFilter {
    private static final int FIRST_MARKED = 16;
    private static final int MARKED_EVERY = 1024;

    private final NavigableMap<Long, Long> marks;

    /** The lines since the last mark. The next mark will show whether they are new. */
    private final List<ItemArrival.Line> inDoubt = new ArrayList<>();

    private long skipped;
    private boolean over;

    /**
     * Makes a filter from the marks, which map some line numbers of the earlier input to the hash of all lines up to
     * there.
     */
    RepeatedLineFilter(NavigableMap<Long, Long> marks) {
        this.marks = marks;
        over = marks.isEmpty();
    }

    /** Returns whether the hash up to this line is still to be kept after later lines have been taken. */
    public static boolean isMarked(long line) {
        return line <= FIRST_MARKED || line % MARKED_EVERY == 0;
    }

    /** Takes the next line, and returns the lines that are now known to be new. */
    List<ItemArrival.Line> take(ItemArrival.Line line) {
        if (over) {
            return List.of(line);
        }
        inDoubt.add(line);
        Long hash = marks.get(line.number());
        if (hash != null && hash == line.hash()) {
            skipped = line.number();
            inDoubt.clear();
        }
        return hash != null && (hash != line.hash() || line.number() == marks.lastKey()) ? end() : List.of();
    }

    /** Stops skipping, and returns the lines that were still in doubt. */
    List<ItemArrival.Line> end() {
        over = true;
        List<ItemArrival.Line> rest = List.copyOf(inDoubt);
        inDoubt.clear();
        return rest;
    }

    boolean isOver() {
        return over;
    }

    long skipped() {
        return skipped;
    }
}
