package org.favorgrid.jobspec.sweep;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;

/** The names that placeholders can have. A task's values stand in the same order: its axes', its number and its seed. */
final class SweepParameters {
    static final Pattern WORDS = Pattern.compile("[\\p{L}_]([\\p{L}\\p{N}_ .-]*[\\p{L}\\p{N}_])?");

    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]+");

    private final List<String> names = new ArrayList<>();
    private final Map<String, List<Integer>> columns = new HashMap<>();
    private final BitSet ofTable = new BitSet();
    private final int given;
    private final boolean hasHeaderRow;

    SweepParameters(List<SweepAxis> axes) {
        hasHeaderRow = axes.stream().anyMatch(SweepAxis::hasHeaderRow);
        for (SweepAxis axis : axes) {
            for (String name : axis.names()) {
                if (names.contains(name)) {
                    throw new FavorException(
                            "`" + name + "` is both a column of the table and given to --each. Rename one.");
                }
                if (axis.isTable()) {
                    ofTable.set(names.size());
                    columns.computeIfAbsent(fold(name), folded -> new ArrayList<>())
                            .add(names.size());
                }
                names.add(name);
            }
        }
        given = names.size();
        names.addAll(List.of("task", "seed"));
    }

    /** "Dose (mg)" is "dose_mg". */
    static String fold(String name) {
        return PUNCTUATION
                .matcher(name.toLowerCase(Locale.ROOT))
                .replaceAll(" ")
                .strip()
                .replace(' ', '_');
    }

    /** Negative if it names none. The user's own `task` or `seed` comes before ours. */
    int indexOf(String name) {
        int exact = names.indexOf(name);
        List<Integer> alike = WORDS.matcher(name).matches() ? columns.getOrDefault(fold(name), List.of()) : List.of();
        return (exact >= 0 && exact < given) || alike.size() != 1 ? exact : alike.get(0);
    }

    String name(int index) {
        return names.get(index);
    }

    boolean isColumn(int index) {
        return ofTable.get(index);
    }

    boolean hasHeaderRow() {
        return hasHeaderRow;
    }

    /** How many the user gave. */
    int given() {
        return given;
    }

    int task() {
        return given;
    }

    int seed() {
        return given + 1;
    }

    List<String> givenNames() {
        return names.subList(0, given);
    }
}
