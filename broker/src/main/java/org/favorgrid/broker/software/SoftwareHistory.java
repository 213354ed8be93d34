package org.favorgrid.broker.software;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.SoftwareTable;

/** Compares the software that an attempt's run had with this run's, which must have been settled. */
public final class SoftwareHistory {
    private record Key(int run, String image) {}

    private record Comparison(boolean isAllThere, boolean isSame) {}

    private final SoftwareTable table;
    private final int run;
    private final Map<Key, Comparison> known = new HashMap<>();

    public SoftwareHistory(Journal journal) {
        table = journal.software();
        run = journal.header().orElseThrow().run();
    }

    /** Whether all of the attempt's software is still there, so that its result or checkpoint stands. More may have been added. */
    public boolean isAllThere(long attempt, String image) {
        return compare(attempt, image).isAllThere();
    }

    /** Whether nothing has been added either, so that its failure stands too. */
    public boolean isSame(long attempt, String image) {
        return compare(attempt, image).isSame();
    }

    private Comparison compare(long attempt, String image) {
        // A worker chooses the serial that it reports, so only those of real runs are remembered.
        return known.computeIfAbsent(new Key(Math.max(0, Math.min(run, Journal.runOf(attempt))), image), key -> {
            Set<Long> then = table.contents(key.run(), image);
            Set<Long> now = table.contents(run, image);
            return new Comparison(now.containsAll(then), now.equals(then));
        });
    }
}
