package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.broker.journal.JobFolder;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.Summary;
import org.favorgrid.cli.Errand;
import org.favorgrid.cli.Home;
import org.favorgrid.cli.Terminal;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.store.FolderLock;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.Member;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor cancel}. */
@Command(
        name = "cancel",
        description = "Stop a job and kill its running tasks. What has finished is kept, and running it again resumes.",
        footerHeading = "%nExample:%n",
        footer = "  favor cancel blast")
public final class CancelCommand implements Callable<Integer> {
    @Parameters(paramLabel = "JOB", description = KnownJob.HELP)
    String job = "";

    @Override
    public Integer call() throws IOException {
        Home home = Home.open();
        KnownJob found = KnownJob.find(home, job);
        if (found.isRunning()) {
            signal(found);
            found = found.awaitEnd();
        }
        if (found.status().state() == JobState.INTERRUPTED) {
            cancelWithoutBroker(home, found.folder());
            found = found.awaitEnd();
        }
        Terminal.say(Summary.headline(found.status()));
        return 0;
    }

    private static void signal(KnownJob job) throws IOException {
        JobHeader header;
        try (Journal journal = Journal.open(job.folder())) {
            header = journal.header().orElseThrow();
        }
        Files.writeString(job.folder().cancelMark(), "");
        // The start is reckoned from the time of boot, which moves a little when the clock is set.
        boolean signalled = ProcessHandle.of(header.pid())
                .filter(broker -> Math.abs(broker.info()
                                        .startInstant()
                                        .map(Instant::toEpochMilli)
                                        .orElse(0L)
                                - header.pidStarted())
                        < 5000)
                .map(ProcessHandle::destroy)
                .orElse(false);
        if (!signalled && FolderLock.isHeld(job.folder().root())) {
            throw new FavorException("the broker of job " + job.status().name()
                    + " is still starting, or runs on another machine. Cancel it again, or there.");
        }
    }

    /** Its attempts may still be running on workers, which expect the broker back. */
    @SuppressWarnings("try") // the lock is only held
    private static void cancelWithoutBroker(Home home, JobFolder folder) throws IOException {
        try (FolderLock lock = FolderLock.tryTake(folder.root())
                        .orElseThrow(
                                () -> new FavorException("the job has just been started again. Cancel it again."));
                Journal journal = Journal.open(folder)) {
            JobHeader header = journal.header().orElseThrow();
            if (header.onGrid() && home.hasJoined()) {
                tellPeer(new Member(home.userKey()), header);
            }
            journal.attempts().dropRunning("the job was cancelled");
            journal.markCancelled(System.currentTimeMillis());
            journal.commit();
        }
    }

    private static void tellPeer(Member member, JobHeader header) {
        Identity user = member.credentials().identity();
        var job = new JobId(user.lab(), user.name(), header.token());
        try {
            Link link = member.dial(new Errand());
            link.send(List.of(Message.Demand.of(job, 0, header.homeOnly()), new Message.Ended(job)));
            link.closeAndWait("the job was cancelled");
        } catch (IOException e) {
            Terminal.say("The peer cannot be reached (" + e.getMessage()
                    + "), so tasks that are running will run to their end.");
        }
    }
}
