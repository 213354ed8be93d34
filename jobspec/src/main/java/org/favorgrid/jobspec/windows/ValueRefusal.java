package org.favorgrid.jobspec.windows;

import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.WindowsCommand;

/** Words the refusal of a value that a Windows shell would not leave as it is. */
final class ValueRefusal {
    private ValueRefusal() {}

    /** The place is a placeholder, or says what else the value is. */
    static void unless(boolean isSafe, String place, String value, String cause) {
        if (!isSafe) {
            throw new IllegalArgumentException("%s is '%s', and %s. Pass that value in a file, or change it"
                    .formatted(place, Texts.brief(value, 60), cause));
        }
    }

    static boolean lacks(String value, String characters) {
        return !StringUtils.containsAny(value, characters);
    }

    /** Neither shell can pass on a line break or a double quote to every program. */
    static void checkCharacters(String place, String value, String shell) {
        unless(
                value.chars().noneMatch(c -> c < ' ' || c == '"' || isStandIn(c)),
                place,
                value,
                shell + " cannot pass on a double quote or a control character");
    }

    private static boolean isStandIn(int c) {
        return (WindowsCommand.FOLDER + WindowsCommand.SYSTEM + WindowsCommand.WORKER).indexOf(c) >= 0;
    }
}
