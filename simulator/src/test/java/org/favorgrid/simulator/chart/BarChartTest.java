package org.favorgrid.simulator.chart;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import org.favorgrid.simulator.stats.MeanEstimate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BarChartTest {
    @ParameterizedTest
    @CsvSource({
        "4200, 10, '0;1,000;2,000;3,000;4,000;5,000'",
        "-0.3, 0.45, -0.8;-0.6;-0.4;-0.2;0.0;0.2",
        "2, 0, 0;1;2",
        "0, 0, 0;1"
    })
    void theAxisHasRoundTicksThatSpanZeroAndEveryBar(double mean, double plusMinus, String ticks) {
        String svg = new BarChart(
                        "Wait",
                        "Hours",
                        List.of("static"),
                        List.of(new BarChart.Group("tasks", List.of(new MeanEstimate(mean, plusMinus)))))
                .svg();

        assertThat(Pattern.compile("font-size=\"11\">([^<]+)")
                        .matcher(svg)
                        .results()
                        .map(tick -> tick.group(1)))
                .containsExactly(ticks.split(";", -1));
    }
}
