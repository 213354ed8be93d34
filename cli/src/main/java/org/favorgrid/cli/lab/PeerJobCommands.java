package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.JobAnswers;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.QueueRequests;
import org.favorgrid.peer.view.JobChange;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The operator's commands that change jobs in the queue. */
final class PeerJobCommands {
    static final String JOB_HELP = "A job's id or name, or USER/ID, as `favor peer jobs` lists them.";

    private PeerJobCommands() {}

    /** {@code favor peer hold}. */
    @Command(
            name = "hold",
            description = "Stop jobs' running tasks, and give them no slots until an operator releases them.",
            footerHeading = "%nExample:%n",
            footer = "  favor peer hold 3f9a1c07be52")
    static final class Hold implements Callable<Integer> {
        @Parameters(arity = "1..*", paramLabel = "JOB", description = JOB_HELP)
        List<String> jobs = new ArrayList<>();

        @Override
        public Integer call() throws IOException {
            return change(jobs, JobChange.HOLD);
        }
    }

    /** {@code favor peer release}. */
    @Command(
            name = "release",
            description = "Let held jobs go on, whoever held them.",
            footerHeading = "%nExample:%n",
            footer = "  favor peer release 3f9a1c07be52")
    static final class Release implements Callable<Integer> {
        @Parameters(arity = "1..*", paramLabel = "JOB", description = JOB_HELP)
        List<String> jobs = new ArrayList<>();

        @Override
        public Integer call() throws IOException {
            return change(jobs, JobChange.RELEASE);
        }
    }

    /** {@code favor peer priority}. */
    @Command(
            name = "priority",
            description =
                    "Put a job before or after the lab's other jobs, whoever's they are. Running tasks are not stopped.",
            footerHeading = "%nExample:%n",
            footer = "  favor peer priority 3f9a1c07be52 10")
    static final class Priority implements Callable<Integer> {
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

    /** {@code favor peer cancel}. */
    @Command(
            name = "cancel",
            description =
                    "End jobs and kill their running tasks, even if their brokers are away. What has finished is kept.",
            footerHeading = "%nExample:%n",
            footer = "  favor peer cancel 3f9a1c07be52")
    static final class Cancel implements Callable<Integer> {
        @Parameters(arity = "1..*", paramLabel = "JOB", description = JOB_HELP)
        List<String> jobs = new ArrayList<>();

        @Override
        public Integer call() throws IOException {
            return change(jobs, JobChange.CANCEL);
        }
    }

    private static int change(List<String> jobs, JobChange change) throws IOException {
        QueueRequests queue;
        try (var operator = new OperatorSession()) {
            queue = operator.queue();
        }
        return JobAnswers.print(jobs, job -> queue.change(job, change));
    }
}
