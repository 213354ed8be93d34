package org.favorgrid.base;

/** Checks arguments, and throws IllegalArgumentException if they are not valid. */
public final class Require {
    private Require() {}

    public static void that(boolean condition, String complaint) {
        if (!condition) {
            throw new IllegalArgumentException(complaint);
        }
    }

    public static void hex(String text, int length, String what) {
        boolean valid = text.length() == length;
        for (int i = 0; valid && i < length; i++) {
            char c = text.charAt(i);
            valid = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
        }
        that(valid, what);
    }
}
