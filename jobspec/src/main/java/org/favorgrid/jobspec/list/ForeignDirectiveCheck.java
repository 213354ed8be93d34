package org.favorgrid.jobspec.list;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;

/**
 * Refuses comments in a task list that are directives to other tools, such as {@code #SBATCH}. Ignoring one would run
 * other tasks than were meant, or run them in another way.
 */
final class ForeignDirectiveCheck {
    private static final Pattern DISBATCH = Pattern.compile("(?i)#DISBATCH(?:\\s+(\\w*).*)?");

    /** Batch systems all write theirs alike: a name of their own, and then an option. */
    private static final Pattern OPTIONS = Pattern.compile("#([A-Z]{2,}:?|\\$)\\s+--?[A-Za-z].*");

    private ForeignDirectiveCheck() {}

    /** The cause and the remedy, if the comment is one. */
    static Optional<String> refusal(String comment) {
        Matcher disbatch = DISBATCH.matcher(comment);
        Matcher options = OPTIONS.matcher(comment);
        String remedy;
        if (disbatch.matches()) {
            remedy = switch (String.valueOf(disbatch.group(1)).toUpperCase(Locale.ROOT)) {
                case "REPEAT" -> "Repeat with --each n=1..COUNT, and write {n} for the index";
                case "PREFIX", "PERENGINE" ->
                    "Give what runs before each task to --setup COMMAND, or write it at the start of each line";
                case "SUFFIX" -> "Write it at the end of each line; `favor logs` has each task's output without it";
                case "BARRIER" -> "Write a line that is just `wait`";
                default -> "See `favor run --help` for the option that does the same";
            };
        } else if (options.matches()) {
            remedy = "Say what tasks need with --cpus, --memory, --timeout and --setup"
                    + (options.group(1).equals("SWARM")
                            ? ""
                            : ". To run a batch script as an array, write: favor run --each n=1..100 -- 'bash SCRIPT {n}'");
        } else {
            return Optional.empty();
        }
        return Optional.of(
                "`%s` is an order to another tool, and would be ignored here. %s. Then remove the line, or put a space after its #"
                        .formatted(Texts.brief(comment, 60), remedy));
    }
}
