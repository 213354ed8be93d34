package org.favorgrid.cli.job;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.options.CommandLineOptions;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Reads the job that the command line of {@code favor run} or {@code favor submit} describes. */
final class JobArguments {
    /** In the help, these come after the job's own options. */
    private static final int LAST = 100;

    private static final String FORMAT = "--format";
    private static final String DRY_RUN = "--dry-run";
    private static final String JSON = "--json";

    private final CommandSpec spec;

    /** Adds these arguments and the job's options to a command. */
    JobArguments(CommandSpec spec) {
        this.spec = spec;
        spec.addPositional(PositionalParamSpec.builder()
                .index("*")
                .arity("0..*")
                .required(false)
                .type(List.class)
                .auxiliaryTypes(String.class)
                .paramLabel("FILE")
                .hideParamSyntax(true)
                .description(
                        "A list with one shell command a line, or - for standard input. Or a job file: x.toml, x.sub (HTCondor) or x.jdf (OurGrid).")
                .build());
        CommandLineOptions.declare(spec, option -> true)
                .addOption(last(FORMAT, "What FILE is, if its name does not tell: list, toml, submit or jdf.")
                        .type(JobSource.Format.class)
                        .paramLabel("KIND")
                        .build())
                .addOption(last(DRY_RUN, "Show each task's command, inputs and needs, and run nothing.")
                        .build())
                .addOption(last(JSON, "With --dry-run: one JSON object a line.").build());
    }

    List<String> words() {
        return requireNonNullElse(spec.positionalParameters().get(0).getValue(), List.of());
    }

    boolean isDryRun() {
        return Boolean.TRUE.equals(spec.findOption(DRY_RUN).getValue());
    }

    boolean isJson() {
        return Boolean.TRUE.equals(spec.findOption(JSON).getValue());
    }

    List<String> arguments() {
        return spec.root().commandLine().getParseResult().originalArgs();
    }

    JobSource source() throws IOException {
        if (isJson() && !isDryRun()) {
            throw new FavorException(
                    "--json goes with --dry-run. For a job's status as JSON, use `favor status --json`, or `favor run --report FILE`.");
        }
        JobOptions settings = CommandLineOptions.read(spec);
        List<String> words = words();
        JobSource.Format format = spec.findOption(FORMAT).getValue();
        Path here = Path.of("").toRealPath();
        int dashes = arguments().indexOf("--");
        if (dashes >= 0 && words.size() == arguments().size() - dashes - 1 && format == null) {
            return JobSource.ofCommand(here, words, settings, Terminal::say);
        }
        if (words.size() != 1) {
            throw new FavorException(
                    words.isEmpty()
                            ? "there is nothing to run. Give a file, or -- and a command. See `" + spec.qualifiedName()
                                    + " --help`."
                            : "give one file, or -- and a command; there are "
                                    + Texts.brief(String.join(", ", words), 200)
                                    + ". Each option takes one value: repeat the option, or put a pattern in quotes.");
        }
        return JobSource.ofFile(here, words.get(0), Optional.ofNullable(format), settings);
    }

    private static OptionSpec.Builder last(String name, String description) {
        return OptionSpec.builder(name).order(LAST).description(description);
    }
}
