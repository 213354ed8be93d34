package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.report.TaskRows;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.StoredJob;
import org.favorgrid.client.debug.StoredTask;
import org.favorgrid.client.fetch.SubmittedHere;

/** A job that a command's user has named, whether it is one of this machine's or one that their lab keeps. */
interface NamedJob {
    /**
     * Finds a job. The lab is asked only if this machine has none by that name, or has submitted one since that ended.
     *
     * @param patient wait for a peer that cannot be reached
     */
    static NamedJob find(String given, boolean patient) throws IOException, InterruptedException {
        FavorClient client = FavorClient.open();
        if (!client.home().hasJoined()) {
            return new NamedLocalJob(client, client.find(given, Terminal::error));
        }
        Optional<StoredJob> local = client.findIfAny(given, Terminal::error);
        if (local.isEmpty()) {
            return NamedSubmittedJob.find(client.home(), given, patient);
        }
        JobStatus status = local.get().status();
        Optional<SubmittedHere.Note> later = local.get().isRunning()
                        || status.id().equals(given)
                ? Optional.empty()
                : SubmittedHere.notes(client.home()).stream()
                        .filter(note -> note.name().equals(status.name()) && note.time() > status.started())
                        .filter(note -> note.folder().equals(status.folder())
                                || !Path.of(status.folder()).equals(Path.of("").toAbsolutePath()))
                        .findFirst();
        try {
            if (later.isPresent()) {
                return NamedSubmittedJob.find(client.home(), later.get().id(), patient);
            }
        } catch (FavorException deletedAtTheLab) {
            // The job of this machine is all that is left.
        }
        return new NamedLocalJob(client, local.get());
    }

    String summary() throws IOException;

    JobStatusJson json() throws IOException;

    void printCsv() throws IOException;

    /** Gives the reader a row for each thing that the job has given to another lab. */
    void readSent(TaskRows.Reader rows) throws IOException;

    /** Prints the output of one task, or of all. */
    void printLogs(OptionalInt task, boolean follow) throws IOException, InterruptedException;

    /** Returns a task as the latest run or submission described it. */
    StoredTask task(int number) throws IOException;

    /** Returns once it has ended. */
    JobStatus cancel() throws IOException, InterruptedException;

    /** Waits until it has ended and its results are here, prints its summary, and returns the command's exit status. */
    int await(Optional<Path> to) throws IOException, InterruptedException;
}
