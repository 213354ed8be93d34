package org.favorgrid.client;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.client.backend.PendingCancellations;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FolderLock;

/** Cancels a job by its state directory, whichever process runs it, or none. */
final class JobCanceller {
    private static final long POLL_MILLIS = 50;
    private static final long SLOW_MILLIS = 10_000;

    private JobCanceller() {}

    static StoredJob cancel(FavorHome home, StoredJob job, JobListener listener)
            throws IOException, InterruptedException {
        StoredJob now = job;
        if (now.isRunning()) {
            askToStop(now, listener);
            now = now.awaitEnd();
        }
        if (now.status().state() == JobState.INTERRUPTED) {
            cancelWithoutBroker(home, now.folder());
            now = now.awaitEnd();
        }
        if (new PendingCancellations(home).tellInBackground()) {
            listener.note(PendingCancellations.NOTE);
        }
        return now;
    }

    /** Through a file, since the broker may be on another machine. One that is just starting deletes an old mark, so it is made again. */
    private static void askToStop(StoredJob job, JobListener listener) throws IOException, InterruptedException {
        boolean told = false;
        for (long waited = 0; FolderLock.isHeld(job.folder().root()); waited += POLL_MILLIS) {
            if (!Files.exists(job.folder().cancelMark())) {
                Files.writeString(job.folder().cancelMark(), "");
            }
            Optional<String> silent = told
                    ? Optional.empty()
                    : FolderLock.silentHolder(job.folder().root());
            if (silent.isPresent()) {
                told = true;
                listener.note(
                        "The broker of job %s gives no sign of life on the machine %s. Waiting up to %s to be sure that it has ended."
                                .formatted(
                                        job.status().name(), silent.get(), Texts.duration(FolderLock.EXPIRY_MILLIS)));
            } else if (!told && waited == SLOW_MILLIS) {
                listener.note("Waiting for the broker of job " + job.status().name()
                        + " to stop. If it was suspended with Ctrl-Z, let it go on with `fg`.");
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    /** Its attempts may still be running on workers, which expect the broker back. */
    @SuppressWarnings("try") // the lock is only held
    private static void cancelWithoutBroker(FavorHome home, JobStateDirectory folder) throws IOException {
        var cancellations = new PendingCancellations(home);
        try (FolderLock lock = FolderLock.tryTake(folder.root())
                        .orElseThrow(
                                () -> new FavorException("the job has just been started again. Cancel it again."));
                Journal journal = Journal.open(folder)) {
            JobHeader header = journal.header().orElseThrow();
            if (header.onGrid() && home.hasJoined()) {
                cancellations.add(header, journal.profiles().all().size(), JobState.CANCELLED);
            }
            journal.attempts().dropRunning("the job was cancelled");
            journal.markCancelled(System.currentTimeMillis());
            journal.commit();
        }
        try {
            cancellations.tell();
        } catch (IOException outOfReach) {
            // It is tried again in the background.
        }
    }
}
