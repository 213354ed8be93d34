package org.favorgrid.base;

import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses durations and sizes such as "10m" and "500MB". Bad text gives an IllegalArgumentException that says how to
 * write it.
 */
public final class Quantities {
    /** The largest size that can be written. */
    public static final long MAX_BYTES = 1000L << 40;

    private static final Pattern TIME = Pattern.compile("([0-9]{1,9}(?:\\.[0-9]+)?) ?(ms|s|sec|m|min|h|d|)");
    private static final Pattern SIZE = Pattern.compile("([0-9]{1,9}(?:\\.[0-9]+)?) ?(?:([kmgt])(i?)b?)?");
    private static final long DAY_MILLIS = 86_400_000;

    private Quantities() {}

    /** "90", "1.5s", "10m", "2h", "7d" or "250ms". A bare number is seconds. */
    public static long millis(String text) {
        Matcher form = TIME.matcher(text.strip().toLowerCase(Locale.ROOT));
        long millis = form.matches() ? Math.round(Double.parseDouble(form.group(1)) * unitMillis(form.group(2))) : 0;
        Require.that(
                millis > 0 && millis <= 3650 * DAY_MILLIS,
                "'" + text + "' is not a time from 1ms to 3650d. Write it like 30s, 10m, 2h or 7d.");
        return millis;
    }

    /** "500MB", "1.5G" or "20 GiB" of disk. */
    public static long bytes(String text) {
        Matcher form = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
        return sized(
                text,
                form.matches() && form.group(2) != null
                        ? scaled(form, form.group(3).isEmpty() ? 1000 : 1024)
                        : 0);
    }

    /** Memory goes by 1024s, with or without the i. A bare number is MB, as in HTCondor and Slurm. */
    public static long memory(String text) {
        Matcher form = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
        return sized(text, form.matches() ? scaled(form, 1024) : 0);
    }

    private static long scaled(Matcher form, int base) {
        return Math.round(Double.parseDouble(form.group(1))
                * Math.pow(base, 1 + "kmgt".indexOf(Objects.requireNonNullElse(form.group(2), "m"))));
    }

    private static long sized(String text, long bytes) {
        Require.that(
                bytes > 0 && bytes <= MAX_BYTES,
                "'" + text + "' is not a size up to 1000TB. Write it like 500MB or 20GB.");
        return bytes;
    }

    private static double unitMillis(String unit) {
        return (double)
                switch (unit) {
                    case "ms" -> 1;
                    case "m", "min" -> 60_000;
                    case "h" -> 3_600_000;
                    case "d" -> DAY_MILLIS;
                    default -> 1000;
                };
    }
}
