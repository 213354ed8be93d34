package org.favorgrid.broker.stream;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.ItemRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.StreamTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.output.StreamAppender;
import org.favorgrid.broker.plan.StreamPlanner;
import org.favorgrid.broker.report.FailureGroups;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.stream.flow.StreamItem;
import org.favorgrid.jobspec.pipeline.WatchPattern;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileTrees;

/** Moves each item whose task has finished to its next stage, or sets it aside, in the transaction that deletes the task. */
final class FinishedTaskCollector {
    private final Journal journal;
    private final Optional<WatchPattern> watch;
    private final ItemTracker items;
    private final ItemDispatcher dispatcher;
    private final StreamAppender appender;
    private final Path folder;
    private final TaskOutputPrinter.Screen screen;

    FinishedTaskCollector(
            JobRequest request,
            Journal journal,
            Optional<WatchPattern> watch,
            ItemTracker items,
            ItemDispatcher dispatcher,
            TaskOutputPrinter.Screen screen) {
        this.journal = journal;
        this.watch = watch;
        this.items = items;
        this.dispatcher = dispatcher;
        this.screen = screen;
        appender = new StreamAppender(request, journal);
        folder = request.folder();
    }

    void run() throws IOException {
        List<TaskRecord> finished = journal.tasks().finished();
        if (!finished.isEmpty() && !journal.appends().paths().isEmpty()) {
            appender.appendAll();
        }
        for (TaskRecord task : finished) {
            StreamItem item = items.flow.item(StreamPlanner.itemOf(task)).orElseThrow();
            Optional<Path> kept = Optional.empty();
            if (task.state() == TaskRecord.State.SUCCEEDED) {
                AttemptRecord result = journal.attempts().find(task.result()).orElseThrow();
                print(result);
                watch.ifPresent(watched -> keepFromWatch(watched, result));
                items.advance(item, result, StreamPlanner.outputOf(task), EventLoop.now());
            } else {
                FailureGroups.Group failure = FailureGroups.of(journal, folder, task, 1, List.of(task.number()));
                items.fail(
                        item,
                        new ItemRecord.Trouble(failure.cause(), failure.lastWords(), failure.hint(), failure.files()));
                kept = Optional.of(journal.folder().asideOf(task.number(), task.result()));
            }
            dispatcher.prune(task.number(), kept);
        }
    }

    private void print(AttemptRecord result) {
        try {
            TaskOutputPrinter.print(journal, result, 0, 0, screen);
        } catch (IOException e) {
            throw new FavorException("cannot print a task's output: " + FileTrees.describe(e) + ".", e);
        }
    }

    /** Marks the stream's own outputs as seen. Otherwise they would become new items, without end. */
    private void keepFromWatch(WatchPattern watched, AttemptRecord result) {
        for (ManifestEntry output : result.outputs().entries()) {
            if (output.kind() == ManifestEntry.Kind.DELETED) {
                journal.stream().unsee(output.path());
            } else if (output.kind() == ManifestEntry.Kind.APPENDED && watched.matches(output.path())) {
                journal.stream().see(output.path(), new StreamTable.Seen("", ItemTracker.APPENDED));
            } else if (watched.matches(output.path())) {
                journal.files()
                        .written(output.path())
                        .ifPresent(write -> journal.stream()
                                .see(output.path(), new StreamTable.Seen(write.stamp(), write.content())));
            }
        }
    }
}
