package org.favorgrid.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.protocol.Blob;

/** How one task ended, if it has. The files that it wrote are in the job folder. */
public final class TaskResult {
    private final Journal journal;
    private final TaskRecord task;
    private final Optional<AttemptRecord> attempt;

    TaskResult(Journal journal, TaskRecord task) {
        this.journal = journal;
        this.task = task;
        attempt = task.isFinal() ? journal.attempts().find(task.result()) : Optional.empty();
    }

    /** Its place in the job, from 1. */
    public int number() {
        return task.number();
    }

    /** Its command, with a sweep's values filled in. */
    public String command() {
        return task.command();
    }

    /** Its values in a sweep, by name. */
    public Map<String, String> parameters() {
        return task.parameters();
    }

    /** Whether it has succeeded or failed for good. A job that stopped early leaves tasks unfinished. */
    public boolean isFinished() {
        return task.isFinal();
    }

    /** Whether it exited with 0 and its files are in place. */
    public boolean succeeded() {
        return task.state() == TaskRecord.State.SUCCEEDED;
    }

    /** Says what has changed since it succeeded, if its result was kept only because the run was limited to other tasks. */
    public Optional<String> whyOutdated() {
        return succeeded() ? journal.outdated().causeOf(task.result()) : Optional.empty();
    }

    /** Empty if it is unfinished, or if it failed without exiting. */
    public Optional<Integer> exitStatus() {
        return attempt.map(AttemptRecord::exitStatus).filter(status -> status >= 0);
    }

    /** Why it failed, or an empty string. */
    public String cause() {
        return attempt.map(AttemptRecord::cause).orElse("");
    }

    /** Its standard output, as UTF-8. */
    public String output() throws IOException {
        return text(AttemptRecord::stdout);
    }

    /** Its standard error, as UTF-8. The middle of a long one is cut out. */
    public String errors() throws IOException {
        return text(AttemptRecord::stderr);
    }

    /** Its standard output as bytes, of any length. Reading throws if the stored copy is damaged. */
    public InputStream openOutput() throws IOException {
        return open(AttemptRecord::stdout);
    }

    private String text(Function<AttemptRecord, Blob> stream) throws IOException {
        try (InputStream in = open(stream)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private InputStream open(Function<AttemptRecord, Blob> stream) throws IOException {
        Blob blob = attempt.map(stream).orElse(Blob.EMPTY);
        return blob.size() == 0
                ? InputStream.nullInputStream()
                : journal.attempts().blobsOf(task.result()).open(blob);
    }
}
