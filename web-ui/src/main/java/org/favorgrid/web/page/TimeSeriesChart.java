package org.favorgrid.web.page;

import java.util.ArrayList;
import java.util.List;
import org.favorgrid.web.history.ChartPeriod;
import org.favorgrid.web.history.MetricHistory;
import org.jspecify.annotations.Nullable;

/**
 * The data of one chart of figures over time.
 *
 * @param unit slots, tasks, tasks/min, bytes/s or core-seconds
 * @param times in seconds since 1970
 */
public record TimeSeriesChart(String unit, boolean stacked, List<Long> times, List<Line> lines) {
    /** The colour is a name from the style sheet. A value is null where the peer did not run. */
    public record Line(String label, String colour, List<@Nullable Double> values) {}

    record Source(String label, String colour, String series) {}

    static TimeSeriesChart of(
            MetricHistory history, ChartPeriod period, String unit, boolean stacked, Source... sources) {
        List<Long> times = history.times(period);
        double scale = unit.endsWith("/min") ? 60 : 1;
        List<Line> lines = new ArrayList<>();
        for (Source source : sources) {
            List<@Nullable Double> values = new ArrayList<>();
            for (Double mean : history.means(period, source.series(), times)) {
                values.add(mean == null ? null : Math.round(Math.max(0, mean) * scale * 100) / 100.0);
            }
            lines.add(new Line(source.label(), source.colour(), values));
        }
        return new TimeSeriesChart(unit, stacked, times, lines);
    }
}
