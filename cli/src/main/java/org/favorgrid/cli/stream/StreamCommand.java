package org.favorgrid.cli.stream;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.JournalRecovery;
import org.favorgrid.broker.output.OutputWriter;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.stream.StreamFeed;
import org.favorgrid.broker.stream.source.LineInput;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.job.ForegroundJob;
import org.favorgrid.cli.job.ReportFile;
import org.favorgrid.cli.job.TerminalTaskOutput;
import org.favorgrid.cli.options.CommandLineOptions;
import org.favorgrid.client.JobBackend;
import org.favorgrid.client.JobRequests;
import org.favorgrid.jobspec.options.PipelineToml;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.jobspec.pipeline.Pipeline;
import org.favorgrid.jobspec.pipeline.WatchPattern;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FolderLock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor stream}. */
@Command(
        name = "stream",
        sortOptions = false,
        description = {
            "Run a pipeline over items that keep arriving: the files that it watches, or else the lines of standard input.",
            "Each item passes through every [[stage]] once, whatever is killed on the way. Run the same command again to go on."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  favor stream pipeline.toml",
            "  favor stream pipeline.toml --once --retry",
            "  seq 1000 | favor stream lines.toml"
        })
public final class StreamCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "The pipeline, in TOML.")
    Path file = Path.of("");

    @Option(names = "--once", order = 0, description = "Take the watched files that are there now, and end.")
    boolean once;

    @Option(
            names = "--retry",
            order = 1,
            description = "Try again the items that were set aside. If the stream is running, only tell it to.")
    boolean retry;

    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    public static CommandLine.Model.CommandSpec command() {
        return CommandLineOptions.declare(
                CommandLine.Model.CommandSpec.forAnnotatedObject(new StreamCommand()), RunOption::isOfStream);
    }

    @Override
    @SuppressWarnings("try") // the lock is only held
    public Integer call() throws IOException {
        var toml = new PipelineToml(file, CommandLineOptions.read(requireNonNull(spec)));
        Pipeline pipeline = toml.pipeline();
        Optional<Path> report = ReportFile.file(toml.settings());
        FavorHome home = FavorHome.open();
        JobRequest request = JobRequests.of(toml.source(), home);
        // Apart from a job that the same file once described.
        JobStateDirectory folder = JobStateDirectory.of(home.jobs(), request.folder(), "stream " + request.source());
        JobBackend venue = JobBackend.of(request, folder, home, Terminal::say);
        Optional<FolderLock> lock = FolderLock.tryTake(folder.root());
        if (retry) {
            Files.writeString(folder.retryMark(), "");
        }
        if (lock.isEmpty()) {
            if (!retry) {
                throw new FavorException(
                        "stream %s is already running. See `favor status %s`, or stop it with `favor cancel %2$s`."
                                .formatted(request.name(), folder.id()));
            }
            Terminal.say("Stream " + request.name() + " is running, and will try its items again.");
            return 0;
        }
        try (FolderLock held = lock.get();
                Journal journal = JournalRecovery.open(folder, request.start() == JobRequest.Start.FRESH);
                var view = new FolderView(request.folder(), request.stateFolder(), journal, true)) {
            OutputWriter.recover(request, journal, venue.user().lab(), true);
            try (StreamFeed conveyor = StreamFeed.open(
                    pipeline,
                    request,
                    journal,
                    view,
                    pipeline.watch().isEmpty() ? LineInput.standard() : LineInput.of(System.in),
                    once,
                    new TerminalTaskOutput())) {
                greet(pipeline, conveyor.figures());
                return new ForegroundJob(request, journal, view, venue, false, false, report, Optional.of(conveyor))
                        .run(Optional.empty());
            }
        }
    }

    private void greet(Pipeline pipeline, StreamStats figures) throws IOException {
        long left = figures.whole().backlog() + figures.whole().running();
        if (left > 0) {
            Terminal.say("Going on with " + Texts.count(left, "item") + " that the last run left.");
        }
        if (pipeline.watch().isEmpty()) {
            if (Terminal.COLUMNS > 0) {
                Terminal.say("The pipeline has no `watch`, so each line of standard input is an item.");
            }
            return;
        }
        WatchPattern watch = pipeline.watch().get();
        if (!watch.look(watch.root()).exists()) {
            Terminal.say("Note: there is no folder " + watch.root() + " yet.");
        }
        if (!once) {
            Terminal.say("Watching " + watch + ". Ctrl-C stops, and the same command goes on.");
        }
    }
}
