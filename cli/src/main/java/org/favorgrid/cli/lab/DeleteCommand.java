package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.console.JobAnswers;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.spool.service.JobDeletion;
import org.favorgrid.transport.link.UserRequests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor peer delete}. */
@Command(
        name = "delete",
        description =
                "Delete submitted jobs that have ended from the spool, with their results, even if those have not been fetched.",
        footerHeading = "%nExamples:%n",
        footer = {"  favor peer delete 3f9a1c07be52", "  favor peer delete --user ana"})
final class DeleteCommand implements Callable<Integer> {
    @Parameters(paramLabel = "JOB", description = PeerJobCommands.JOB_HELP)
    List<String> jobs = new ArrayList<>();

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "All ended jobs of this user, who may have been removed.")
    String user = "";

    @Override
    public Integer call() throws IOException {
        if (jobs.isEmpty() == user.isEmpty()) {
            throw new FavorException("give either jobs or --user NAME. `favor peer jobs` lists them.");
        }
        UserRequests peer;
        try (var operator = new OperatorSession()) {
            peer = operator.requests();
        }
        return JobAnswers.print(
                user.isEmpty() ? jobs : List.of(""),
                job -> JobDeletion.ask(peer, new JobDeletion.Request(job, user, true, OperatorSession.WHO)));
    }
}
