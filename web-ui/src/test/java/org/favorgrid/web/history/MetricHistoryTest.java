package org.favorgrid.web.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.favorgrid.store.Database;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricHistoryTest {
    @TempDir
    Path folder;

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    private MetricHistory open() {
        return new MetricHistory(folder.resolve("history.db"), () -> now);
    }

    @Test
    void figuresOutlastARestartAndTheTimeBetweenIsAGap() {
        try (MetricHistory history = open()) {
            history.add(Map.of(SeriesNames.OWN, 2.0, SeriesNames.USER + "ação", 2.0), 5);
            history.add(Map.of(SeriesNames.OWN, 8.0), 10);
        }
        now = now.plusSeconds(30);

        try (MetricHistory history = open()) {
            history.add(Map.of(), 5);

            assertThat(history.means(ChartPeriod.HOUR, SeriesNames.OWN, history.times(ChartPeriod.HOUR)))
                    .containsExactly(6.0, null, 0.0);
            assertThat(history.mean(ChartPeriod.YEAR, SeriesNames.OWN)).isEqualTo(4.5);
            assertThat(history.totals(ChartPeriod.DAY, SeriesNames.USER)).isEqualTo(Map.of("ação", 10.0));
        }
    }

    @Test
    void theFileStopsGrowingAfterAYear() {
        List<Long> rows = new ArrayList<>();
        for (int years = 0; years < 2; years++) {
            try (MetricHistory history = open()) {
                for (int step = 0; step < 40; step++) {
                    now = now.plus(Duration.ofDays(10));
                    history.add(Map.of(SeriesNames.OWN, 1.0), 5);
                }
                assertThat(history.total(ChartPeriod.YEAR, SeriesNames.OWN)).isEqualTo(37 * 5.0);
            }
            try (Database file =
                    Database.open(folder.resolve("history.db"), Database.migrationsOf(MetricHistory.class))) {
                rows.add(file.number("SELECT count(*) FROM point"));
            }
        }

        assertThat(rows.get(1)).isEqualTo(rows.get(0));
    }
}
