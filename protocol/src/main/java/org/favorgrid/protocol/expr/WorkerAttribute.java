package org.favorgrid.protocol.expr;

import java.util.regex.Pattern;
import org.favorgrid.base.Require;

/**
 * A fact about a worker, such as its operating system.
 *
 * @param literal its value as an expression writes it, with text in double quotes
 */
public record WorkerAttribute(String name, String literal) {
    /** How many a worker may have. */
    public static final int MAX_COUNT = 256;

    public static final int MAX_CHARS = 2000;
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]{0,63}");

    public WorkerAttribute {
        Require.that(
                NAME.matcher(name).matches(),
                "an attribute's name is 1 to 64 letters, digits or _, and does not start with a digit");
        Require.that(literal.length() <= MAX_CHARS, "an attribute is longer than the limit of 2,000 characters");
        Expression.parse(literal);
    }

    public static WorkerAttribute of(String name, Value value) {
        return new WorkerAttribute(name, value.literal());
    }

    public static WorkerAttribute of(String name, String text) {
        return of(name, new Value.Text(text));
    }

    public static WorkerAttribute of(String name, long number) {
        return of(name, new Value.Int(number));
    }

    public static WorkerAttribute of(String name, boolean truth) {
        return of(name, Value.of(truth));
    }

    public Value value() {
        return Expression.parse(literal).evaluate(Attributes.NONE, 0);
    }
}
