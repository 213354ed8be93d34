package org.favorgrid.jobspec.condor;

import java.util.function.Supplier;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;

/**
 * A file and line in a submit file or its includes, for messages.
 *
 * @param outermost the line of the submit file itself, which differs in a file that it includes
 */
record SourceLocation(String file, int line, int outermost) {
    FavorException problem(String causeAndRemedy) {
        return new FavorException(this + ": " + Texts.sentence(causeAndRemedy));
    }

    /** Blames this place for an IllegalArgumentException. */
    <T> T blame(String subject, Supplier<T> work) {
        try {
            return work.get();
        } catch (IllegalArgumentException e) {
            throw problem((subject.isEmpty() ? "" : subject + ": ") + e.getMessage());
        }
    }

    @Override
    public String toString() {
        return file + ":" + line;
    }
}
