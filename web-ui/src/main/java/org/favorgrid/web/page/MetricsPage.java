package org.favorgrid.web.page;

import java.util.List;
import java.util.function.Function;
import org.favorgrid.base.Texts;
import org.favorgrid.web.history.ChartPeriod;
import org.favorgrid.web.history.MetricHistory;
import org.favorgrid.web.history.SeriesNames;

/** The page that charts the lab's figures over a period. */
public record MetricsPage(String period, List<Metric> metrics) {
    /** The figure sums the chart up, and the note says what it is. */
    public record Metric(String name, String figure, String note, TimeSeriesChart chart) {}

    public static MetricsPage of(PageQuery query, MetricHistory history) {
        ChartPeriod period = ChartPeriod.named(query.get("period"), ChartPeriod.HOUR);
        Function<String, Double> total = series -> history.total(period, series);
        double busy = total.apply(SeriesNames.OWN) + total.apply(SeriesNames.LENT);
        double wasted = total.apply(SeriesNames.REPLICAS)
                + total.apply(SeriesNames.PREEMPTED)
                + total.apply(SeriesNames.CHECKS);
        return new MetricsPage(
                period.word(),
                List.of(
                        new Metric(
                                "Utilization",
                                NumberFormats.percent(busy, busy + total.apply(SeriesNames.IDLE)),
                                "of the slots that were free to use",
                                TimeSeriesChart.of(
                                        history,
                                        period,
                                        "slots",
                                        true,
                                        new TimeSeriesChart.Source("Own", "own", SeriesNames.OWN),
                                        new TimeSeriesChart.Source("Lent", "lent", SeriesNames.LENT),
                                        new TimeSeriesChart.Source("With owner", "owner", SeriesNames.OWNER),
                                        new TimeSeriesChart.Source("Idle", "idle", SeriesNames.IDLE))),
                        new Metric(
                                "Throughput",
                                NumberFormats.compact(Math.rint(total.apply(SeriesNames.SUCCEEDED))),
                                "of our users' tasks succeeded",
                                TimeSeriesChart.of(
                                        history,
                                        period,
                                        "tasks/min",
                                        false,
                                        new TimeSeriesChart.Source("Succeeded", "own", SeriesNames.SUCCEEDED),
                                        new TimeSeriesChart.Source("Failed", "bad", SeriesNames.FAILED),
                                        new TimeSeriesChart.Source("Run on our hosts", "lent", SeriesNames.ATTEMPTS))),
                        new Metric(
                                "Waiting",
                                NumberFormats.compact(history.mean(period, SeriesNames.WAITING)),
                                "tasks waited, on average",
                                TimeSeriesChart.of(
                                        history,
                                        period,
                                        "tasks",
                                        true,
                                        new TimeSeriesChart.Source("Waiting", "own", SeriesNames.WAITING))),
                        new Metric(
                                "Waste",
                                NumberFormats.time(wasted, "slot"),
                                "of our jobs gave no result",
                                TimeSeriesChart.of(
                                        history,
                                        period,
                                        "slots",
                                        true,
                                        new TimeSeriesChart.Source("Replicas", "owner", SeriesNames.REPLICAS),
                                        new TimeSeriesChart.Source("Preempted", "borrowed", SeriesNames.PREEMPTED),
                                        new TimeSeriesChart.Source("Checks", "lent", SeriesNames.CHECKS))),
                        new Metric(
                                "Bytes saved",
                                Texts.bytes(Math.max(0, Math.round(total.apply(SeriesNames.SAVED)))),
                                "of inputs did not have to be sent",
                                TimeSeriesChart.of(
                                        history,
                                        period,
                                        "bytes/s",
                                        true,
                                        new TimeSeriesChart.Source("Sent", "own", SeriesNames.SENT),
                                        new TimeSeriesChart.Source("Saved", "lent", SeriesNames.SAVED)))));
    }
}
