package org.favorgrid.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.Job;
import org.favorgrid.client.JobListener;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.store.UserEnvironment;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** {@code favor run}: plans a job, then runs it here or hands it to a broker in the background. */
public final class RunCommand implements Callable<Integer> {
    /** How --detach starts the broker for a job that it has planned: with the name of the job's state directory. */
    private static final String PLANNED = "--planned";

    private static final Pattern PIPE = Pattern.compile("(.*[=@])?(-|/dev/.*)");

    private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this);
    private final JobArguments given = new JobArguments(spec);

    /** It has no annotations, since picocli takes 50 ms to read its first ones. */
    public static CommandSpec command() {
        CommandSpec command = new RunCommand().spec;
        command.usageMessage()
                .sortOptions(false)
                .customSynopsis("favor run [OPTIONS] FILE", "   or: favor run [OPTIONS] -- COMMAND")
                .description(
                        "Run independent shell commands, and leave the files and output that bash would.",
                        "Each sees the whole folder, and its changes land when it has succeeded. After `favor join` they run on the grid. Run the same command again to resume.",
                        "In a sweep, {NAME}, {NAME:name}, {NAME:stem}, {NAME:dir}, {task} and {seed} stand for plain text in the command, -i, -o and --checkpoint.",
                        "On the grid, your conda environment, virtualenv or R library goes with the job. A path outside the folder needs -i or -o.")
                .footerHeading("%nExamples:%n")
                .footer(
                        "  favor run tasks.txt -i db",
                        "  favor run --each n=1..500 -- './sim --seed {n} > out/{n}.txt'",
                        "  favor run --table runs.csv -- './fit --alpha {alpha} > fits/{task}.txt'",
                        "  favor run job.toml --memory 4GB",
                        "  favor run tasks.txt --image python:3.12 -i /data/ref");
        return command.addOption(OptionSpec.builder(PLANNED)
                .type(String.class)
                .initialValue("")
                .hidden(true)
                .build());
    }

    /** A broker in the background gets its arguments on standard input, since every user of the machine can read a command line. */
    public static String[] trueArguments(String[] words) throws IOException {
        return words.length == 3 && words[0].equals("run") && words[1].equals(PLANNED)
                ? new String(System.in.readAllBytes(), UTF_8).split("\0", -1)
                : words;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        String planned = spec.findOption(PLANNED).getValue();
        JobSource source = given.source();
        JobOptions settings = source.settings();
        Optional<Path> report = ReportFileCheck.file(settings);
        FavorClient client = FavorClient.open();
        boolean isQuiet = settings.isOn(RunOption.QUIET);
        JobListener listener = TerminalJobListener.unless(isQuiet);
        if (given.isDryRun()) {
            DryRun.show(client.home(), source, given.isJson(), listener);
            JobSource.noteUnreadInput(Terminal::say);
            return 0;
        }
        if (settings.isOn(RunOption.DETACH) && planned.isEmpty()) {
            // A broker in the background can plan the rest of a sweep itself, unless its values came through a pipe.
            boolean piped = given.arguments().stream().anyMatch(PIPE.asMatchPredicate());
            JobStateDirectory folder = client.planOnly(source, piped, listener);
            JobSource.noteUnreadInput(listener::note);
            return startInBackground(source, folder, listener);
        }
        int exitStatus;
        JobStatus end;
        try (Job job = planned.isEmpty()
                ? client.prepare(source, listener)
                : client.preparePlanned(
                        source, new JobStateDirectory(client.home().jobs().resolve(planned)), listener)) {
            JobSource.noteUnreadInput(listener::note);
            var run = new ForegroundJob(job, report, isQuiet);
            exitStatus = planned.isEmpty() ? run.printing(settings.isOn(RunOption.AS_DONE)) : run.detached();
            end = job.status();
        }
        // The job has been let go, so the command may wait for it or run it again.
        return OnDoneCommand.run(settings.text(RunOption.ON_DONE), source.folder(), end, exitStatus);
    }

    private int startInBackground(JobSource source, JobStateDirectory folder, JobListener listener)
            throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(given.arguments());
        arguments.add(1, PLANNED + "=" + folder.name());
        if (source.identity().startsWith("-") && !arguments.contains("--")) {
            // The pipe has been read, and is gone.
            arguments.set(arguments.lastIndexOf(given.words().get(0)), "-");
        }
        JobStatus job = folder.status().orElseThrow();
        String id = job.id();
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
        System.out.println(job.name());
        listener.note(
                "Job %s runs in the background. Use `favor status`, `logs`, `wait` or `cancel` with its name, or its id %s."
                        .formatted(job.name(), id));
        if (!page.isEmpty()) {
            listener.note(page);
        }
        return 0;
    }
}
