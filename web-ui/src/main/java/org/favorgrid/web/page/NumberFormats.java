package org.favorgrid.web.page;

import java.util.Locale;
import org.favorgrid.base.Texts;

/** Formats numbers for the pages. */
public final class NumberFormats {
    private NumberFormats() {}

    public static String whole(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** With a decimal only where it matters. */
    public static String rounded(double number) {
        return String.format(Locale.ROOT, number >= 100 ? "%,.0f" : number >= 1 ? "%.1f" : "%.2f", number)
                .replaceFirst("\\.0+$", "");
    }

    /** Such as 950, 12.4k and 3.1M. */
    public static String compact(double number) {
        int power = number < 10_000 ? 0 : Math.min(4, (int) Math.log10(number) / 3);
        return rounded(number / Math.pow(1000, power)) + (power == 0 ? "" : "kMGT".substring(power - 1, power));
    }

    /** So many seconds of a core or a slot, in the unit that suits them. */
    public static String time(double seconds, String of) {
        return seconds < 120
                ? rounded(seconds) + " " + of + "-s"
                : seconds < 7200
                        ? rounded(seconds / 60) + " " + of + "-min"
                        : compact(seconds / 3600) + " " + of + "-h";
    }

    /** To the second, or to the day once there are many. */
    public static String duration(long millis) {
        return millis >= 3 * 86_400_000L
                ? Texts.count(millis / 86_400_000, "day")
                : Texts.duration(Math.max(0, (millis + 500) / 1000 * 1000));
    }

    public static String percent(double part, double whole) {
        return Math.round(whole <= 0 ? 0 : 100 * part / whole) + "%";
    }

    /** For a style: finer, and never outside its box. */
    public static String width(double part, double whole) {
        return Math.round(whole <= 0 ? 0 : 10_000 * Math.max(0, Math.min(1, part / whole))) / 100.0 + "%";
    }

    /** As a line of its own: with a capital, unless it starts with what looks like a name. */
    public static String sentence(String text) {
        return text.isEmpty()
                ? ""
                : Texts.sentence(
                        text.matches("(?s)[a-z]+ .*")
                                ? Character.toUpperCase(text.charAt(0)) + text.substring(1)
                                : text);
    }
}
