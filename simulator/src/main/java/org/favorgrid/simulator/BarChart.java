package org.favorgrid.simulator;

import java.util.List;
import java.util.Locale;

/** Groups of bars with confidence intervals, as SVG. */
public record BarChart(String title, String unit, List<String> series, List<Group> groups) {
    /** One value for each series. */
    public record Group(String label, List<Estimate> values) {}

    // Okabe and Ito's colours, which stay apart for colour-blind readers.
    private static final List<String> COLOURS =
            List.of("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#777777");
    private static final int WIDTH = 760;
    private static final int LEFT = 200;
    private static final int RIGHT = 70;
    private static final int BAR = 16;

    public String svg() {
        double most = groups.stream()
                .flatMap(group -> group.values().stream())
                .mapToDouble(value -> value.mean() + value.plusMinus())
                .max()
                .orElse(1);
        double scale = (WIDTH - LEFT - RIGHT) / Math.max(most, 1e-9);
        var body = new StringBuilder();
        body.append(text(16, 26, "font-size=\"16\" font-weight=\"bold\"", title))
                .append(text(16, 46, "fill=\"#555\"", unit));
        int x = 16;
        int y = 60;
        for (int at = 0; at < series.size(); at++) {
            int width = 34 + 7 * series.get(at).length();
            if (x + width > WIDTH) {
                x = 16;
                y += 18;
            }
            body.append(box(x, y, 12, 12, at)).append(text(x + 17, y + 11, "", series.get(at)));
            x += width;
        }
        y += 30;
        for (Group group : groups) {
            body.append(
                    text(LEFT - 10, y + group.values().size() * BAR / 2.0 + 3, "text-anchor=\"end\"", group.label()));
            for (int at = 0; at < group.values().size(); at++, y += BAR) {
                Estimate value = group.values().get(at);
                double end = LEFT + (value.mean() + value.plusMinus()) * scale;
                body.append(box(LEFT, y, Math.max(1, value.mean() * scale), BAR - 2, at))
                        .append(String.format(
                                Locale.ROOT,
                                "<path d=\"M%.1f %dH%.1f\" stroke=\"#222\"/>\n",
                                LEFT + Math.max(0, value.mean() - value.plusMinus()) * scale,
                                y + BAR / 2 - 1,
                                end))
                        .append(text(
                                end + 5,
                                y + 11,
                                "fill=\"#333\"",
                                String.format(Locale.ROOT, most < 200 ? "%.2f" : "%,.0f", value.mean())));
            }
            y += 12;
        }
        return """
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%1$d" role="img" font-family="sans-serif" font-size="12">
                <title>%s</title>
                <rect width="100%%" height="100%%" fill="white"/>
                %s</svg>
                """.formatted(WIDTH, y + 4, escape(title), body);
    }

    private static String box(double x, double y, double width, double height, int series) {
        return String.format(
                Locale.ROOT,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
                x,
                y,
                width,
                height,
                COLOURS.get(series % COLOURS.size()));
    }

    private static String text(double x, double y, String style, String words) {
        return String.format(Locale.ROOT, "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, style, escape(words));
    }

    private static String escape(String words) {
        return words.replace("&", "&amp;").replace("<", "&lt;");
    }
}
