package org.favorgrid.cluster.slurm;

import java.time.Duration;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads lengths of time as Slurm's commands print them. */
public final class SlurmDurations {
    private static final Pattern SPAN = Pattern.compile("(?:([0-9]{1,6})-)?(?:([0-9]{1,6}):)?([0-9]{1,2}):([0-9]{2})");

    private SlurmDurations() {}

    /** "9:58", "1:00:00" or "2-00:00:00" in milliseconds. Empty for words such as UNLIMITED. */
    public static OptionalLong millis(String text) {
        Matcher span = SPAN.matcher(text);
        if (!span.matches()) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(Duration.ofDays(part(span, 1))
                .plusHours(part(span, 2))
                .plusMinutes(part(span, 3))
                .plusSeconds(part(span, 4))
                .toMillis());
    }

    private static long part(Matcher span, int group) {
        return Long.parseLong(Objects.requireNonNullElse(span.group(group), "0"));
    }
}
