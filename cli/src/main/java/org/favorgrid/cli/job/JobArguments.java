package org.favorgrid.cli.job;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.options.CommandLineOptions;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Reads the job that the command line of {@code favor run} or {@code favor submit} describes. */
final class JobArguments {
    /** In the help, these come after the job's own options. */
    private static final int LAST = 100;

    @Parameters(
            paramLabel = "FILE",
            hideParamSyntax = true,
            description =
                    "A list with one shell command a line, or - for standard input. Or a job file: x.toml, x.sub (HTCondor) or x.jdf (OurGrid).")
    List<String> words = new ArrayList<>();

    @Option(
            names = "--format",
            order = LAST,
            paramLabel = "KIND",
            description = "What FILE is, if its name does not tell: list, toml, submit or jdf.")
    JobSource.@Nullable Format format;

    @Option(
            names = "--dry-run",
            order = LAST,
            description = "Show each task's command, inputs and needs, and run nothing.")
    boolean dryRun;

    @Option(names = "--json", order = LAST, description = "With --dry-run: one JSON object a line.")
    boolean json;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    CommandLine.Model.@Nullable CommandSpec spec;

    List<String> arguments() {
        return requireNonNull(spec).root().commandLine().getParseResult().originalArgs();
    }

    JobSource source() throws IOException {
        if (json && !dryRun) {
            throw new FavorException(
                    "--json goes with --dry-run. For a job's status as JSON, use `favor status --json`, or `favor run --report FILE`.");
        }
        JobOptions settings = CommandLineOptions.read(requireNonNull(spec));
        Path here = Path.of("").toRealPath();
        int dashes = arguments().indexOf("--");
        if (dashes >= 0 && words.size() == arguments().size() - dashes - 1 && format == null) {
            return JobSource.ofCommand(here, words, settings, Terminal::say);
        }
        if (words.size() != 1) {
            throw new FavorException(
                    words.isEmpty()
                            ? "there is nothing to run. Give a file, or -- and a command. See `"
                                    + requireNonNull(spec).qualifiedName() + " --help`."
                            : "give one file, or -- and a command; there are "
                                    + Texts.brief(String.join(", ", words), 200)
                                    + ". Each option takes one value: repeat the option, or put a pattern in quotes.");
        }
        return JobSource.ofFile(here, words.get(0), Optional.ofNullable(format), settings);
    }
}
