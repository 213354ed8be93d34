package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.JobSummary;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.PendingCancellations;
import org.favorgrid.client.StoredJob;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FolderLock;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor cancel}. */
@Command(
        name = "cancel",
        description = "Stop a job and kill its running tasks. What has finished is kept, and running it again resumes.",
        footerHeading = "%nExample:%n",
        footer = "  favor cancel blast")
public final class CancelCommand implements Callable<Integer> {
    private static final long POLL_MILLIS = 50;
    private static final long SLOW_MILLIS = 10_000;

    @Parameters(arity = "0..1", paramLabel = "JOB", hideParamSyntax = true, description = StoredJob.HELP)
    String job = "";

    @Option(names = PendingCancellations.OPTION, hidden = true)
    boolean tellPeer;

    @Override
    public Integer call() throws IOException, InterruptedException {
        FavorHome home = FavorHome.open();
        var ends = new PendingCancellations(home);
        if (tellPeer) {
            ends.tellUntilHeard();
            return 0;
        }
        if (job.isEmpty()) {
            throw new FavorException("name the job to cancel. `favor status` lists them.");
        }
        StoredJob found = StoredJob.find(home, job, Terminal::error);
        if (found.isRunning()) {
            askToStop(found);
            found = found.awaitEnd();
        }
        if (found.status().state() == JobState.INTERRUPTED) {
            cancelWithoutBroker(home, found.folder());
            found = found.awaitEnd();
        }
        Terminal.say(JobSummary.headline(found.status()));
        if (ends.tellInBackground()) {
            Terminal.say(PendingCancellations.NOTE);
        }
        return 0;
    }

    /** Through a file, since the broker may be on another machine. One that is just starting deletes an old mark, so it is made again. */
    private static void askToStop(StoredJob job) throws IOException, InterruptedException {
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
                Terminal.say(
                        "The broker of job %s gives no sign of life on the machine %s. Waiting up to %s to be sure that it has ended."
                                .formatted(
                                        job.status().name(), silent.get(), Texts.duration(FolderLock.EXPIRY_MILLIS)));
            } else if (!told && waited == SLOW_MILLIS) {
                Terminal.say("Waiting for the broker of job " + job.status().name()
                        + " to stop. If it was suspended with Ctrl-Z, let it go on with `fg`.");
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    /** Its attempts may still be running on workers, which expect the broker back. */
    @SuppressWarnings("try") // the lock is only held
    private static void cancelWithoutBroker(FavorHome home, JobStateDirectory folder) throws IOException {
        var ends = new PendingCancellations(home);
        try (FolderLock lock = FolderLock.tryTake(folder.root())
                        .orElseThrow(
                                () -> new FavorException("the job has just been started again. Cancel it again."));
                Journal journal = Journal.open(folder)) {
            JobHeader header = journal.header().orElseThrow();
            if (header.onGrid() && home.hasJoined()) {
                ends.add(header, journal.profiles().all().size());
            }
            journal.attempts().dropRunning("the job was cancelled");
            journal.markCancelled(System.currentTimeMillis());
            journal.commit();
        }
        try {
            ends.tell();
        } catch (IOException outOfReach) {
            // It is tried again in the background.
        }
    }
}
