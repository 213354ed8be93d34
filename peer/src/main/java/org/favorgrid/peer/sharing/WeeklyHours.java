package org.favorgrid.peer.sharing;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.jspecify.annotations.Nullable;

/** Some of the minutes of a week, which are counted from the start of Monday. */
public final class WeeklyHours {
    public static final int MINUTES_A_DAY = 24 * 60;
    private static final int MINUTES_A_WEEK = 7 * MINUTES_A_DAY;
    private static final List<String> DAYS =
            List.of("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday");
    private static final Pattern PERIOD =
            Pattern.compile("([a-z, -]*)(?:([0-9]{1,2}):([0-9]{2}) ?- ?([0-9]{1,2}):([0-9]{2}))?");
    private static final String FORM =
            "Write days, 24-hour times or both, as in \"sat-sun\" or \"mon-fri 18:00-08:00\", and several periods as a list";

    public static final WeeklyHours ALWAYS = parse(List.of("mon-sun"));

    private final BitSet minutes;
    private final String text;

    private WeeklyHours(BitSet minutes, String text) {
        this.minutes = minutes;
        this.text = text;
    }

    /**
     * Reads periods such as {@code mon-fri 18:00-08:00}, or throws {@link IllegalArgumentException}. A period that
     * passes midnight belongs to the day on which it begins.
     */
    public static WeeklyHours parse(List<String> periods) {
        Require.that(!periods.isEmpty(), "the list is empty. " + FORM);
        var minutes = new BitSet();
        List<String> tidy = periods.stream().map(StringUtils::normalizeSpace).toList();
        tidy.forEach(period -> add(period, minutes));
        return new WeeklyHours(minutes, String.join(", ", tidy));
    }

    public boolean contains(int minuteOfWeek) {
        return minutes.get(minuteOfWeek);
    }

    public boolean isAlways() {
        return minutes.cardinality() == MINUTES_A_WEEK;
    }

    /** The minutes that are in both. */
    public WeeklyHours and(WeeklyHours other) {
        if (isAlways() || other.isAlways()) {
            return isAlways() ? other : this;
        }
        var both = (BitSet) minutes.clone();
        both.and(other.minutes);
        return new WeeklyHours(both, text + ", within " + other.text);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WeeklyHours hours && minutes.equals(hours.minutes);
    }

    @Override
    public int hashCode() {
        return minutes.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }

    private static void add(String period, BitSet minutes) {
        Matcher parts = PERIOD.matcher(period.toLowerCase(Locale.ROOT));
        String quoted = "\"" + Texts.brief(period, 100) + "\"";
        Require.that(!period.isEmpty() && parts.matches(), quoted + " is no period. " + FORM);
        boolean allDay = parts.group(2) == null;
        int start = allDay ? 0 : minute(parts.group(2), parts.group(3));
        int end = allDay ? MINUTES_A_DAY : minute(parts.group(4), parts.group(5));
        Require.that(start != end && start < MINUTES_A_DAY, quoted + " has no length. A whole day is 00:00-24:00");
        Require.that(
                start < end || start >= 13 * 60 || parts.group(4).length() == 2,
                quoted + " could end in the afternoon or the next morning. Write 24-hour times with two digits");
        int length = start < end ? end - start : MINUTES_A_DAY - start + end;
        for (int day : days(parts.group(1).isBlank() ? "mon-sun" : parts.group(1))) {
            for (int passed = 0; passed < length; passed++) {
                minutes.set((day * MINUTES_A_DAY + start + passed) % MINUTES_A_WEEK);
            }
        }
    }

    private static int minute(String hour, String minute) {
        int ofDay = Integer.parseInt(hour) * 60 + Integer.parseInt(minute);
        Require.that(
                Integer.parseInt(minute) < 60 && ofDay <= MINUTES_A_DAY, hour + ":" + minute + " is no time of day");
        return ofDay;
    }

    /** A range may wrap, as fri-mon does. */
    private static List<Integer> days(String list) {
        List<Integer> days = new ArrayList<>();
        for (String range : list.split(",", -1)) {
            int dash = range.indexOf('-');
            int first = day(dash < 0 ? range : range.substring(0, dash));
            int last = day(range.substring(dash + 1));
            for (int passed = 0; passed <= Math.floorMod(last - first, 7); passed++) {
                days.add((first + passed) % 7);
            }
        }
        return days;
    }

    private static int day(String written) {
        String name = written.strip();
        return IntStream.range(0, DAYS.size())
                .filter(day -> name.length() >= 3 && DAYS.get(day).startsWith(name))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("\"" + Texts.brief(name, 100) + "\" is no day. " + FORM));
    }
}
