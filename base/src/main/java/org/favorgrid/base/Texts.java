package org.favorgrid.base;

import java.util.Locale;
import java.util.regex.Pattern;

/** Formats counts, durations and sizes for messages, and makes text safe for a terminal or a shell. */
public final class Texts {
    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w./:=@%+-]+");

    private Texts() {}

    /** "1 task", "2,000 tasks". */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    public static String duration(long millis) {
        long seconds = millis / 1000;
        if (seconds < 60) {
            long tenths = millis % 1000 / 100;
            return millis > 0 && millis < 1000 ? millis + " ms" : seconds + (tenths == 0 ? "" : "." + tenths) + " s";
        }
        return seconds < 3600
                ? seconds / 60 + " min " + seconds % 60 + " s"
                : seconds / 3600 + " h " + seconds / 60 % 60 + " min";
    }

    /** Makes someone else's text safe for a terminal: nothing in it can move the cursor or reorder what is shown. */
    public static String printable(String text) {
        var safe = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            boolean reorders = (c >= '\u202A' && c <= '\u202E') || (c >= '\u2066' && c <= '\u2069');
            if (c == '\r') {
                safe.append(text.startsWith("\n", i + 1) ? "" : "\n");
            } else if (reorders || (Character.isISOControl(c) && c != '\n' && c != '\t')) {
                safe.append(String.format(Locale.ROOT, "\\x%02x", (int) c));
            } else {
                safe.append(c);
            }
        }
        return safe.toString();
    }

    /** One printable line of at most this many characters. */
    public static String brief(String text, int most) {
        String line = printable(text.length() > most ? text.substring(0, most + 1) : text)
                .replace('\n', ' ');
        return line.length() <= most ? line : line.substring(0, most - 3) + "...";
    }

    /** The text as one word of a command that the user can paste. */
    public static String quoted(String word) {
        return PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Finds an absolute path in a command, where it is a whole word or the start of a longer path. */
    public static Pattern pathMention(String path) {
        return Pattern.compile("(?<![\\w./-])" + Pattern.quote(path) + "(?=$|[/\\s'\"`;:,&|<>)])");
    }

    public static String bytes(long count) {
        int power = count < 1000 ? 0 : (int) (Math.log10((double) count) / 3);
        long tenths = Math.round(10 * (count / Math.pow(1000, power)));
        return power == 0 ? count + " B" : tenths / 10 + "." + tenths % 10 + " " + "kMGTPE".charAt(power - 1) + "B";
    }

    /** By 1024s, as memory is sold: "512 MB", "64 GB", "1.5 TB". */
    public static String memory(long bytes) {
        int power = Math.max(1, Math.min(4, (63 - Long.numberOfLeadingZeros(bytes)) / 10));
        long tenths = Math.round(10 * (bytes / Math.pow(1024, power)));
        return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + " " + "KMGT".charAt(power - 1) + "B";
    }

    /** Ends it with a full stop, unless it has an end. */
    public static String sentence(String text) {
        return text.endsWith(".") || text.endsWith("?") ? text : text + ".";
    }

    /** A duration without a last unit that is zero: "5 min", and not "5 min 0 s". */
    public static String roundDuration(long millis) {
        return duration(millis).replaceFirst(" 0 (s|min)$", "");
    }

    /** An enum's constant as users read and write it: "first-fit". */
    public static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
