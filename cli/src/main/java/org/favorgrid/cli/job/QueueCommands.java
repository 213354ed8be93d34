package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.cli.console.JobAnswers;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.StoredJob;
import org.favorgrid.peer.lab.QueueRequests;
import org.favorgrid.peer.view.JobChange;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands by which users change their own jobs in their lab's queue. */
public final class QueueCommands {
    private static final String JOB_HELP = "The name or id of one of your jobs, whichever machine it came from.";

    private QueueCommands() {}

    /** {@code favor hold}. */
    @Command(
            name = "hold",
            description =
                    "Stop a job's running tasks, and give it no slots until you release it. Tasks that make checkpoints save first.",
            footerHeading = "%nExample:%n",
            footer = "  favor hold blast")
    public static final class Hold implements Callable<Integer> {
        @Parameters(arity = "1..*", paramLabel = "JOB", description = JOB_HELP)
        List<String> jobs = new ArrayList<>();

        @Override
        public Integer call() throws IOException {
            return change(jobs, JobChange.HOLD);
        }
    }

    /** {@code favor release}. */
    @Command(
            name = "release",
            description = "Let a job that you have held go on.",
            footerHeading = "%nExample:%n",
            footer = "  favor release blast")
    public static final class Release implements Callable<Integer> {
        @Parameters(arity = "1..*", paramLabel = "JOB", description = JOB_HELP)
        List<String> jobs = new ArrayList<>();

        @Override
        public Integer call() throws IOException {
            return change(jobs, JobChange.RELEASE);
        }
    }

    /** {@code favor priority}. */
    @Command(
            name = "priority",
            description = "Put a job before or after your other jobs. It does not change your share of the lab.",
            footerHeading = "%nExample:%n",
            footer = "  favor priority blast 10")
    public static final class Priority implements Callable<Integer> {
        @Parameters(index = "0", paramLabel = "JOB", description = JOB_HELP)
        String job = "";

        @Parameters(
                index = "1",
                paramLabel = "N",
                description = "From -1000000 to 1000000. Higher comes first, and jobs start at 0.")
        int priority;

        @Override
        public Integer call() throws IOException {
            return change(List.of(job), JobChange.priority(priority));
        }
    }

    private static int change(List<String> jobs, JobChange change) throws IOException {
        FavorClient client = FavorClient.open();
        if (!client.home().hasJoined()) {
            throw new FavorException(
                    "only a lab has a queue, and you have not joined one. `favor cancel` stops a job on this machine, and running it again resumes.");
        }
        QueueRequests queue = QueueRequests.ofUser(client.home().userKey());
        return JobAnswers.print(jobs, job -> queue.change(inQueue(client, job), change));
    }

    /** The peer knows ids and names. This machine also knows its own jobs' task lists, and which ran in this folder. */
    private static String inQueue(FavorClient client, String given) throws IOException {
        StoredJob job;
        try {
            job = client.find(given, Terminal::error);
        } catch (FavorException notOneOfThisMachines) {
            return given;
        }
        if (!job.isRunning()) {
            // A job from another machine may have its name.
            return job.status().name().startsWith(given) ? given : job.status().id();
        }
        try (Journal journal = Journal.watch(job.folder())) {
            if (!journal.header().orElseThrow().onGrid()) {
                throw new FavorException(
                        "job " + job.status().name()
                                + " runs on this machine alone, and is in no queue. `favor cancel` stops it, and running it again resumes.");
            }
        }
        return job.status().id();
    }
}
