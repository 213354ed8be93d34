package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/** Checks the names of labs, workers and users. A valid name is safe in a file name, a certificate and a terminal. */
public final class MemberNames {
    public static final String RULE = "1 to 64 letters, digits, '.', '_' or '-', starting with a letter or digit";

    private MemberNames() {}

    public static boolean isValid(String name) {
        boolean valid = !name.isEmpty() && name.length() <= 64;
        for (int i = 0; valid && i < name.length(); i++) {
            char c = name.charAt(i);
            valid = Character.isLetterOrDigit(c) || (i > 0 && (c == '.' || c == '_' || c == '-'));
        }
        return valid;
    }

    public static void check(String name) {
        Require.that(isValid(name), "a name is " + RULE);
    }

    /** A pilot's worker goes by its own name and its cluster's, as in 1234-0@hpc. No member can have such a name. */
    public static void checkWorker(String name) {
        for (String part : name.split("@", 2)) {
            check(part);
        }
    }
}
