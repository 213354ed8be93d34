package org.favorgrid.web.page;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.favorgrid.web.history.ChartPeriod;
import org.favorgrid.web.history.MetricHistory;
import org.favorgrid.web.history.SeriesNames;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.UserRow;

/** The page that shows each user's use and share. Its totals are over all users. */
public record UsersPage(String period, double shares, double slotSeconds, PaginatedRows<UserRow> users) {
    public static UsersPage of(LabSnapshot snapshot, PageQuery query, MetricHistory history) {
        ChartPeriod period = ChartPeriod.named(query.get("period"), ChartPeriod.DAY);
        List<UserRow> users = snapshot.users(history.totals(period, SeriesNames.USER));
        return new UsersPage(
                period.word(),
                users.stream().mapToDouble(UserRow::share).sum(),
                users.stream().mapToDouble(UserRow::slotSeconds).sum(),
                PaginatedRows.sorted(
                        users.stream(),
                        Map.of(
                                "name",
                                NaturalOrder.by(UserRow::name),
                                "slots",
                                Comparator.comparingInt(user -> user.slotsHere() + user.slotsBorrowed()),
                                "waiting",
                                Comparator.comparingLong(UserRow::tasksWaiting),
                                "use",
                                Comparator.comparingDouble(UserRow::slotSeconds),
                                "share",
                                Comparator.comparingDouble(UserRow::share)),
                        query));
    }
}
