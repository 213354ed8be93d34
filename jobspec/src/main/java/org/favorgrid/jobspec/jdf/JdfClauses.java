package org.favorgrid.jobspec.jdf;

import java.util.List;
import java.util.Optional;

/**
 * The {@code init}, {@code remote}, {@code final} and {@code check} clauses of a JDF job or task. An empty list or text
 * is a clause that is absent or cleared.
 *
 * @param line where the job or task starts
 */
record JdfClauses(int line, List<Copy> init, String remote, List<Copy> finish, String check) {
    static final JdfClauses NONE = new JdfClauses(0, List.of(), "", List.of(), "");

    enum Verb {
        PUT,
        STORE,
        GET
    }

    /** The branch of an {@code if}: it applies where the translated condition has this value, and so never where it is undefined. */
    record Guard(String condition, boolean value) {}

    /** The paths are as written, with their variables. */
    record Copy(int line, Verb verb, String local, String remote, Optional<Guard> guard) {}
}
