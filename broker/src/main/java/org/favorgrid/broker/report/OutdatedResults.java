package org.favorgrid.broker.report;

import java.util.ArrayList;
import java.util.List;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.OutdatedResultTable;
import org.favorgrid.broker.journal.OutdatedResultTable.Fate;

/** Says which results are no longer current, and why, in a few sentences however many causes there are. */
public final class OutdatedResults {
    private static final int MAX_CAUSES = 5;

    private OutdatedResults() {}

    /** Describes the finished work that this run does again or gives up, from a phase on. */
    public static List<String> describeLost(Journal journal, int fromPhase) {
        List<String> lines = describe(journal, Fate.REDONE, fromPhase, "runs again", "run again", "because");
        lines.addAll(describe(
                journal, Fate.DROPPED, fromPhase, "no longer counts as done", "no longer count as done", "because"));
        return lines;
    }

    /** Describes the results that stand only because the user left their tasks out. */
    public static List<String> describeKept(Journal journal) {
        return describe(journal, Fate.KEPT, 0, "keeps its old result", "keep their old results", "although");
    }

    private static List<String> describe(
            Journal journal, Fate fate, int fromPhase, String ofOne, String ofMany, String link) {
        List<String> lines = new ArrayList<>();
        int left = journal.outdated().count(fate, fromPhase);
        for (OutdatedResultTable.Cause cause : left == 0
                ? List.<OutdatedResultTable.Cause>of()
                : journal.outdated().causes(fate, fromPhase, MAX_CAUSES)) {
            lines.add("%s %s, %s %s."
                    .formatted(
                            Texts.count(cause.tasks(), "task"),
                            cause.tasks() == 1 ? ofOne : ofMany,
                            link,
                            cause.text()));
            left -= cause.tasks();
        }
        if (left > 0) {
            lines.add("%s %s, %s other things changed."
                    .formatted(Texts.count(left, "more task"), left == 1 ? ofOne : ofMany, link));
        }
        return lines;
    }
}
