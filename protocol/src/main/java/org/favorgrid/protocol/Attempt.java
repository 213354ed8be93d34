package org.favorgrid.protocol;

import java.util.List;

/**
 * One try of a task, as a worker gets it.
 *
 * @param number which try this is, from 1
 * @param script bash, with the checks that the launcher defines
 * @param inline small inputs, which save a round trip
 */
public record Attempt(AttemptId id, int number, String script, Manifest inputs, List<Bytes> inline) {
    public Attempt {
        inline = List.copyOf(inline);
        Require.that(script.indexOf('\0') < 0, "a script holds a NUL");
    }
}
