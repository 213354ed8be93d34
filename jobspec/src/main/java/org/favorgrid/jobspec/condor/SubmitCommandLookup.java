package org.favorgrid.jobspec.condor;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.favorgrid.base.Require;

/** Looks up the submit commands that are in force for one job, with their macros expanded. */
final class SubmitCommandLookup {
    private static final Set<SubmitCommand> PATHS = EnumSet.of(
            SubmitCommand.EXECUTABLE,
            SubmitCommand.INITIALDIR,
            SubmitCommand.INPUT,
            SubmitCommand.OUTPUT,
            SubmitCommand.ERROR,
            SubmitCommand.TRANSFER_INPUT_FILES,
            SubmitCommand.TRANSFER_OUTPUT_FILES,
            SubmitCommand.TRANSFER_OUTPUT_REMAPS,
            SubmitCommand.TRANSFER_CHECKPOINT_FILES);

    private final Macros macros;
    private final boolean forWindows;
    private final Map<String, Optional<String>> read = new HashMap<>();

    SubmitCommandLookup(Macros macros) {
        this(macros, false);
    }

    /** For a job on Windows, paths are given with slashes, and its NUL as /dev/null. */
    SubmitCommandLookup(Macros macros, boolean forWindows) {
        this.macros = macros;
        this.forWindows = forWindows;
    }

    boolean isForWindows() {
        return forWindows;
    }

    Optional<MacroDefinition> get(SubmitCommand command) {
        for (String key : command.keys()) {
            Optional<MacroDefinition> definition = macro(key);
            if (definition.isPresent()) {
                return forWindows && PATHS.contains(command)
                        ? definition.map(SubmitCommandLookup::withSlashes)
                        : definition;
            }
        }
        return Optional.empty();
    }

    /** In a remap, a backslash before a semicolon or an equals sign is an escape. */
    private static MacroDefinition withSlashes(MacroDefinition paths) {
        String text = paths.text().equalsIgnoreCase("NUL")
                ? "/dev/null"
                : paths.text().replaceAll("\\\\(?![;=])", "/");
        return new MacroDefinition(paths.name(), text, paths.location());
    }

    /** The reader throws an IllegalArgumentException for a bad value. */
    <T> Optional<T> read(SubmitCommand command, Function<String, T> reader) {
        return get(command).map(definition -> definition.read(reader));
    }

    /** One of the choices, in capitals. The first is the default. */
    String choice(SubmitCommand command, String... choices) {
        return read(command, text -> {
                    String chosen = SubmitWordSplitter.unquoted(text).toUpperCase(Locale.ROOT);
                    Require.that(
                            List.of(choices).contains(chosen),
                            SubmitValues.complaint(text, "one of " + String.join(", ", choices)));
                    return chosen;
                })
                .orElse(choices[0]);
    }

    Optional<MacroDefinition> macro(String key) {
        Optional<MacroDefinition> definition = macros.expanded(key);
        read.put(key, definition.map(MacroDefinition::text));
        return definition;
    }

    /** Whether every macro that was looked up here has the same value for the job that is now in force. */
    boolean stillHolds() {
        return read.entrySet().stream()
                .allMatch(answer -> macros.expanded(answer.getKey())
                        .map(MacroDefinition::text)
                        .equals(answer.getValue()));
    }
}
