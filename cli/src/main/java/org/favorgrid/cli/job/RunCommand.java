package org.favorgrid.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.options.CommandLineOptions;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.Job;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.store.UserEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor run}: plans a job, then runs it here or hands it to a broker in the background. */
@Command(
        name = "run",
        sortOptions = false,
        customSynopsis = {"favor run [OPTIONS] FILE", "   or: favor run [OPTIONS] -- COMMAND"},
        description = {
            "Run independent shell commands, and leave the files and output that bash would.",
            "Each sees the whole folder, and its changes land when it has succeeded. After `favor join` they run on the grid. Run the same command again to resume.",
            "In a sweep, {NAME}, {NAME:name}, {NAME:stem}, {NAME:dir}, {task} and {seed} stand for plain text in the command, -i, -o and --checkpoint.",
            "On the grid, your conda environment, virtualenv or R library goes with the job. A path outside the folder needs -i or -o."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  favor run tasks.txt -i db",
            "  favor run --each n=1..500 -- './sim --seed {n} > out/{n}.txt'",
            "  favor run --table runs.csv -- './fit --alpha {alpha} > fits/{task}.txt'",
            "  favor run job.toml --memory 4GB",
            "  favor run tasks.txt --image python:3.12 -i /data/ref"
        })
public final class RunCommand implements Callable<Integer> {
    private static final String PLANNED = "--planned";

    /** In the help, these come after the job's own options. */
    private static final int LAST = 100;

    private static final Pattern PIPE = Pattern.compile("(.*[=@])?(-|/dev/.*)");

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

    /** How --detach starts the broker for a job that it has planned. */
    @Option(names = PLANNED, hidden = true)
    boolean planned;

    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    public static CommandLine.Model.CommandSpec command() {
        return CommandLineOptions.declare(
                CommandLine.Model.CommandSpec.forAnnotatedObject(new RunCommand()), option -> true);
    }

    /** A broker in the background gets its arguments on standard input, since every user of the machine can read a command line. */
    public static String[] trueArguments(String[] given) throws IOException {
        return given.length == 3 && given[0].equals("run") && given[1].equals(PLANNED)
                ? new String(System.in.readAllBytes(), UTF_8).split("\0", -1)
                : given;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (json && !dryRun) {
            throw new FavorException(
                    "--json goes with --dry-run. For a run's status as JSON, use --report FILE or `favor status --json`.");
        }
        JobSource source = source();
        JobOptions settings = source.settings();
        Optional<Path> report = ReportFileCheck.file(settings);
        FavorClient client = FavorClient.open();
        var listener = new TerminalJobListener();
        if (dryRun) {
            DryRun.show(client.home(), source, json, listener);
            JobSource.noteUnreadInput(Terminal::say);
            return 0;
        }
        if (settings.isOn(RunOption.DETACH) && !planned) {
            // A broker in the background can plan the rest of a sweep itself, unless its values came through a pipe.
            boolean piped = arguments().stream().anyMatch(PIPE.asMatchPredicate());
            JobStateDirectory folder = client.planOnly(source, piped, listener);
            JobSource.noteUnreadInput(Terminal::say);
            return startInBackground(source, folder);
        }
        try (Job job = planned ? client.preparePlanned(source, listener) : client.prepare(source, listener)) {
            JobSource.noteUnreadInput(Terminal::say);
            var run = new ForegroundJob(job, report);
            return planned ? run.detached() : run.printing(settings.isOn(RunOption.AS_DONE));
        }
    }

    private List<String> arguments() {
        return requireNonNull(spec).root().commandLine().getParseResult().originalArgs();
    }

    private JobSource source() throws IOException {
        JobOptions settings = CommandLineOptions.read(requireNonNull(spec));
        Path here = Path.of("").toRealPath();
        int dashes = arguments().indexOf("--");
        if (dashes >= 0 && words.size() == arguments().size() - dashes - 1 && format == null) {
            return JobSource.ofCommand(here, words, settings, Terminal::say);
        }
        if (words.size() != 1) {
            throw new FavorException(
                    words.isEmpty()
                            ? "there is nothing to run. Give a file, or -- and a command. See `favor run --help`."
                            : "give one file, or -- and a command; there are "
                                    + Texts.brief(String.join(", ", words), 200)
                                    + ". Each option takes one value: repeat the option, or put a pattern in quotes.");
        }
        return JobSource.ofFile(here, words.get(0), Optional.ofNullable(format), settings);
    }

    private int startInBackground(JobSource source, JobStateDirectory folder) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(arguments());
        arguments.add(1, PLANNED);
        if (source.identity().startsWith("-") && !arguments.contains("--")) {
            // The pipe has been read, and is gone.
            arguments.set(arguments.lastIndexOf(words.get(0)), "-");
        }
        String id = folder.status().orElseThrow().id();
        Process broker = UserEnvironment.favor(List.of("setsid"), List.of("run", PLANNED, id))
                .redirectError(folder.brokerLog().toFile())
                .start();
        try (Writer out = broker.outputWriter(UTF_8)) {
            out.write(String.join("\0", arguments));
        }
        String page = broker.inputReader(UTF_8).readLine();
        if (page == null) {
            broker.waitFor();
            throw new FavorException("the broker did not start: "
                    + Files.readString(folder.brokerLog()).strip());
        }
        System.out.println(source.jobName());
        Terminal.say(
                "Job %s runs in the background. Use `favor status`, `logs`, `wait` or `cancel` with its name, or its id %s."
                        .formatted(source.jobName(), id));
        if (!page.isEmpty()) {
            Terminal.say(page);
        }
        return 0;
    }
}
