package org.favorgrid.jobspec.parallel;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.jobspec.parallel.Replacement.Form;

/** Recognizes the replacement strings in a word of the command, given {@code -I} and the header's names. */
final class ReplacementFinder {
    /** A replacement string, and where it ends. */
    record Found(Replacement replacement, int end) {}

    private static final Pattern NUMBER = Pattern.compile("\\{(-?[0-9]{1,9})\\s*");

    private final String whole;
    private final List<String> names;

    /** The first is what stands for a whole value. */
    ReplacementFinder(String whole, List<String> names) {
        this.names = names;
        this.whole = whole;
    }

    Optional<Found> at(String word, int at) {
        for (Form form : Form.values()) {
            if (word.startsWith(text(form), at)) {
                return Optional.of(
                        new Found(new Replacement(0, form), at + text(form).length()));
            }
        }
        return word.charAt(at) == '{' ? named(word, at).or(() -> numbered(word, at)) : Optional.empty();
    }

    private Optional<Found> named(String word, int at) {
        for (int column = 0; column < names.size(); column++) {
            String name = names.get(column);
            for (Form form : word.startsWith(name, at + 1) ? List.of(Form.values()) : List.<Form>of()) {
                String rest = form.mark + "}";
                int end = at + 1 + name.length();
                if (form.compareTo(Form.STEM) <= 0 && word.startsWith(rest, end)) {
                    return Optional.of(new Found(new Replacement(column + 1, form), end + rest.length()));
                }
            }
        }
        return Optional.empty();
    }

    /** A number goes after the opening brace of any form that has one. */
    private Optional<Found> numbered(String word, int at) {
        Matcher number = NUMBER.matcher(word).region(at, word.length());
        for (Form form : number.lookingAt() ? List.of(Form.values()) : List.<Form>of()) {
            String text = text(form);
            if (text.startsWith("{") && word.startsWith(text.substring(1), number.end())) {
                return Optional.of(new Found(
                        new Replacement(Integer.parseInt(number.group(1)), form), number.end() + text.length() - 1));
            }
        }
        return Optional.empty();
    }

    private String text(Form form) {
        return form == Form.WHOLE ? whole : "{" + form.mark + "}";
    }
}
