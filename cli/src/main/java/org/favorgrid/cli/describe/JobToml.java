package org.favorgrid.cli.describe;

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
import org.favorgrid.broker.describe.TaskSpec;
import org.favorgrid.broker.describe.sweep.Each;
import org.favorgrid.protocol.Texts;
import org.favorgrid.store.Toml;

/** A job.toml: the command line's options as keys, and a command, a list, or tasks one by one. */
final class JobToml {
    private static final int MOST_MEBIBYTES = 16;
    private static final String COMMAND = "command";
    private static final String LIST = "list";
    private static final String TASK = "task";

    private final Toml toml;
    private final Path folder;

    JobToml(Path file, Path folder) throws IOException {
        this(Toml.read(file, MOST_MEBIBYTES, Optional.of(TASK)), folder);
        if (toml.keys().contains("stage")) {
            throw toml.problem("stage", "makes this a pipeline. Run it with `favor stream`");
        }
        toml.allowing(keys(option -> true, COMMAND, LIST, TASK));
    }

    /** For a file whose keys have been checked. */
    JobToml(Toml toml, Path folder) {
        this.toml = toml;
        this.folder = folder;
    }

    Settings settings() {
        return settings(toml);
    }

    /** The task list that it names in place of commands of its own. */
    Optional<Given> list() {
        Optional<Given> list = toml.text(LIST).map(name -> given(toml, LIST, name, name));
        list.ifPresent(named -> named.require(
                !toml.keys().contains(COMMAND) && !toml.keys().contains(TASK),
                "the file has commands of its own too. Keep one of the two"));
        return list;
    }

    /** The command line stands over a task's own settings, and those over the file's. */
    Iterable<TaskSpec> tasks(Settings commandLine) {
        Settings shared = settings();
        List<Toml> entries = toml.tables(TASK);
        Optional<String> command = command(toml, commandLine.over(shared));
        if (entries.isEmpty()) {
            return List.of(Profiles.task(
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
                    Settings settings = commandLine.over(ownSettings(entry).over(shared));
                    return Profiles.task(
                            entry.line(),
                            command(entry, settings)
                                    .or(() -> command(toml, settings))
                                    .orElseThrow(() -> entry.problem(TASK, "has no command. Give it one")),
                            settings);
                })
                .iterator();
    }

    private Settings ownSettings(Toml entry) {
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

    static Optional<String> command(Toml table, Settings settings) {
        List<String> words = table.texts(COMMAND);
        if (table.keys().contains(COMMAND) && String.join("", words).isBlank()) {
            throw table.problem(COMMAND, "is empty. Write what to run");
        }
        return words.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        Commands.line(words, settings).replace("\r\n", "\n").strip());
    }

    Settings settings(Toml table) {
        Map<RunOption, List<Given>> given = new EnumMap<>(RunOption.class);
        for (RunOption option : RunOption.values()) {
            JsonNode node = table.node(option.key);
            if (node.isObject() && option.form == RunOption.Form.PAIRS) {
                Toml pairs = table.table(option.key);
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
        return new Settings(given);
    }

    private static List<String> texts(Toml table, RunOption option) {
        return switch (option.form) {
            case FLAG -> List.of(table.flag(option.key).orElseThrow().toString());
            case ONE, SHARE -> List.of(scalar(table, option.key, table.node(option.key)));
            case MANY, PAIRS -> table.texts(option.key);
        };
    }

    private Given pair(RunOption option, Toml pairs, String name) {
        if (isMisplacedKey(name)) {
            throw pairs.problem(
                    name, "stands below [" + option.key + "], and so belongs to it. Move it above the first [section]");
        }
        JsonNode node = pairs.node(name);
        String value = node.isArray() && option == RunOption.EACH
                ? Each.listing(node.valueStream()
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

    private static String scalar(Toml table, String key, JsonNode node) {
        if (!node.isValueNode()) {
            throw table.problem(key, "must be a number, or text in quotes");
        }
        // A huge exponent would take all memory to write out.
        return node.isBigDecimal() && Math.abs(node.decimalValue().scale()) <= 30
                ? node.decimalValue().toPlainString()
                : node.asText();
    }

    private Given given(Toml table, String key, String text, String shown) {
        Given given = new Given(
                text, folder, complaint -> table.problem(key, "= " + Texts.brief(shown, 100) + ": " + complaint));
        given.require(text.indexOf('\0') < 0, "it holds a NUL character. Remove that");
        return given;
    }
}
