package org.favorgrid.worker.owner;

import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.favorgrid.base.Require;

/** The minutes of the week in which tasks may run, written like "Mon-Fri 18:00-08:00, Sat-Sun". */
public final class AllowedHours {
    private static final int DAY = 24 * 60;
    private static final int WEEK = 7 * DAY;
    private static final int MAX_CHARS = 500;
    private static final List<String> DAYS =
            List.of("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday");
    private static final String TIME = "([0-9]{1,2})(?::([0-5][0-9]))?";
    private static final Pattern SPAN =
            Pattern.compile("(?:([a-z]{3,9})(?:-([a-z]{3,9}))?)? ?(?:" + TIME + "-" + TIME + ")?");
    private static final String EXAMPLE = " Write it like \"Mon-Fri 18:00-08:00, Sat-Sun\".";

    private final String text;
    private final BitSet minutes = new BitSet(WEEK);

    private AllowedHours(String text) {
        this.text = text;
    }

    /**
     * A span that passes midnight belongs to the day on which it starts.
     *
     * @throws IllegalArgumentException with the cause and an example
     */
    public static AllowedHours parse(String text) {
        Require.that(text.length() <= MAX_CHARS, "the hours are longer than the limit of 500 characters.");
        var hours = new AllowedHours(text.strip());
        boolean afterWholeDays = false;
        for (String written : text.split("[,;]", -1)) {
            String plain = written.strip().toLowerCase(Locale.ROOT).replaceAll("[\\s\\h]+", " ");
            Matcher span = SPAN.matcher(plain.replaceAll(" ?\\p{Pd} ?", "-"));
            Require.that(
                    !plain.isEmpty() && span.matches(), "'" + written.strip() + "' is not days and times." + EXAMPLE);
            boolean timed = span.group(3) != null;
            // "Mon, Wed 18-08" could give Monday those hours, or all day.
            Require.that(
                    !(timed && afterWholeDays),
                    "it is unclear which days '" + written.strip()
                            + "' is for. Give each day its own times, and put whole days last.");
            afterWholeDays = !timed;
            hours.add(span);
        }
        return hours;
    }

    /** The day is 1 for Monday. */
    public boolean allow(int day, int minuteOfDay) {
        return minutes.get((day - 1) * DAY + minuteOfDay);
    }

    @Override
    public String toString() {
        return text;
    }

    private void add(Matcher span) {
        int first = span.group(1) == null ? 0 : day(span.group(1));
        int last = span.group(1) == null ? 6 : span.group(2) == null ? first : day(span.group(2));
        int from = span.group(3) == null ? 0 : minute(span, 3);
        int to = span.group(3) == null ? DAY : minute(span, 5);
        Require.that(from != to, "'" + span.group() + "' starts and ends at the same time." + EXAMPLE);
        for (int day = first; day <= first + Math.floorMod(last - first, 7); day++) {
            for (int minute = from; minute < (to > from ? to : to + DAY); minute++) {
                minutes.set((day * DAY + minute) % WEEK);
            }
        }
    }

    private static int day(String word) {
        return IntStream.range(0, DAYS.size())
                .filter(day -> DAYS.get(day).startsWith(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + word + "' is not a day." + EXAMPLE));
    }

    private static int minute(Matcher span, int group) {
        int minute = 60 * Integer.parseInt(span.group(group))
                + Integer.parseInt(Objects.requireNonNullElse(span.group(group + 1), "0"));
        Require.that(minute <= DAY, "'" + span.group() + "' has a time past 24:00." + EXAMPLE);
        return minute;
    }
}
