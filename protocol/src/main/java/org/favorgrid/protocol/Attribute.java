package org.favorgrid.protocol;

/** A fact about a worker, such as its operating system. */
public record Attribute(String name, String value) {
    public Attribute {
        Names.check(name);
        Require.that(value.length() <= Limits.TEXT_CHARS, "an attribute is too long");
    }
}
