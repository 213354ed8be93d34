package org.favorgrid.web.page;

import java.util.Comparator;
import java.util.function.Function;

/** Orders names as people do: whatever their case, and with numbers by their size, so that pc9 comes before pc10. */
final class NaturalOrder {
    private NaturalOrder() {}

    static <T> Comparator<T> by(Function<T, String> name) {
        return Comparator.comparing(name, NaturalOrder::compare);
    }

    private static int compare(String one, String other) {
        for (int at = 0; at < one.length() && at < other.length(); ) {
            int end = endOfDigits(one, at);
            int otherEnd = endOfDigits(other, at);
            if (end > at && otherEnd > at && end != otherEnd) {
                return end - otherEnd;
            }
            do {
                int order = Character.toLowerCase(one.charAt(at)) - Character.toLowerCase(other.charAt(at));
                if (order != 0) {
                    return order;
                }
            } while (++at < end);
        }
        return one.length() - other.length();
    }

    private static int endOfDigits(String text, int from) {
        int end = from;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        return end;
    }
}
