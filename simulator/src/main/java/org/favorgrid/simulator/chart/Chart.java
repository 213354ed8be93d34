package org.favorgrid.simulator.chart;

import java.util.List;

/** A chart that can be drawn as SVG. */
public interface Chart {
    String title();

    /** Draws the chart downward from the given y coordinate, and returns the coordinate at which it ends. */
    int draw(Svg svg, int top);

    default String svg() {
        var svg = new Svg();
        int height = draw(svg, 0);
        return svg.document(title(), height);
    }

    /** Several charts that are drawn one below another. */
    record Stack(String title, List<Chart> charts) implements Chart {
        @Override
        public int draw(Svg svg, int top) {
            int y = top;
            for (Chart chart : charts) {
                y = chart.draw(svg, y);
            }
            return y;
        }
    }
}
