package org.favorgrid.protocol.expr;

import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Collectors;

/** The value of an expression. Its {@link #literal} parses back to the same value. */
public sealed interface Value {
    /** The two values that are no value. Error beats undefined. */
    enum Missing implements Value {
        UNDEFINED,
        ERROR
    }

    record Bool(boolean value) implements Value {}

    record Int(long value) implements Value {}

    record Real(double value) implements Value {}

    record Text(String value) implements Value {}

    record Items(List<Value> values) implements Value {}

    static Value of(boolean value) {
        return new Bool(value);
    }

    /** As in a condition, a number other than zero is true. */
    default boolean isTrue() {
        return number().orElse(0) != 0;
    }

    /** True and false count as 1 and 0. */
    default OptionalDouble number() {
        if (this instanceof Int whole) {
            return OptionalDouble.of((double) whole.value());
        }
        if (this instanceof Real real) {
            return OptionalDouble.of(real.value());
        }
        return this instanceof Bool bool ? OptionalDouble.of(bool.value() ? 1 : 0) : OptionalDouble.empty();
    }

    /** For people: text without its quotes. */
    default String plain() {
        return this instanceof Text text ? text.value() : literal();
    }

    default String literal() {
        if (this instanceof Text text) {
            return '"'
                    + text.value().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")
                    + '"';
        }
        if (this instanceof Items items) {
            return items.values().stream().map(Value::literal).collect(Collectors.joining(", ", "{", "}"));
        }
        if (this instanceof Int whole) {
            // The least has no positive twin to put a sign before.
            return whole.value() == Long.MIN_VALUE ? "(-" + Long.MAX_VALUE + " - 1)" : Long.toString(whole.value());
        }
        if (this instanceof Real real) {
            return Double.isFinite(real.value()) ? Double.toString(real.value()) : "error";
        }
        return this instanceof Bool bool
                ? Boolean.toString(bool.value())
                : this == Missing.UNDEFINED ? "undefined" : "error";
    }
}
