package org.favorgrid.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.broker.deliver.Placer;
import org.favorgrid.broker.journal.JobFolder;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.plan.JobRequest;
import org.favorgrid.broker.plan.Planner;
import org.favorgrid.broker.plan.TaskList;
import org.favorgrid.cli.Home;
import org.favorgrid.cli.Terminal;
import org.favorgrid.cli.UsersEnvironment;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.protocol.Texts;
import org.favorgrid.store.FolderLock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor run}: plans a job, then runs it here or hands it to a broker in the background. */
@Command(
        name = "run",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Run a list of independent shell commands, and leave the files and output that bash would.",
            "Each runs in a private copy of the files that it names. After `favor join` they run on the grid. Run the same command again to resume."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  favor run tasks.txt -i db", "  ls *.csv | sed 's/^/gzip /' | favor run -"})
public final class RunCommand implements Callable<Integer> {
    @Mixin
    RunOptions options = new RunOptions();

    @Option(names = "--as-done", description = "Print each task's output as it finishes, and not in task order.")
    boolean asDone;

    @Option(names = "--detach", description = "Run in the background, and print the job's name.")
    boolean detach;

    @Option(names = "--dry-run", description = "Show each task's command and inputs, and run nothing.")
    boolean dryRun;

    @Option(names = "--json", description = "With --dry-run: one JSON object a line.")
    boolean json;

    @Option(names = "--report", paramLabel = "FILE", description = "At the end, write the job's status here as JSON.")
    @Nullable
    Path report;

    /** How --detach starts the broker for a job that it has planned. */
    @Option(names = "--planned", hidden = true)
    boolean planned;

    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    @SuppressWarnings("try") // the lock is only held
    public Integer call() throws IOException, InterruptedException {
        if (json && !dryRun) {
            throw new FavorException(
                    "--json goes with --dry-run. For a run's status as JSON, use --report FILE or `favor status --json`.");
        }
        if (report != null
                && (Files.isDirectory(report)
                        || !Files.isWritable(
                                Files.exists(report)
                                        ? report
                                        : requireNonNull(report.toAbsolutePath().getParent())))) {
            throw new FavorException("--report: cannot write " + report + ". Name a file in a folder that exists.");
        }
        Home home = Home.open();
        JobRequest request = options.request(home);
        JobFolder folder = JobFolder.of(home.jobs(), request.folder(), request.source());
        if (report != null && !mayBeReplaced(report)) {
            throw new FavorException(
                    "--report: " + report + " exists, and is not an earlier report. Remove it, or name another file.");
        }
        if (dryRun) {
            DryRun.show(request, folder, options, json);
            return 0;
        }
        // Its key is read before the plan, so that a bad one leaves the job as it was.
        Venue venue = request.onGrid() ? new GridVenue(home.userKey()) : new LocalVenue(request, folder);
        try (FolderLock lock = lock(folder, request);
                Journal journal = Journal.open(folder)) {
            if (!planned) {
                plan(request, journal);
            }
            if (!detach || planned) {
                return new JobRun(request, journal, venue, asDone, planned, Optional.ofNullable(report)).run();
            }
            journal.commit();
        }
        return startInBackground(request, folder);
    }

    private static boolean mayBeReplaced(Path report) throws IOException {
        if (!Files.isRegularFile(report) || report.startsWith("/dev")) {
            return true;
        }
        try (InputStream in = Files.newInputStream(report)) {
            return new String(in.readNBytes(32), UTF_8).matches("(?s)\\s*(\\{\\s*(\"job\".*|}\\s*))?");
        }
    }

    private static FolderLock lock(JobFolder folder, JobRequest request) throws IOException {
        return FolderLock.tryTake(folder.root())
                .orElseThrow(() -> new FavorException(
                        "job %s is already running. Watch it with `favor wait %s`, or stop it with `favor cancel %2$s`.%s"
                                .formatted(
                                        request.name(),
                                        folder.id(),
                                        request.source().equals("-")
                                                ? " To run a second list beside it, give that a --name."
                                                : "")));
    }

    private void plan(JobRequest request, Journal journal) throws IOException {
        Placer.recover(request, journal);
        Planner.Plan plan;
        try (TaskList list = options.openList()) {
            plan = Planner.plan(request, journal, list);
        }
        plan.notes().forEach(note -> Terminal.say("Note: " + note + "."));
        if (plan.resumed()) {
            Terminal.say(String.format(
                    Locale.ROOT,
                    "Resuming job %s: %,d of %s already done. (--fresh starts over.)",
                    request.name(),
                    plan.kept(),
                    Texts.count(plan.total(), "task")));
        }
    }

    private int startInBackground(JobRequest request, JobFolder folder) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(
                requireNonNull(spec).root().commandLine().getParseResult().originalArgs());
        arguments.add(1, "--planned");
        if (request.source().startsWith("-")) {
            // The pipe has been read, and is gone.
            arguments.set(arguments.lastIndexOf(options.list), "-");
        }
        Process broker = UsersEnvironment.favor(List.of("setsid"), arguments)
                .redirectInput(new File("/dev/null"))
                .redirectError(folder.brokerLog().toFile())
                .start();
        if (broker.getInputStream().read() < 0) {
            broker.waitFor();
            throw new FavorException("the broker did not start: "
                    + Files.readString(folder.brokerLog()).strip());
        }
        System.out.println(request.name());
        Terminal.say("Job %s runs in the background. Use `favor status`, `logs`, `wait` or `cancel` with its name."
                .formatted(request.name()));
        return 0;
    }
}
