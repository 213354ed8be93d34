package org.favorgrid.jobspec.condor;

import java.util.Locale;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;

/**
 * Parses the numbers and booleans of a submit file, which may be written as expressions. A bad one is an
 * IllegalArgumentException.
 */
final class SubmitValues {
    private SubmitValues() {}

    static boolean truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "t" -> true;
            case "false", "no", "f" -> false;
            default -> number(text, "true or false").isTrue();
        };
    }

    static long whole(String text, long least, long most) {
        String wanted = String.format(Locale.ROOT, "a whole number from %,d to %,d", least, most);
        double number = number(text, wanted).number().orElseThrow();
        Require.that(number == Math.rint(number) && number >= least && number <= most, complaint(text, wanted));
        return (long) number;
    }

    static Value number(String text, String wanted) {
        Value value;
        try {
            value = Expression.parse(text).evaluate(Attributes.NONE, System.currentTimeMillis() / 1000);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(complaint(text, wanted), e);
        }
        Require.that(value.number().isPresent(), complaint(text, wanted));
        return value;
    }

    static String complaint(String text, String wanted) {
        return "'" + Texts.brief(text, 60) + "' is not " + wanted
                + (text.contains("#") ? ". Put a comment on a line of its own" : "");
    }
}
