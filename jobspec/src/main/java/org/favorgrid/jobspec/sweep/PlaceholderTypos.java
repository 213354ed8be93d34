package org.favorgrid.jobspec.sweep;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.base.Spelling;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.shell.QuotingContexts;
import org.favorgrid.jobspec.shell.ShellReader;
import org.favorgrid.jobspec.shell.ValueQuoter;

/** Finds mistyped placeholders, and tells them from the braces that belong to awk, jq, find or the shell. */
final class PlaceholderTypos {
    /** Braces that name no parameter, in the command or in a path. */
    record UnknownName(Placeholder placeholder, String text, boolean bare, boolean inSingleQuotes) {}

    private static final Set<String> AWK =
            Set.of("print", "printf", "next", "nextfile", "exit", "getline", "break", "continue");
    private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_-]*");
    private final String command;
    private final boolean isBash;
    private final SweepParameters parameters;
    private final BitSet used;
    private final Consumer<String> notes;
    private final List<String> unused;

    PlaceholderTypos(String command, boolean isBash, SweepParameters parameters, BitSet used, Consumer<String> notes) {
        this.command = command;
        this.isBash = isBash;
        this.parameters = parameters;
        this.used = used;
        this.notes = notes;
        unused = IntStream.range(0, parameters.given())
                .filter(index -> !used.get(index))
                .mapToObj(parameters::name)
                .toList();
    }

    private boolean standsOnlyAsPlaceholder(String name) {
        String filled = command.replaceAll("(?<!\\$)\\{" + Pattern.quote(name) + "}", "0");
        return !ShellReader.read("", filled, any -> Optional.empty())
                .variablesRead()
                .contains(name);
    }

    /** Throws IllegalArgumentException for the first likely mistake. */
    void check(List<UnknownName> unknownNames) {
        unknownNames.forEach(this::check);
        Set<String> read = !isBash || command.indexOf('$') < 0
                ? Set.of()
                : ShellReader.read("", command, name -> Optional.empty()).variablesRead();
        for (String name : parameters.givenNames()) {
            // In arithmetic a placeholder reads as a variable, so the name must also stand somewhere else.
            if (read.contains(name) && !standsOnlyAsPlaceholder(name)) {
                String typo =
                        "$%s is a variable of the shell; for the parameter, write {%1$s} without the $".formatted(name);
                Require.that(!unused.contains(name), typo);
                notes.accept(typo);
            }
        }
        checkParallelBraces();
    }

    private void checkParallelBraces() {
        boolean usesNone = used.isEmpty() && !unused.isEmpty();
        Optional<MatchResult> parallelBraces = Stream.concat(
                        GnuParallelBraces.pathParts(command),
                        GnuParallelBraces.values(command)
                                .filter(found -> usesNone || (parameters.given() > 0 && isBare(found))))
                .findFirst();
        if (parallelBraces.isPresent()) {
            String braces = parallelBraces.get().group();
            String ours = GnuParallelBraces.translation(
                    braces, parameters.given() == 0 ? "f" : usesNone ? unused.get(0) : parameters.name(0));
            throw new IllegalArgumentException(
                    "%s is GNU parallel's, as in `favor parallel`, and stands for nothing here. %s.%s"
                            .formatted(
                                    braces,
                                    mayLackHeader()
                                            ? "If the table's first row is data, name its columns with --columns A,B and write %s. If that row is a header, write %s"
                                                    .formatted(GnuParallelBraces.translation(braces, "A"), ours)
                                            : "Write " + ours
                                                    + (parameters.given() == 0 ? ", with --each f=VALUES" : ""),
                                    isBash ? " If the braces are plain text, put empty quotes in them" : ""));
        }
    }

    private boolean isBare(MatchResult found) {
        return isBash
                && new QuotingContexts(command, new BitSet())
                        .at(found.start(), found.end())
                        .filter(ValueQuoter::isBare)
                        .isPresent();
    }

    /** To follow advice that names a column would lose the table's first row, if that is no header. */
    private boolean mayLackHeader() {
        return parameters.hasHeaderRow() && used.stream().noneMatch(parameters::isColumn);
    }

    private void check(UnknownName unknown) {
        Placeholder placeholder = unknown.placeholder();
        String name = placeholder.name();
        if (parameters.indexOf(name) >= 0) {
            String hint = Spelling.hint(placeholder.modifier(), Placeholder.MODIFIERS);
            Require.that(
                    hint.isEmpty() && unknown.inSingleQuotes(),
                    placeholder + ": after the colon there can be name, stem or dir" + hint);
            return;
        }
        if (!placeholder.hasKnownModifier()
                || !SweepParameters.WORDS.matcher(name).matches()
                || isOthers(unknown)) {
            return;
        }
        List<String> known = new ArrayList<>(parameters.givenNames());
        if (!unknown.inSingleQuotes()) {
            known.addAll(List.of("task", "seed"));
        }
        Optional<String> meant = Spelling.nearest(name, known);
        // Git has @{u} and ^{tree}, and curl %{url}.
        boolean afterSign =
                placeholder.start() > 0 && "@^%".indexOf(unknown.text().charAt(placeholder.start() - 1)) >= 0;
        boolean isName = NAME.matcher(name).matches() && !afterSign;
        boolean somethingLacks =
                unknown.bare() ? !unused.isEmpty() : used.isEmpty() && !unused.isEmpty() && !unknown.inSingleQuotes();
        if (meant.isPresent() || (isName && somethingLacks)) {
            String hint = meant.map(near -> "; did you mean {" + near + "}?")
                    .orElse(". Unused so far: " + Texts.brief("{" + String.join("}, {", unused) + "}", 300) + ".");
            String escape = name + (unknown.bare() || unknown.inSingleQuotes() ? "''" : "\"\"");
            throw new IllegalArgumentException("%s names no parameter%s%s%s"
                    .formatted(
                            placeholder,
                            hint,
                            mayLackHeader()
                                    ? " But if the table's first row is data and no header, name its columns with --columns A,B."
                                    : "",
                            isBash ? " If the braces are plain text, write {" + escape + "}" : ""));
        }
        if (isName && unknown.bare()) {
            notes.accept(placeholder + " names no parameter, and is left as it is");
        }
    }

    /** A statement of awk, bash's {@code exec {fd}>}, or the placeholder of xargs. */
    private boolean isOthers(UnknownName unknown) {
        Placeholder placeholder = unknown.placeholder();
        String text = unknown.text();
        return (AWK.contains(placeholder.name().split(" ", 2)[0]) && !unknown.bare())
                || (unknown.bare() && text.contains("exec " + placeholder))
                || text.contains("-I" + placeholder)
                || text.contains("-I " + placeholder);
    }
}
