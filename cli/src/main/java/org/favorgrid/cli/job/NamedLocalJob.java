package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.SentRows;
import org.favorgrid.broker.report.TaskLogs;
import org.favorgrid.broker.report.TaskRows;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.StoredJob;
import org.favorgrid.client.debug.StoredTask;
import org.favorgrid.store.FolderLock;

/** A job whose journal is under this machine's FAVOR_HOME. */
record NamedLocalJob(FavorClient client, StoredJob job) implements NamedJob {
    /** Another process writes the journal, and SQLite has no way to say so. */
    private static final long FOLLOW_MILLIS = 200;

    @Override
    public String summary() throws IOException {
        return StreamStatusText.summary(job);
    }

    @Override
    public JobStatusJson json() throws IOException {
        return JobStatusJson.of(job);
    }

    @Override
    public void printCsv() throws IOException {
        try (Journal journal = Journal.watch(job.folder());
                var csv = new TaskCsv()) {
            if (journal.stream().figures().isStream()) {
                StreamStatusText.printAside(journal);
            } else {
                TaskRows.write(journal, job.status(), csv, Terminal::say);
            }
        }
    }

    @Override
    public void readSent(TaskRows.Reader rows) throws IOException {
        try (Journal journal = Journal.watch(job.folder())) {
            SentRows.write(journal, rows, Terminal::say);
        }
    }

    @Override
    public void printLogs(OptionalInt task, boolean follow) throws IOException, InterruptedException {
        var screen = new TerminalTaskOutput();
        try (Journal journal = Journal.watch(job.folder())) {
            if (journal.stream().figures().isStream()) {
                throw new FavorException(
                        "a stream prints its tasks' output as they finish, and keeps none. `favor status %s` has the errors of items that were set aside."
                                .formatted(Texts.quoted(job.status().name())));
            }
            for (var at = TaskLogs.Position.START; ; Thread.sleep(FOLLOW_MILLIS)) {
                boolean follows = follow && FolderLock.isHeld(job.folder().root());
                if (follow) {
                    journal.refresh();
                }
                at = task.isEmpty()
                        ? TaskLogs.printAll(journal, job.status(), follows, at, screen)
                        : TaskLogs.printTask(journal, job.status(), task.getAsInt(), follows, at, screen);
                if (at.last()) {
                    return;
                }
            }
        }
    }

    @Override
    public StoredTask task(int number) throws IOException {
        return StoredTask.ofRun(client.home(), job.folder(), job.status(), number);
    }

    @Override
    public JobStatus cancel() throws IOException, InterruptedException {
        return client.cancel(job, Terminal::say).status();
    }

    @Override
    @SuppressWarnings("try") // the bar draws by itself
    public int await(Optional<Path> to) throws IOException {
        if (to.isPresent()) {
            throw notSubmitted();
        }
        StoredJob found = job;
        if (found.isRunning()) {
            try (Journal journal = Journal.watch(found.folder());
                    var progress = new ProgressDisplay(
                            () -> {
                                journal.refresh();
                                return journal.status().orElseThrow();
                            },
                            () -> journal.stream().figures(),
                            List::of)) {
                found = found.awaitEnd();
            }
        }
        Terminal.print(StreamStatusText.summary(found));
        return found.status().state().exitStatus();
    }

    FavorException notSubmitted() {
        return new FavorException(
                "job %s was not submitted, so there is nothing to fetch. Its results land in %s as its tasks end."
                        .formatted(job.status().name(), job.status().folder()));
    }
}
