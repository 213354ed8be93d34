package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.List;

/** Builds every word that joins one choice from each of several lists, as in {@code {a,b}{1,2}}, up to a limit. */
final class WordProduct {
    static final int MAX_WORDS = 10_000;

    /** The limits for one word. */
    record Limit(int words, int chars) {
        static final Limit FULL = new Limit(MAX_WORDS, 4_000_000);

        /** For the rest of a command whose words have expanded to as much as a task can name. */
        static final Limit SMALL = new Limit(8, 512);
    }

    private final Limit limit;

    private List<StringBuilder> words = List.of(new StringBuilder());
    private long chars;

    WordProduct(Limit limit) {
        this.limit = limit;
    }

    void append(List<String> choices) {
        long added = 0;
        for (String choice : choices) {
            added += choice.length();
        }
        chars = chars * choices.size() + added * words.size();
        if ((long) words.size() * choices.size() > limit.words() || chars > limit.chars()) {
            words = List.of();
            chars = 0;
        } else if (choices.size() == 1) {
            words.forEach(word -> word.append(choices.get(0)));
        } else {
            var longer = new ArrayList<StringBuilder>();
            for (StringBuilder word : words) {
                choices.forEach(choice -> longer.add(new StringBuilder(word).append(choice)));
            }
            words = longer;
        }
    }

    /** The words, or none if a limit was passed. */
    List<String> words() {
        return words.size() == 1
                ? List.of(words.get(0).toString())
                : words.stream().map(StringBuilder::toString).toList();
    }
}
