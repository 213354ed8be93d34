package org.favorgrid.jobspec.condor;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.base.Require;

/** The commands in force for one job, with its macros expanded. */
final class QueuedJob {
    private final Macros macros;
    private final Map<String, Optional<String>> read = new HashMap<>();

    QueuedJob(Macros macros) {
        this.macros = macros;
    }

    Optional<MacroDefinition> get(SubmitCommand command) {
        for (String key : command.keys()) {
            Optional<MacroDefinition> setting = macro(key);
            if (setting.isPresent()) {
                return setting;
            }
        }
        return Optional.empty();
    }

    /** The reader throws an IllegalArgumentException for a bad value. */
    <T> Optional<T> read(SubmitCommand command, Function<String, T> reader) {
        return get(command).map(setting -> setting.read(reader));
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
        Optional<MacroDefinition> setting = macros.expanded(key);
        read.put(key, setting.map(MacroDefinition::text));
        return setting;
    }

    /** Whether all that it was asked would get the same answers for the job that is now in force. */
    boolean stillHolds() {
        return read.entrySet().stream()
                .allMatch(answer -> macros.expanded(answer.getKey())
                        .map(MacroDefinition::text)
                        .equals(answer.getValue()));
    }
}
