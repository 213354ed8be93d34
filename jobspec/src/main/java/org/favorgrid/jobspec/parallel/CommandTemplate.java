package org.favorgrid.jobspec.parallel;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;

/** A command with replacement strings, which makes the line of bash that GNU parallel would for some values. */
final class CommandTemplate {
    /** Plain text, or else a replacement string. */
    private record Part(String text, Optional<Replacement> replacement) {
        boolean isForEach() {
            return replacement.filter(Replacement::isForEach).isPresent();
        }
    }

    /** What the replacement strings of one command stand for. */
    record Values(List<String> values, int sequence, String slot) {}

    private static final Pattern PERL = Pattern.compile("\\{=.*=}", Pattern.DOTALL);

    /** Each word is a list of runs, which spaces divide. With {@code -N}, a run is repeated for each value. */
    private final List<List<List<Part>>> words = new ArrayList<>();

    private final boolean quotesWords;
    private final boolean quotesValues;
    private final boolean repeatsContext;

    /** With {@code -N0} every value is empty, and leaves no word behind. */
    private final boolean dropsValues;

    CommandTemplate(ParallelCommandLine line, ParallelSettings settings, List<String> names) {
        if (PERL.matcher(String.join(" ", line.command)).find()) {
            throw new FavorException(
                    "{= =} holds Perl, which `favor parallel` does not run. Change the values in the command, or before it reads them.");
        }
        var finder = new ReplacementFinder(settings.replacement(), names);
        line.command.forEach(word -> words.add(runs(word, finder)));
        boolean hasReplacement = words.stream()
                .flatMap(List::stream)
                .flatMap(List::stream)
                .anyMatch(part -> part.replacement().isPresent());
        if (!hasReplacement && !line.has(ParallelOption.PIPE)) {
            words.add(runs(settings.replacement(), finder));
        }
        quotesWords = line.has(ParallelOption.QUOTE);
        dropsValues = settings.dropsValues();
        quotesValues = !quotesWords && !dropsValues && !valueIsCommand();
        repeatsContext = line.has(ParallelOption.MAX_REPLACE_ARGS);
    }

    String fill(Values given) {
        List<String> filled = new ArrayList<>();
        for (List<List<Part>> word : words) {
            List<StringBuilder> pieces = new ArrayList<>(List.of(new StringBuilder()));
            word.forEach(run -> addRun(run, given, pieces));
            if (quotesWords && dropsValues && takesValue(word, given)) {
                pieces.removeIf(StringBuilder::isEmpty);
            }
            pieces.forEach(piece -> filled.add(quotesWords ? ShellQuoting.quote(piece.toString()) : piece.toString()));
        }
        return String.join(" ", filled);
    }

    private static boolean takesValue(List<List<Part>> word, Values given) {
        return word.stream()
                .flatMap(List::stream)
                .flatMap(part -> part.replacement().stream())
                .anyMatch(one -> one.isForEach() || one.pick(given.values()).isPresent());
    }

    /** Adds to the last piece, and begins another for each value after the first. */
    private void addRun(List<Part> run, Values given, List<StringBuilder> pieces) {
        if (repeatsContext && given.values().size() > 1 && run.stream().anyMatch(Part::isForEach)) {
            for (int at = 0; at < given.values().size(); at++) {
                if (at > 0) {
                    pieces.add(new StringBuilder());
                }
                addParts(run, List.of(given.values().get(at)), given, pieces);
            }
        } else {
            addParts(run, given.values(), given, pieces);
        }
    }

    private void addParts(List<Part> run, List<String> each, Values given, List<StringBuilder> pieces) {
        for (Part part : run) {
            if (!part.isForEach()) {
                pieces.get(pieces.size() - 1)
                        .append(part.replacement()
                                .map(one -> single(one, given))
                                .orElse(part.text()));
                continue;
            }
            for (int at = 0; at < each.size(); at++) {
                if (at > 0) {
                    pieces.add(new StringBuilder());
                }
                pieces.get(pieces.size() - 1).append(value(part.replacement().orElseThrow(), each.get(at)));
            }
        }
    }

    private String single(Replacement replacement, Values given) {
        return switch (replacement.form()) {
            case SEQUENCE -> replacement.position() == 0 ? Integer.toString(given.sequence()) : "";
            case SLOT -> replacement.position() == 0 ? given.slot() : "";
            default ->
                replacement
                        .pick(given.values())
                        .map(value -> value(replacement, value))
                        .orElse("");
        };
    }

    private String value(Replacement replacement, String value) {
        return quotesValues ? ShellQuoting.quote(replacement.apply(value)) : replacement.apply(value);
    }

    /** Whether a replacement string is part of the program's name, in which case GNU parallel quotes no value. */
    private boolean valueIsCommand() {
        for (Part part : words.get(0).isEmpty() ? List.<Part>of() : words.get(0).get(0)) {
            if (part.replacement().isPresent() || " \t\n=".contains(part.text())) {
                return part.replacement().isPresent();
            }
        }
        return false;
    }

    /** A space is a run of its own, and a tab begins one. Each character of text is a part. */
    private static List<List<Part>> runs(String word, ReplacementFinder finder) {
        List<List<Part>> runs = new ArrayList<>();
        boolean afterSpace = true;
        for (int at = 0; at < word.length(); ) {
            Optional<ReplacementFinder.Found> found = finder.at(word, at);
            boolean isSpace = found.isEmpty() && word.charAt(at) == ' ';
            if (isSpace || afterSpace || word.charAt(at) == '\t') {
                runs.add(new ArrayList<>());
            }
            int end = found.map(ReplacementFinder.Found::end).orElse(at + 1);
            runs.get(runs.size() - 1)
                    .add(new Part(word.substring(at, end), found.map(ReplacementFinder.Found::replacement)));
            afterSpace = isSpace;
            at = end;
        }
        return runs;
    }
}
