package org.favorgrid.web.page;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.web.history.ChartPeriod;
import org.favorgrid.web.history.LedgerReader;
import org.favorgrid.web.history.MetricHistory;
import org.favorgrid.web.history.SeriesNames;
import org.favorgrid.web.snapshot.LabRow;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * The page that shows what this lab has given and received. Amounts are core-seconds since the lab began.
 *
 * @param gain the slot time that our users borrowed in the period, over what they used here; null if they used none
 *     here
 * @param charted the lab that the chart is about; empty for all labs
 */
public record FavorsPage(
        double given,
        double received,
        double owed,
        String period,
        @Nullable Double gain,
        String verdict,
        double largest,
        PaginatedRows<LabRow> labs,
        String charted,
        TimeSeriesChart overTime) {

    private static final Map<String, Comparator<LabRow>> ORDERS = Map.of(
            "name", NaturalOrder.by(LabRow::name),
            "traded", Comparator.comparingDouble(lab -> lab.given() + lab.received()),
            "received", Comparator.comparingDouble(LabRow::received),
            "given", Comparator.comparingDouble(LabRow::given),
            "owed", Comparator.comparingDouble(LabRow::balance));

    public static FavorsPage of(LabSnapshot snapshot, PageQuery query, MetricHistory history, LedgerReader ledger) {
        ChartPeriod period = ChartPeriod.named(query.get("period"), ChartPeriod.HOUR);
        List<LabRow> labs = Stream.concat(snapshot.others().stream(), removedLabs(snapshot, ledger))
                .sorted(Comparator.comparingDouble(lab -> -lab.given() - lab.received()))
                .toList();
        double given = labs.stream().mapToDouble(LabRow::given).sum();
        double received = labs.stream().mapToDouble(LabRow::received).sum();
        double atHome = history.total(period, SeriesNames.OWN);
        Optional<LabRow> charted =
                labs.stream().filter(lab -> lab.name().equals(query.get("lab"))).findFirst();
        String id = charted.map(LabRow::id).orElse("");
        return new FavorsPage(
                given,
                received,
                labs.stream().mapToDouble(LabRow::balance).sum(),
                period.word(),
                atHome == 0 ? null : history.total(period, SeriesNames.BORROWED) / atHome,
                verdict(given, received),
                labs.stream()
                        .mapToDouble(lab -> Math.max(lab.given(), lab.received()))
                        .max()
                        .orElse(0),
                PaginatedRows.sorted(labs.stream(), ORDERS, query),
                charted.map(LabRow::name).orElse(""),
                TimeSeriesChart.of(
                        history,
                        period,
                        "core-seconds",
                        false,
                        new TimeSeriesChart.Source("Received", "borrowed", SeriesNames.RECEIVED + id),
                        new TimeSeriesChart.Source("Given", "lent", SeriesNames.GIVEN + id)));
    }

    /** What was traded with a lab stays on the page after its removal. */
    private static Stream<LabRow> removedLabs(LabSnapshot snapshot, LedgerReader ledger) {
        Set<String> present = snapshot.labs().stream().map(LabRow::id).collect(Collectors.toSet());
        return ledger.favors().entrySet().stream()
                .filter(each -> !present.contains(each.getKey().hex()))
                .map(each -> LabRow.removed(each.getKey().hex(), snapshot.labName(each.getKey()), each.getValue()));
    }

    private static String verdict(double given, double received) {
        if (received == 0) {
            return given == 0
                    ? "Nothing has been traded yet."
                    : "So far we have only lent, from slots that our users left idle. It counts in our favor when they need more.";
        }
        return "Joining has brought our users " + NumberFormats.time(received, "core") + " of other labs' work, "
                + (given == 0
                        ? "and we have lent nothing yet."
                        : "for " + NumberFormats.time(given, "core") + " that they had left idle.");
    }
}
