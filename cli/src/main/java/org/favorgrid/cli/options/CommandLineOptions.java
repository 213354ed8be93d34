package org.favorgrid.cli.options;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.OptionValue;
import org.favorgrid.jobspec.options.RunOption;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The job's options as picocli takes them. */
public final class CommandLineOptions {
    private CommandLineOptions() {}

    public static CommandSpec declare(CommandSpec command, Predicate<RunOption> wanted) {
        for (RunOption option : Stream.of(RunOption.values()).filter(wanted).toList()) {
            OptionSpec.Builder declared = OptionSpec.builder(option.names())
                    .paramLabel(option.label)
                    .description(option.help)
                    .order(command.options().size());
            command.addOption((switch (option.form) {
                        case FLAG -> declared.type(Boolean.class);
                        case ONE -> declared.type(String.class);
                        case MANY, PAIRS -> declared.type(List.class).auxiliaryTypes(String.class);
                        case SHARE ->
                            declared.type(String.class).arity("0..1").parameterConsumer(CommandLineOptions::takeShare);
                    })
                    .build());
        }
        return command;
    }

    public static JobOptions read(CommandSpec command) {
        Map<RunOption, List<OptionValue>> given = new EnumMap<>(RunOption.class);
        for (RunOption option : RunOption.values()) {
            OptionSpec declared = command.findOption(option.names()[0]);
            Object value = declared == null ? null : declared.getValue();
            if (value != null) {
                List<?> values = value instanceof List<?> several ? several : List.of(value);
                given.put(
                        option,
                        values.stream()
                                .map(each -> OptionValue.of(
                                        option, each.toString(), Path.of("").toAbsolutePath()))
                                .toList());
            }
        }
        return new JobOptions(given);
    }

    /** Takes the next word only if it is a number, so that `--verify tasks.txt` works. */
    @SuppressWarnings("JdkObsolete") // picocli's own type
    private static void takeShare(Stack<String> words, ArgSpec option, CommandSpec command) {
        option.setValue(!words.isEmpty() && words.peek().matches("-?[0-9]*[.,]?[0-9]+%?|false") ? words.pop() : "true");
    }
}
