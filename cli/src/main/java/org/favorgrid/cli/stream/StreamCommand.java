package org.favorgrid.cli.stream;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.stream.source.LineInput;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.job.ForegroundJob;
import org.favorgrid.cli.job.ReportFileCheck;
import org.favorgrid.cli.job.TerminalJobListener;
import org.favorgrid.cli.job.TerminalTaskOutput;
import org.favorgrid.cli.options.CommandLineOptions;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.Job;
import org.favorgrid.client.StreamSpec;
import org.favorgrid.jobspec.options.PipelineToml;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.jobspec.pipeline.Pipeline;
import org.favorgrid.jobspec.pipeline.WatchPattern;
import org.favorgrid.protocol.StreamStats;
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
    public Integer call() throws IOException, InterruptedException {
        var toml = new PipelineToml(file, CommandLineOptions.read(requireNonNull(spec)));
        Pipeline pipeline = toml.pipeline();
        Optional<Path> report = ReportFileCheck.file(toml.settings());
        IOSupplier<LineInput> lines = () -> pipeline.watch().isEmpty() ? LineInput.standard() : LineInput.of(System.in);
        var stream = new StreamSpec(pipeline, toml.source(), lines, once, retry, new TerminalTaskOutput());
        Optional<Job> prepared = FavorClient.open().prepareStream(stream, new TerminalJobListener());
        if (prepared.isEmpty()) {
            return 0;
        }
        try (Job job = prepared.get()) {
            greet(pipeline, job.streamStats());
            return new ForegroundJob(job, report).streaming();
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
