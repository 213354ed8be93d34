package org.favorgrid.broker.stream;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.broker.deliver.PromptAppender;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.ItemRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.StreamTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.JobRequest;
import org.favorgrid.broker.plan.StreamPlanner;
import org.favorgrid.broker.report.Failures;
import org.favorgrid.broker.report.StreamPrinter;
import org.favorgrid.broker.stream.flow.Item;
import org.favorgrid.broker.stream.source.Watch;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.loop.EventLoop;

/** Moves on the items whose tasks are over, in the transaction that deletes those tasks. */
final class Harvest {
    private final Journal journal;
    private final Optional<Watch> watch;
    private final Items items;
    private final Dispatch dispatch;
    private final PromptAppender appender;
    private final Path folder;
    private final StreamPrinter.Screen screen;

    Harvest(
            JobRequest request,
            Journal journal,
            Optional<Watch> watch,
            Items items,
            Dispatch dispatch,
            StreamPrinter.Screen screen) {
        this.journal = journal;
        this.watch = watch;
        this.items = items;
        this.dispatch = dispatch;
        this.screen = screen;
        appender = new PromptAppender(request, journal);
        folder = request.folder();
    }

    void run() throws IOException {
        List<TaskRecord> over = journal.tasks().finished();
        if (!over.isEmpty() && !journal.appends().paths().isEmpty()) {
            appender.appendAll();
        }
        for (TaskRecord task : over) {
            Item item = items.flow.item(StreamPlanner.itemOf(task)).orElseThrow();
            Optional<Path> kept = Optional.empty();
            if (task.state() == TaskRecord.State.SUCCEEDED) {
                AttemptRecord result = journal.attempts().find(task.result()).orElseThrow();
                print(result);
                watch.ifPresent(watched -> keepFromWatch(watched, result));
                items.advance(item, result, StreamPlanner.outputOf(task), EventLoop.now());
            } else {
                Failures.Group failure = Failures.of(journal, folder, task, 1, List.of(task.number()));
                items.fail(
                        item,
                        new ItemRecord.Trouble(failure.cause(), failure.lastWords(), failure.hint(), failure.files()));
                kept = Optional.of(journal.folder().asideOf(task.number(), task.result()));
            }
            dispatch.prune(task.number(), kept);
        }
    }

    private void print(AttemptRecord result) {
        try {
            StreamPrinter.print(journal, result, 0, 0, screen);
        } catch (IOException e) {
            throw new FavorException("cannot print a task's output: " + FileTrees.describe(e) + ".", e);
        }
    }

    /** What the stream writes itself is no item, or it would feed on it for ever. */
    private void keepFromWatch(Watch watched, AttemptRecord result) {
        for (Entry output : result.outputs().entries()) {
            if (output.kind() == Entry.Kind.DELETED) {
                journal.stream().unsee(output.path());
            } else if (output.kind() == Entry.Kind.APPENDED && watched.matches(output.path())) {
                journal.stream().see(output.path(), new StreamTable.Seen("", Items.APPENDED));
            } else if (watched.matches(output.path())) {
                journal.files()
                        .written(output.path())
                        .ifPresent(write -> journal.stream()
                                .see(output.path(), new StreamTable.Seen(write.stamp(), write.content())));
            }
        }
    }
}
