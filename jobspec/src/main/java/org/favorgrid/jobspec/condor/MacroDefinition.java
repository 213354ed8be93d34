package org.favorgrid.jobspec.condor;

import java.util.function.Function;
import org.favorgrid.base.FavorException;

/** One {@code name = value} line of a submit file, with the name as the user spelt it. */
record MacroDefinition(String name, String text, SourceLocation location) {
    /** The reader throws an IllegalArgumentException for a bad value. */
    <T> T read(Function<String, T> reader) {
        return location.blame(name, () -> reader.apply(text));
    }

    FavorException problem(String causeAndRemedy) {
        return location.problem(name + ": " + causeAndRemedy);
    }
}
