package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.view.QueuedJob;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor peer jobs}. */
@Command(
        name = "jobs",
        sortOptions = false,
        description =
                "List the lab's queue: its users' jobs, attached and submitted, and other labs' that hold or want slots.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer jobs --user ana --json")
final class JobsCommand implements Callable<Integer> {
    @Option(names = "--user", paramLabel = "NAME", description = "Only this user's.")
    String user = "";

    @Mixin
    OutputFormatOptions format = new OutputFormatOptions();

    @Override
    public Integer call() throws IOException {
        List<QueuedJob> jobs;
        try (var operator = new OperatorSession()) {
            jobs = operator.queue().list();
        }
        format.print(
                List.of(
                        "id",
                        "lab",
                        "user",
                        "name",
                        "kind",
                        "state",
                        "priority",
                        "operator_priority",
                        "done",
                        "total",
                        "slots",
                        "borrowed",
                        "reason"),
                jobs.stream()
                        .filter(job -> user.isEmpty() || job.user().equals(user))
                        .map(job -> List.<Object>of(
                                job.id(),
                                job.lab(),
                                job.user(),
                                job.name(),
                                job.kind(),
                                job.state(),
                                job.priority().user(),
                                job.priority().operator(),
                                job.done(),
                                job.total(),
                                job.slots(),
                                job.borrowed(),
                                job.reason()))
                        .toList(),
                user.isEmpty() ? "The queue is empty." : "That user has no job in the queue.");
        return 0;
    }
}
