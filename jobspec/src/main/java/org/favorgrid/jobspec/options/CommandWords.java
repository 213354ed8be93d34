package org.favorgrid.jobspec.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.sweep.EachAxis;
import org.favorgrid.jobspec.windows.WindowsTemplate;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.protocol.TaskShell;

/** Joins a command that was given as words, and derives the name of its job. */
final class CommandWords {
    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("(?:[\\w./:=@%+-]++|\\{[\\w:-]++})++");
    private static final Pattern WORD = Pattern.compile("(?:[^\\s;&|<>()'\"]++|'[^']*+'|\"[^\"]*+\")++");
    private static final Pattern PLACEHOLDER = Pattern.compile("(?<!\\$)\\{[^{}]++}");
    private static final Pattern PREPARATIONS = Pattern.compile(
            "(?:[\\s(]++|\\w++=\\S*+|(?:time|env|nice|exec)\\s|(?:cd|mkdir|set|export|source|\\.|module)\\s[^;&\n]*+[;&\n]++)*+");
    private static final Pattern INTERPRETER =
            Pattern.compile("(python|perl|ruby|node|julia|Rscript|java|bash|sh)[\\d.]*");

    private CommandWords() {}

    /** One word is a line for the shell. Several are a program and its arguments, each of which stays one. An engine reads no quotes. */
    static String line(List<String> words, JobOptions settings) {
        if (settings.one(RunOption.ENGINE).isPresent()) {
            return String.join(" ", words);
        }
        TaskShell shell = ShellOption.of(settings);
        if (shell != TaskShell.BASH && words.size() > 1) {
            return settings.one(RunOption.SHELL).orElseThrow().read(unused -> WindowsTemplate.join(shell, words));
        }
        return words.size() == 1
                ? words.get(0)
                : words.stream()
                        .map(word -> NEEDS_NO_QUOTES.matcher(word).matches() ? word : Texts.quoted(word))
                        .collect(Collectors.joining(" "));
    }

    /**
     * A name that stays when values are added or the command's options are mended: the program's, and a hash of the parameters'
     * names, the files that their values come from, and the paths that have a placeholder. A single task has no work that a mended
     * command could keep, so its hash covers all of it.
     */
    static String name(String command, JobOptions settings) {
        String runs = settings.one(RunOption.ENGINE).map(OptionValue::text).orElse(command);
        Matcher preparations = PREPARATIONS.matcher(runs);
        List<String> words = words(runs.substring(preparations.lookingAt() ? preparations.end() : 0));
        String program = words.isEmpty() ? "" : words.get(0);
        if (INTERPRETER.matcher(JobPaths.name(program)).matches()) {
            program = words.stream()
                    .skip(1)
                    .filter(word -> word.matches("\\w[\\w./-]*|\\.[\\w./-]+"))
                    .findFirst()
                    .orElse(program);
        }
        String marks = Stream.of(
                        Stream.of(program, settings.text(RunOption.TABLE)),
                        SweepOptions.isAsked(settings) ? Stream.<String>of() : Stream.of(command),
                        settings.all(RunOption.EACH).stream()
                                .map(each -> each.name() + "="
                                        + EachAxis.origin(each.value().orElse(""))),
                        Stream.concat(words(command).stream(), settings.texts(RunOption.OUTPUTS).stream())
                                .filter(CommandWords::isVaryingPath))
                .flatMap(Function.identity())
                .map(mark -> mark.replaceFirst("(?<=^|[=@])\\./", ""))
                .distinct()
                .sorted()
                .collect(Collectors.joining("\0"));
        String stem = JobSource.stem(program.replace('\\', '/'));
        return (MemberNames.isValid(stem) && !stem.matches("if|for|while|until|case") ? stem : "job") + "-"
                + Blob.of(marks.getBytes(UTF_8)).digest().substring(0, 6);
    }

    private static List<String> words(String command) {
        return WORD.matcher(command)
                .results()
                .map(word -> word.group().replaceAll("['\"]", ""))
                .toList();
    }

    private static boolean isVaryingPath(String word) {
        return PLACEHOLDER.matcher(word).find() && !word.contains(" ") && (word.contains("/") || word.contains("."));
    }
}
