package org.favorgrid.cli.lab;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.peer.accounting.UsagePeriod;
import org.favorgrid.peer.accounting.UsageReport;
import org.favorgrid.peer.accounting.UsageTable;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.ledger.UsageAmount;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor peer usage}. */
@Command(
        name = "usage",
        sortOptions = false,
        description = {
            "Show the core-hours, GPU-hours and tasks of this lab's users, here and in other labs, and of other labs' users here.",
            "Waste is the part of those hours whose attempts failed, or were lost, outrun, preempted or void."
        },
        footerHeading = "%nExample:%n",
        footer = {
            "  favor peer usage --since 7d",
            "  favor peer usage --by group,user --since 2027-01 --until 2027-03 --csv"
        })
final class UsageCommand implements Callable<Integer> {
    private static final BigDecimal HOUR_MILLIS = BigDecimal.valueOf(3_600_000);

    @Option(
            names = "--by",
            split = ",",
            paramLabel = "WHAT",
            description = "Sum by user, group, pool or lab, or by several. Default: user.")
    List<String> by = new ArrayList<>();

    @Option(
            names = "--since",
            paramLabel = "WHEN",
            description =
                    "From this year, month, day or time (2027, 2027-03, 2027-03-15, 2027-03-15T09:30), or from so long ago (12h, 30d). Default: from the start.")
    String since = "";

    @Option(
            names = "--until",
            paramLabel = "WHEN",
            description = "Likewise. A year, month or day is included whole. Default: now.")
    String until = "";

    @Mixin
    OutputFormatOptions format = new OutputFormatOptions();

    @Override
    public Integer call() throws IOException {
        List<UsageReport.Column> columns = UsageReport.Column.parse(by.isEmpty() ? List.of("user") : by);
        ZonedDateTime now = ZonedDateTime.now(ZoneId.systemDefault());
        UsagePeriod period = UsagePeriod.parse(since, until, now);
        UsageTable.Totals totals;
        UsageReport report;
        try (var operator = new OperatorSession();
                LedgerDatabase books = operator.folder.ledger()) {
            // Asking makes a running peer write what it has metered so far.
            operator.askPeer();
            totals = books.usage().totals(period, now);
            report = UsageReport.of(totals.byAccount(), columns, operator.members(), false);
        }
        String covered = (since.isEmpty() ? "" : "from " + minute(totals.since(), now) + " ") + "until "
                + minute(totals.until(), now) + " (" + now.getZone() + ")";
        format.print(headings(columns), rows(report), "No use was booked " + covered + ".");
        if (!report.rows().isEmpty()) {
            Terminal.say("That is " + hours(report.total().coreMillis()) + " core-hours in all, " + covered + ".");
        }
        return 0;
    }

    private List<String> headings(List<UsageReport.Column> columns) {
        List<String> headings = new ArrayList<>();
        columns.forEach(column -> headings.add(column.name().toLowerCase(Locale.ROOT)));
        headings.addAll(List.of("core_hours", "gpu_hours", "tasks", "wasted_core_hours", "wasted_gpu_hours"));
        if (!format.isTable()) {
            headings.add("removed");
        }
        return headings;
    }

    private List<List<Object>> rows(UsageReport report) {
        List<List<Object>> rows = new ArrayList<>();
        for (UsageReport.Row row : report.rows()) {
            UsageAmount amount = row.amount();
            List<Object> cells =
                    new ArrayList<>(row.names().stream().map(format::name).toList());
            cells.addAll(List.of(
                    hours(amount.coreMillis()),
                    hours(amount.gpuMillis()),
                    amount.tasks(),
                    hours(amount.wastedCoreMillis()),
                    hours(amount.wastedGpuMillis())));
            if (!format.isTable()) {
                cells.add(row.namesRemovedMember());
            }
            rows.add(cells);
        }
        return rows;
    }

    /** To 3.6 s in a table, and to 3.6 ms for scripts. */
    private BigDecimal hours(long millis) {
        return BigDecimal.valueOf(millis).divide(HOUR_MILLIS, format.isTable() ? 3 : 6, RoundingMode.HALF_EVEN);
    }

    private static String minute(Instant time, ZonedDateTime now) {
        return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT).format(time.atZone(now.getZone()));
    }
}
