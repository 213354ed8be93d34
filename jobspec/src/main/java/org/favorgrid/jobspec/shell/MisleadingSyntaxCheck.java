package org.favorgrid.jobspec.shell;

import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Texts;

/**
 * Refuses unquoted text that looks like syntax but that bash would take literally, such as a no-break space or GNU
 * parallel's {@code :::}.
 */
final class MisleadingSyntaxCheck {
    private static final String NO_BREAK_SPACES = "\u00a0\u2007\u202f\u200b\ufeff";
    private static final Pattern ARGUMENT_SEPARATOR = Pattern.compile("::::?\\+?");
    private static final Pattern TAKES_SEPARATORS = Pattern.compile(".*(parallel|parset|PARALLEL).*");

    private MisleadingSyntaxCheck() {}

    static void check(ShellNode.Simple command) {
        command.assignments().forEach(MisleadingSyntaxCheck::checkSpaces);
        command.redirects().forEach(redirect -> checkSpaces(redirect.target()));
        for (ShellWord word : command.words()) {
            checkSpaces(word);
            if (word.source().startsWith(":::")
                    && ARGUMENT_SEPARATOR.matcher(word.source()).matches()
                    && command.words().stream()
                            .noneMatch(other ->
                                    TAKES_SEPARATORS.matcher(other.source()).matches())) {
                throw new ShellSyntaxException(
                        "%s is GNU parallel's, and would be passed on as an argument. Run the command with `favor parallel`; or give the values to --each, as in %s, and write {v} in it; or quote it, if it is plain text"
                                .formatted(
                                        word.source(),
                                        word.source().startsWith("::::") ? "--each v=@values.txt" : "--each v=a,b,c"));
            }
        }
    }

    /** The same finding for a line that bash could not read, or the error as it was. */
    static ShellSyntaxException explain(String line, ShellSyntaxException error) {
        return hasNoBreakSpace(line) ? noBreakSpace(line) : error;
    }

    private static void checkSpaces(ShellWord word) {
        for (ShellWord.Part part : word.parts()) {
            if (part instanceof ShellWord.Text text && !text.quoted() && hasNoBreakSpace(text.text())) {
                throw noBreakSpace(text.text());
            }
        }
    }

    private static boolean hasNoBreakSpace(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) > 127 && NO_BREAK_SPACES.indexOf(text.charAt(at)) >= 0) {
                return true;
            }
        }
        return false;
    }

    private static ShellSyntaxException noBreakSpace(String text) {
        int at = StringUtils.indexOfAny(text, NO_BREAK_SPACES);
        return new ShellSyntaxException(
                "there is a no-break space or the like (U+%04X) at the mark in \"%s<>%s\", which bash takes for a part of a word. Type a plain space in its place; or quote it, if a name has it"
                        .formatted(
                                (int) text.charAt(at),
                                Texts.printable(StringUtils.right(text.substring(0, at), 20)),
                                Texts.brief(text.substring(at + 1), 20)));
    }
}
