package org.favorgrid.jobspec.options;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.sweep.EachAxis;
import org.favorgrid.store.TomlTable;

/** Reads a job.toml: the command line's options as keys, and a command, a list, or tasks one by one. */
final class JobToml {
    private static final int MAX_MEBIBYTES = 16;
    private static final String COMMAND = "command";
    private static final String LIST = "list";
    private static final String TASK = "task";

    private final TomlTable toml;
    private final Path folder;

    JobToml(Path file, Path folder) throws IOException {
        this(TomlTable.read(file, MAX_MEBIBYTES, Optional.of(TASK)), folder);
        if (toml.keys().contains("stage")) {
            throw toml.problem("stage", "makes this a pipeline. Run it with `favor stream`");
        }
        toml.allowing(keys(option -> true, COMMAND, LIST, TASK));
    }

    /** For a file whose keys have been checked. */
    JobToml(TomlTable toml, Path folder) {
        this.toml = toml;
        this.folder = folder;
    }

    JobOptions settings() {
        return settings(toml);
    }

    /** The task list that it names in place of commands of its own. */
    Optional<OptionValue> list() {
        Optional<OptionValue> list = toml.text(LIST).map(name -> given(toml, LIST, name, name));
        list.ifPresent(named -> named.require(
                !toml.keys().contains(COMMAND) && !toml.keys().contains(TASK),
                "the file has commands of its own too. Keep one of the two"));
        return list;
    }

    /** The command line stands over a task's own settings, and those over the file's. */
    Iterable<TaskSpec> tasks(JobOptions commandLine) {
        JobOptions shared = settings();
        List<TomlTable> entries = toml.tables(TASK);
        Optional<String> command = command(toml, commandLine.over(shared));
        if (entries.isEmpty()) {
            return List.of(TaskOptions.task(
                    toml.line(COMMAND),
                    command.orElseThrow(
                            () -> toml.problem(
                                    COMMAND,
                                    "is missing. Write command = \"...\" above the first [section], or a [[task]] for each task")),
                    commandLine.over(shared)));
        }
        if (command.isPresent()
                && entries.stream().allMatch(entry -> entry.keys().contains(COMMAND))) {
            throw toml.problem(
                    COMMAND, "would never run, since every [[task]] has its own. Make it a [[task]], or remove it");
        }
        return () -> entries.stream()
                .map(entry -> {
                    JobOptions settings = commandLine.over(ownSettings(entry).over(shared));
                    return TaskOptions.task(
                            entry.line(),
                            command(entry, settings)
                                    .or(() -> command(toml, settings))
                                    .orElseThrow(() -> entry.problem(TASK, "has no command. Give it one")),
                            settings);
                })
                .iterator();
    }

    private JobOptions ownSettings(TomlTable entry) {
        for (RunOption option : RunOption.values()) {
            if (!option.isOfTask() && !entry.node(option.key).isMissingNode()) {
                throw entry.problem(option.key, "is for the whole job. Move it above the first [section]");
            }
        }
        return settings(entry.allowing(keys(RunOption::isOfTask, COMMAND)));
    }

    static List<String> keys(Predicate<RunOption> allowed, String... more) {
        return Stream.concat(
                        Stream.of(more),
                        Stream.of(RunOption.values()).filter(allowed).map(option -> option.key))
                .toList();
    }

    static Optional<String> command(TomlTable table, JobOptions settings) {
        List<String> words = table.texts(COMMAND);
        if (table.keys().contains(COMMAND) && String.join("", words).isBlank()) {
            throw table.problem(COMMAND, "is empty. Write what to run");
        }
        return words.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        CommandWords.line(words, settings).replace("\r\n", "\n").strip());
    }

    JobOptions settings(TomlTable table) {
        Map<RunOption, List<OptionValue>> given = new EnumMap<>(RunOption.class);
        for (RunOption option : RunOption.values()) {
            JsonNode node = table.node(option.key);
            if (node.isObject() && option.form == RunOption.Form.PAIRS) {
                TomlTable pairs = table.table(option.key);
                given.put(
                        option,
                        pairs.keys().stream()
                                .map(name -> pair(option, pairs, name))
                                .toList());
            } else if (!node.isMissingNode()) {
                given.put(
                        option,
                        texts(table, option).stream()
                                .map(text -> given(table, option.key, text, text))
                                .toList());
            }
        }
        return new JobOptions(given);
    }

    private static List<String> texts(TomlTable table, RunOption option) {
        return switch (option.form) {
            case FLAG -> List.of(table.flag(option.key).orElseThrow().toString());
            case ONE, SHARE -> List.of(scalar(table, option.key, table.node(option.key)));
            case MANY, PAIRS -> table.texts(option.key);
        };
    }

    private OptionValue pair(RunOption option, TomlTable pairs, String name) {
        if (isMisplacedKey(name)) {
            throw pairs.problem(
                    name, "stands below [" + option.key + "], and so belongs to it. Move it above the first [section]");
        }
        JsonNode node = pairs.node(name);
        String value = node.isArray() && option == RunOption.EACH
                ? EachAxis.listing(node.valueStream()
                        .map(item -> scalar(pairs, name, item))
                        .toList())
                : scalar(pairs, name, node);
        return given(pairs, name, name + "=" + value, value);
    }

    /** A parameter or variable may have a key's name, if something uses it. */
    private boolean isMisplacedKey(String name) {
        if (!keys(any -> true, COMMAND).contains(name) || toml.keys().contains(LIST)) {
            return false;
        }
        return !toml.mentions(Pattern.compile("[{$]" + name + "\\b"));
    }

    private static String scalar(TomlTable table, String key, JsonNode node) {
        if (!node.isValueNode()) {
            throw table.problem(key, "must be a number, or text in quotes");
        }
        // A huge exponent would take all memory to write out.
        return node.isBigDecimal() && Math.abs(node.decimalValue().scale()) <= 30
                ? node.decimalValue().toPlainString()
                : node.asText();
    }

    private OptionValue given(TomlTable table, String key, String text, String shown) {
        OptionValue given = new OptionValue(
                text, folder, complaint -> table.problem(key, "= " + Texts.brief(shown, 100) + ": " + complaint));
        given.require(text.indexOf('\0') < 0, "it holds a NUL character. Remove that");
        return given;
    }
}
