package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.report.JobSummary;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.backend.PendingCancellations;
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
    @Parameters(arity = "0..1", paramLabel = "JOB", hideParamSyntax = true, description = StatusCommand.JOB_HELP)
    String job = "";

    @Option(names = PendingCancellations.OPTION, hidden = true)
    boolean tellPeer;

    @Override
    public Integer call() throws IOException, InterruptedException {
        FavorClient client = FavorClient.open();
        var cancellations = new PendingCancellations(client.home());
        if (tellPeer) {
            cancellations.tellUntilHeard();
            return 0;
        }
        if (job.isEmpty()) {
            throw new FavorException("name the job to cancel. `favor status` lists them.");
        }
        Terminal.say(JobSummary.headline(NamedJob.find(job, false).cancel()));
        return 0;
    }
}
