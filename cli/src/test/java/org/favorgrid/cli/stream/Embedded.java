package org.favorgrid.cli.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.BrokerResources;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.output.OutputWriter;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.stream.StreamFeed;
import org.favorgrid.broker.stream.source.LineInput;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.cli.options.CommandLineOptions;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.client.backend.JobBackend;
import org.favorgrid.client.backend.JobRequestFactory;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.options.PipelineToml;
import org.favorgrid.jobspec.pipeline.Pipeline;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.store.Database;
import org.favorgrid.store.FavorHome;
import picocli.CommandLine;

/** One run of a stream inside the test's process, with a real journal, peer and worker. */
final class Embedded implements AutoCloseable {
    final JobStateDirectory job;
    private final Journal journal;
    private final StreamFeed feed;
    private final JobBackend backend;
    private final Broker broker;
    private final CompletableFuture<JobStatus> ended = new CompletableFuture<>();
    private final Queue<String> out = new LinkedBlockingQueue<>();
    private final Queue<String> err = new LinkedBlockingQueue<>();

    Embedded(Path file, Path state, InputStream lines, String... options) throws IOException {
        CommandLine.Model.CommandSpec command = StreamCommand.command();
        boolean once = new CommandLine(command)
                .parseArgs(Stream.concat(Stream.of(file.toString()), Stream.of(options))
                        .toArray(String[]::new))
                .hasMatchedOption("--once");
        var toml = new PipelineToml(file, CommandLineOptions.read(command));
        Pipeline pipeline = toml.pipeline();
        var home = new FavorHome(state);
        JobRequest request = JobRequestFactory.of(toml.source(), home);
        job = new JobStateDirectory(Files.createDirectories(state.resolve("job")));
        journal = Journal.open(job);
        OutputWriter.recover(request, journal, new LabId("0".repeat(32)), true);
        var view = new FolderView(request, journal, true);
        try {
            feed = StreamFeed.open(
                    pipeline, request, journal, view, LineInput.of(lines), once, new Screen(), ByteProgress.UNWATCHED);
        } catch (RuntimeException e) {
            journal.close();
            throw e;
        }
        backend = JobBackend.of(request, job, home, note -> {});
        broker = new Broker(
                request,
                journal,
                view,
                backend.user(),
                BrokerResources.own(request),
                () -> {},
                Optional.of(feed),
                Optional.empty());
        List<TaskProfile> parts = journal.profiles().all();
        broker.start();
        backend.connect(broker, parts);
        ended.completeAsync(broker::await, task -> DaemonThreads.start("await", task));
    }

    String out() {
        return String.join("", out);
    }

    String err() {
        return String.join("", err);
    }

    StreamStats figures() {
        return feed.figures();
    }

    void awaitFigures(Predicate<StreamStats.Row> ofAll) {
        Rig.eventually()
                .failFast(ended::isCompletedExceptionally)
                .untilAsserted(() -> assertThat(figures().whole()).as(err()).matches(ofAll));
    }

    /** Until so many have come through, and no other is on its way. */
    void awaitDone(long items) {
        awaitFigures(all -> all.done() == items && all.backlog() + all.running() == 0);
    }

    JobStatus awaitEnd() {
        return ended.orTimeout(2, TimeUnit.MINUTES).join();
    }

    /** How many rows the journal's tables hold of single tasks and items. */
    long rows() {
        try (var database = Database.open(job.journal(), Database.migrationsOf(Journal.class))) {
            return Stream.of(
                            "task", "attempt", "finish", "content", "file", "written", "part", "listing", "item",
                            "seen")
                    .mapToLong(table -> database.number("SELECT count(*) FROM " + table))
                    .sum();
        }
    }

    @Override
    public void close() throws IOException {
        broker.stop(JobState.INTERRUPTED, "");
        awaitEnd();
        backend.close();
        feed.close();
        journal.close();
    }

    private final class Screen implements TaskOutputPrinter.Screen {
        @Override
        public void output(InputStream bytes) throws IOException {
            out.add(new String(bytes.readAllBytes(), UTF_8));
        }

        @Override
        public void errors(String text) {
            err.add(text);
        }
    }
}
