package org.favorgrid.jobspec.parallel;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.options.OptionValue;

/** GNU parallel's command line, split into its options, its command and its input sources. It reads no file. */
public final class ParallelCommandLine {
    /**
     * One input source.
     *
     * @param words the values after {@code :::}, or else one file's name, which is "-" for standard input
     * @param isLinked it follows {@code :::+} or {@code ::::+}
     */
    record Source(List<String> words, boolean isFile, boolean isLinked) {
        static Source file(String name, boolean isLinked) {
            return new Source(List.of(name), true, isLinked);
        }
    }

    private static final Set<String> SEPARATORS = Set.of(":::", ":::+", "::::", "::::+");

    final Path folder;
    final List<String> command = new ArrayList<>();
    final List<Source> sources = new ArrayList<>();
    private final Map<ParallelOption, List<OptionValue>> options = new EnumMap<>(ParallelOption.class);

    /**
     * Splits the words, and refuses an option that is not a {@link ParallelOption}.
     *
     * @param defaults the value of {@code $PARALLEL}, whose options come before those of the words
     * @param folder the real path of the current folder
     */
    public ParallelCommandLine(List<String> words, String defaults, Path folder) {
        this.folder = folder;
        readDefaults(defaults);
        Deque<String> rest = new ArrayDeque<>(words);
        readOptions(rest, "");
        command.addAll(untilSeparator(rest));
        all(ParallelOption.ARG_FILE).forEach(file -> sources.add(Source.file(file.text(), false)));
        while (!rest.isEmpty()) {
            String separator = rest.remove();
            boolean isLinked = separator.endsWith("+");
            if (separator.startsWith("::::")) {
                untilSeparator(rest).forEach(file -> sources.add(Source.file(file, isLinked)));
            } else {
                sources.add(new Source(untilSeparator(rest), false, isLinked));
            }
        }
    }

    public boolean has(ParallelOption option) {
        return options.containsKey(option);
    }

    List<OptionValue> all(ParallelOption option) {
        return options.getOrDefault(option, List.of());
    }

    /** Of an option that is given more than once, the last value counts. */
    Optional<OptionValue> last(ParallelOption option) {
        return all(option).stream().reduce((earlier, later) -> later);
    }

    private void readDefaults(String defaults) {
        if (defaults.isBlank()) {
            return;
        }
        Deque<String> words = new ArrayDeque<>(List.of(defaults.strip().split("\\s+", -1)));
        readOptions(words, " in $PARALLEL");
        if (!words.isEmpty() || defaults.chars().anyMatch(c -> "'\"\\".indexOf(c) >= 0)) {
            throw new FavorException(
                    "$PARALLEL may hold only options, without quotes or backslashes. Move the rest to the command line.");
        }
    }

    private void readOptions(Deque<String> words, String where) {
        while (!words.isEmpty()
                && words.element().startsWith("-")
                && words.element().length() > 1) {
            String word = words.remove();
            if (word.equals("--")) {
                return;
            }
            if (word.startsWith("--")) {
                String[] parts = word.split("=", 2);
                add(parts[0], parts.length == 2 ? Optional.of(parts[1]) : Optional.empty(), words, where);
            } else {
                readLetters(word, words, where);
            }
        }
    }

    /** Reads a word such as {@code -kj4}, in which the first option that takes a value takes the rest. */
    private void readLetters(String word, Deque<String> words, String where) {
        for (int at = 1; at < word.length(); at++) {
            String name = "-" + word.charAt(at);
            if (find(name, where).takesValue()) {
                add(name, Optional.of(word.substring(at + 1)).filter(rest -> !rest.isEmpty()), words, where);
                return;
            }
            add(name, Optional.empty(), words, where);
        }
    }

    private void add(String name, Optional<String> attached, Deque<String> words, String where) {
        ParallelOption option = find(name, where);
        if (!option.takesValue() && attached.isPresent()) {
            throw new FavorException(name + where + " takes no value. Remove what follows the =.");
        }
        if (option.takesValue() && attached.isEmpty() && (words.isEmpty() || SEPARATORS.contains(words.element()))) {
            throw new FavorException("%s%s needs a value. Write %1$s %s.".formatted(name, where, option.label));
        }
        String text = option.takesValue() ? attached.orElseGet(words::remove) : "true";
        String shown = name + (option.takesValue() ? " " + Texts.brief(text, 100) : "") + where;
        options.computeIfAbsent(option, key -> new ArrayList<>())
                .add(new OptionValue(text, folder, why -> new FavorException(shown + ": " + Texts.sentence(why))));
    }

    private static ParallelOption find(String name, String where) {
        return ParallelOption.named(name)
                .orElseThrow(() -> new FavorException("%s%s is not an option of `favor parallel`. %s"
                        .formatted(Texts.brief(name, 100), where, remedy(name))));
    }

    private static String remedy(String name) {
        return switch (name) {
            case "-i" -> "For GNU parallel's -i write -I {}, and for that of `favor run` write --input.";
            case "-o" -> "For the -o of `favor run`, write --output.";
            case "-S", "--sshlogin", "--sshloginfile", "--slf" ->
                "Drop it: after `favor join`, commands run on your lab's machines.";
            case "--transfer", "--transferfile", "--tf", "--return", "--cleanup", "--trc", "--basefile", "--bf" ->
                "Drop it: on the grid, files that commands open are sent, and files that they write come back.";
            default -> "`favor parallel --help` lists those that it has.";
        };
    }

    private static List<String> untilSeparator(Deque<String> words) {
        List<String> taken = new ArrayList<>();
        while (!words.isEmpty() && !SEPARATORS.contains(words.element())) {
            taken.add(words.remove());
        }
        return taken;
    }
}
