package org.favorgrid.jobspec.condor;

import java.util.function.Function;
import org.favorgrid.base.FavorException;

/** A macro or command, with its name as the user spelt it. */
record MacroDefinition(String name, String text, SourceLocation place) {
    /** The reader throws an IllegalArgumentException for a bad value. */
    <T> T read(Function<String, T> reader) {
        return place.blame(name, () -> reader.apply(text));
    }

    FavorException problem(String causeAndRemedy) {
        return place.problem(name + ": " + causeAndRemedy);
    }
}
