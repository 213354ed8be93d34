package org.favorgrid.web.page;

import io.javalin.http.BadRequestResponse;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.accounting.UsagePeriod;
import org.favorgrid.peer.accounting.UsageReport;
import org.favorgrid.peer.accounting.UsageTable;
import org.favorgrid.peer.ledger.UsageAmount;
import org.favorgrid.peer.members.MemberDirectory;
import org.favorgrid.web.history.LedgerReader;
import org.favorgrid.web.snapshot.LabSnapshot;

/**
 * The page that shows the lab's accounts, as {@code favor peer usage} does. Viewers get numbers for users and groups.
 *
 * @param since where the period begins, once it is moved to the start of its bucket; empty for the lab's start
 */
public record UsagePage(
        String since, String until, String by, List<String> columns, Hours total, PaginatedRows<Row> usage) {
    public static final List<String> GROUPINGS =
            List.of("user", "group", "group,user", "pool", "pool,user", "lab", "lab,user");

    /** An amount of use. The wasted hours are a part of the others. */
    public record Hours(double coreHours, double gpuHours, long tasks, double wastedCoreHours, double wastedGpuHours) {
        private static final double HOUR_MILLIS = 3_600_000;

        static Hours of(UsageAmount amount) {
            return new Hours(
                    amount.coreMillis() / HOUR_MILLIS,
                    amount.gpuMillis() / HOUR_MILLIS,
                    amount.tasks(),
                    amount.wastedCoreMillis() / HOUR_MILLIS,
                    amount.wastedGpuMillis() / HOUR_MILLIS);
        }
    }

    /** It has a name for each column. */
    public record Row(List<MemberDirectory.Name> names, Hours used) {}

    /** A period that one link chooses. */
    public record Preset(String label, String since, String until) {
        public String link(PageQuery query) {
            Map<String, String> values = new HashMap<>(query.values());
            values.put("until", until);
            return new PageQuery(query.path(), values).with("since", since);
        }

        public boolean isChosen(PageQuery query) {
            return since.equals(query.get("since")) && until.equals(query.get("until"));
        }
    }

    /** A little use must not read as none. */
    public static String hours(double hours) {
        return hours > 0 && hours < 0.01 ? "< 0.01" : NumberFormats.rounded(hours);
    }

    public static List<Preset> presets() {
        YearMonth month = YearMonth.now(ZoneId.systemDefault());
        String last = month.minusMonths(1).toString();
        return List.of(
                new Preset("Day", "24h", ""),
                new Preset("Week", "7d", ""),
                new Preset("This month", month.toString(), ""),
                new Preset("Last month", last, last),
                new Preset("This year", String.valueOf(month.getYear()), ""),
                new Preset("All", "", ""));
    }

    public static UsagePage of(LabSnapshot snapshot, PageQuery query, LedgerReader ledger) {
        String by = query.get("by").isEmpty() ? "user" : query.get("by");
        List<UsageReport.Column> columns;
        try {
            columns = UsageReport.Column.parse(List.of(by.split(",", -1)));
            UsagePeriod.parse(
                    query.get("since"), query.get("until"), java.time.ZonedDateTime.now(ZoneId.systemDefault()));
        } catch (FavorException e) {
            throw new BadRequestResponse(NumberFormats.sentence(String.valueOf(e.getMessage())));
        }
        UsageTable.Totals totals = ledger.usage(query.get("since"), query.get("until"));
        UsageReport report = UsageReport.of(totals.byAccount(), columns, ledger.members(), !snapshot.isForOperator());
        return new UsagePage(
                query.get("since").isEmpty() ? "" : minute(totals.since()),
                minute(totals.until()),
                by,
                columns.stream()
                        .map(column -> column.name().toLowerCase(Locale.ROOT))
                        .toList(),
                Hours.of(report.total()),
                PaginatedRows.sorted(
                        report.rows().stream().map(row -> new Row(row.names(), Hours.of(row.amount()))),
                        orders(columns),
                        query));
    }

    private static Map<String, Comparator<Row>> orders(List<UsageReport.Column> columns) {
        Map<String, Comparator<Row>> orders = new HashMap<>(Map.of(
                "cores", Comparator.comparingDouble(row -> row.used().coreHours()),
                "gpus", Comparator.comparingDouble(row -> row.used().gpuHours()),
                "tasks", Comparator.comparingLong(row -> row.used().tasks()),
                "waste", Comparator.comparingDouble(row -> row.used().wastedCoreHours())));
        for (UsageReport.Column column : columns) {
            orders.put(
                    column.name().toLowerCase(Locale.ROOT),
                    NaturalOrder.by(
                            row -> row.names().get(columns.indexOf(column)).text()));
        }
        return orders;
    }

    private static String minute(Instant time) {
        return DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mmXXX", Locale.ROOT)
                .format(time.atZone(ZoneId.systemDefault()));
    }
}
