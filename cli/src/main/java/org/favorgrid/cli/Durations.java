package org.favorgrid.cli;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads "90", "1.5s", "10m", "2h", "7d" or "250ms". A bare number is seconds. */
public final class Durations implements CommandLine.ITypeConverter<Duration> {
    private static final Pattern FORM = Pattern.compile("([0-9]{1,9}(?:\\.[0-9]+)?) ?(ms|s|sec|m|min|h|d|)");
    private static final Map<String, Long> MILLIS = Map.of(
            "ms",
            1L,
            "",
            1000L,
            "s",
            1000L,
            "sec",
            1000L,
            "m",
            60_000L,
            "min",
            60_000L,
            "h",
            3_600_000L,
            "d",
            86_400_000L);
    private static final Duration LONGEST = Duration.ofDays(3650);

    @Override
    public Duration convert(String text) {
        Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        Duration duration = form.matches()
                ? Duration.ofMillis(
                        Math.round(Double.parseDouble(form.group(1)) * requireNonNull(MILLIS.get(form.group(2)))))
                : Duration.ZERO;
        if (duration.isZero() || duration.compareTo(LONGEST) > 0) {
            throw new CommandLine.TypeConversionException(
                    "'" + text + "' is not a time from 1ms to 3650d. Write it like 30s, 10m, 2h or 7d.");
        }
        return duration;
    }
}
