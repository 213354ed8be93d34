package org.favorgrid.simulator.chart;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes the SVG shapes that charts are made of. The number of a series decides its colour. */
public final class Svg {
    static final int WIDTH = 760;
    // These are Okabe and Ito's colours, which colour-blind readers can tell apart.
    private static final List<String> COLOURS =
            List.of("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#777777");

    private final StringBuilder body = new StringBuilder();

    /**
     * Draws a title, a line of explanation and the legend. Returns the y coordinate at which the chart itself can
     * begin.
     */
    int heading(int top, String title, String unit, List<String> series) {
        text(16, top + 26, "font-size=\"16\" font-weight=\"bold\"", title);
        text(16, top + 46, "fill=\"#555\"", unit);
        int x = 16;
        int y = top + 60;
        for (int at = 0; at < series.size(); at++) {
            int width = 34 + 7 * series.get(at).length();
            if (x + width > WIDTH) {
                x = 16;
                y += 18;
            }
            box(x, y, 12, 12, at);
            text(x + 17, y + 11, "", series.get(at));
            x += width;
        }
        return y + 30;
    }

    void box(double x, double y, double width, double height, int series) {
        body.append(String.format(
                Locale.ROOT,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
                x,
                y,
                width,
                height,
                colour(series)));
    }

    void rule(double x1, double y1, double x2, double y2, String colour) {
        body.append(String.format(
                Locale.ROOT, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>\n", x1, y1, x2, y2, colour));
    }

    void line(double[] xs, double[] ys, String style, int series) {
        String points = IntStream.range(0, xs.length)
                .mapToObj(at -> String.format(Locale.ROOT, "%.1f,%.1f", xs[at], ys[at]))
                .collect(Collectors.joining(" "));
        body.append(String.format(
                Locale.ROOT,
                "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" %s/>\n",
                points,
                colour(series),
                style));
    }

    void dot(double x, double y, double radius, int series) {
        body.append(String.format(
                Locale.ROOT,
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"%s\"/>\n",
                x,
                y,
                radius,
                colour(series)));
    }

    void text(double x, double y, String style, String words) {
        body.append(
                String.format(Locale.ROOT, "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, style, escape(words)));
    }

    String document(String title, int height) {
        return """
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %s %s" width="%1$s" role="img" font-family="sans-serif" font-size="12">
                <title>%s</title>
                <rect width="100%%" height="100%%" fill="white"/>
                %s</svg>
                """.formatted(WIDTH, height, escape(title), body);
    }

    static String colour(int series) {
        return COLOURS.get(series % COLOURS.size());
    }

    private static String escape(String words) {
        return words.replace("&", "&amp;").replace("<", "&lt;");
    }
}
