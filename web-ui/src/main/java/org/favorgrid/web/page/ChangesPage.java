package org.favorgrid.web.page;

import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Map;
import org.favorgrid.peer.members.MemberDatabase;

/** The page, for operators only, that lists what they have changed, newest first. */
public record ChangesPage(PaginatedRows<Row> changes) {
    private static final int MAX_COUNT = 1000;

    /** The time is in ISO 8601. */
    public record Row(String time, String who, String what) {}

    public static ChangesPage of(MemberDatabase database, PageQuery query) {
        return new ChangesPage(PaginatedRows.sorted(
                database.with(tables -> tables.changes().latest(MAX_COUNT)).stream()
                        .map(change -> new Row(
                                change.time().truncatedTo(ChronoUnit.SECONDS).toString(), change.who(), change.what())),
                Map.of(
                        "what",
                        NaturalOrder.by(Row::what),
                        "who",
                        NaturalOrder.by(Row::who),
                        "time",
                        Comparator.comparing(Row::time)),
                query));
    }
}
