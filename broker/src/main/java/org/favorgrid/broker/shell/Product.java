package org.favorgrid.broker.shell;

import java.util.ArrayList;
import java.util.List;

/** The words made by joining one choice from each of several lists, within the limits on one word's expansion. */
final class Product {
    static final int MAX_WORDS = 10_000;
    private static final int MAX_CHARS = 4_000_000;

    private List<StringBuilder> words = List.of(new StringBuilder());
    private long chars;

    void append(List<String> choices) {
        long added = 0;
        for (String choice : choices) {
            added += choice.length();
        }
        chars = chars * choices.size() + added * words.size();
        if ((long) words.size() * choices.size() > MAX_WORDS || chars > MAX_CHARS) {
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
