package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.List;

/** The words made by joining one choice from each of several lists, within the limits on one word's expansion. */
final class WordProduct {
    static final int MAX_WORDS = 10_000;

    /** The limits for one word. */
    record Room(int words, int chars) {
        static final Room FULL = new Room(MAX_WORDS, 4_000_000);

        /** For the rest of a command whose words have expanded to as much as a task can name. */
        static final Room SCARCE = new Room(8, 512);
    }

    private final Room room;

    private List<StringBuilder> words = List.of(new StringBuilder());
    private long chars;

    WordProduct(Room room) {
        this.room = room;
    }

    void append(List<String> choices) {
        long added = 0;
        for (String choice : choices) {
            added += choice.length();
        }
        chars = chars * choices.size() + added * words.size();
        if ((long) words.size() * choices.size() > room.words() || chars > room.chars()) {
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
