package org.favorgrid.base;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Suggests the known name that is nearest to a misspelt one. */
public final class Spelling {
    private Spelling() {}

    /** The nearest name, if it differs by one typo in a short name or two in a long one. Case does not count. */
    public static Optional<String> nearest(String given, Collection<String> known) {
        var distance = new DamerauLevenshteinDistance(given.length() <= 2 ? 0 : given.length() <= 6 ? 1 : 2);
        Function<String, Integer> typos =
                name -> distance.apply(given.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT));
        return known.stream().sorted().filter(name -> typos.apply(name) >= 0).min(Comparator.comparing(typos));
    }

    /** "; did you mean `x`?", or nothing. */
    public static String hint(String given, Collection<String> known) {
        return nearest(given, known)
                .map(name -> "; did you mean `" + name + "`?")
                .orElse("");
    }

    /** The hint or, where no name is near, all that there are. */
    public static String hintOrList(String given, Collection<String> known) {
        String hint = hint(given, known);
        return hint.isEmpty() ? ". There can be: " + String.join(", ", known) : hint;
    }
}
