package org.favorgrid.web.history;

import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.LruMap;
import org.favorgrid.store.Database;
import org.jspecify.annotations.Nullable;

/**
 * Stores the lab's figures over time, for the charts. Each period keeps a fixed number of steps, so the file stops
 * growing. Many threads may use it.
 */
public final class MetricHistory implements AutoCloseable {
    /** A crash can lose this many seconds of samples. */
    private static final long COMMIT_SECONDS = 30;

    /** The file has one writer, so {@link JobArchive} shares this connection. */
    final Database database;

    private final InstantSource clock;

    /** A cache of the series that have been read since the last sample. */
    private final Map<List<Object>, NavigableMap<Long, Double>> read = new LruMap<>(256);

    private long committed;

    public MetricHistory(Path file) {
        this(file, InstantSource.system());
    }

    MetricHistory(Path file, InstantSource clock) {
        this.clock = clock;
        database = Database.open(file, Database.migrationsOf(MetricHistory.class));
    }

    /** Adds figures that have held for so many seconds up to now. One that is left out was zero. */
    synchronized void add(Map<String, Double> figures, double seconds) {
        long now = clock.instant().getEpochSecond();
        for (ChartPeriod period : ChartPeriod.values()) {
            add(period, SeriesNames.SEEN, now, seconds);
            figures.forEach((series, figure) -> add(period, series, now, figure * seconds));
        }
        if (Math.abs(now - committed) >= COMMIT_SECONDS) {
            for (ChartPeriod period : ChartPeriod.values()) {
                database.update(
                        "DELETE FROM point WHERE period = ? AND start < ?", period.name(), period.firstStep(now));
            }
            database.commit();
            committed = now;
        }
        read.clear();
    }

    /** The starts of the period's steps, from the first in which the peer ran to the last. */
    public synchronized List<Long> times(ChartPeriod period) {
        NavigableMap<Long, Double> seen = sums(period, SeriesNames.SEEN);
        return seen.isEmpty()
                ? List.of()
                : Stream.iterate(seen.firstKey(), time -> time <= seen.lastKey(), time -> time + period.step)
                        .toList();
    }

    /** The mean in each of those steps, or null where the peer did not run. */
    public synchronized List<@Nullable Double> means(ChartPeriod period, String series, List<Long> times) {
        Map<Long, Double> seen = sums(period, SeriesNames.SEEN);
        Map<Long, Double> sums = sums(period, series);
        List<@Nullable Double> means = new ArrayList<>();
        for (long time : times) {
            Double seconds = seen.get(time);
            means.add(seconds == null ? null : sums.getOrDefault(time, 0.0) / seconds);
        }
        return means;
    }

    /** The sum over the whole period: slot-seconds for slots, and a count for a rate. */
    public synchronized double total(ChartPeriod period, String series) {
        return sums(period, series).values().stream()
                .mapToDouble(Double::doubleValue)
                .sum();
    }

    /** The mean over the time that the peer ran. */
    public synchronized double mean(ChartPeriod period, String series) {
        return total(period, series) / Math.max(1, total(period, SeriesNames.SEEN));
    }

    /** The totals of all series that start so, by the rest of their names. */
    public synchronized Map<String, Double> totals(ChartPeriod period, String prefix) {
        return database
                .list(
                        "SELECT series, total(amount) FROM point WHERE period = ?1 AND series > ?2 AND series < ?2 || char(1114111) AND start >= ?3 GROUP BY series",
                        row -> Map.entry(row.getString(1).substring(prefix.length()), row.getDouble(2)),
                        period.name(),
                        prefix,
                        period.firstStep(clock.instant().getEpochSecond()))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public synchronized void close() {
        try (database) {
            database.commit();
        }
    }

    private void add(ChartPeriod period, String series, long now, double amount) {
        if (amount != 0) {
            database.update(
                    "INSERT INTO point VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount",
                    period.name(),
                    series,
                    period.stepOf(now),
                    amount);
        }
    }

    private NavigableMap<Long, Double> sums(ChartPeriod period, String series) {
        return read.computeIfAbsent(List.of(period, series), key -> {
            long now = clock.instant().getEpochSecond();
            NavigableMap<Long, Double> sums = new TreeMap<>();
            database.list(
                            "SELECT start, amount FROM point WHERE period = ? AND series = ? AND start BETWEEN ? AND ?",
                            row -> Map.entry(row.getLong(1), row.getDouble(2)),
                            period.name(),
                            series,
                            period.firstStep(now),
                            now)
                    .forEach(point -> sums.put(point.getKey(), point.getValue()));
            return sums;
        });
    }
}
