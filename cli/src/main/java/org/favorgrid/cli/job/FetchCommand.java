package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor fetch}. */
@Command(
        name = "fetch",
        description =
                "Bring home the results that a submitted job has so far. A file that you have edited is not overwritten, and the exit status is then 1.",
        footerHeading = "%nExample:%n",
        footer = "  favor fetch blast --to results")
public final class FetchCommand implements Callable<Integer> {
    static final String TO_HELP =
            "Put a submitted job's results in this folder, and not in the one that it was submitted from. Outputs beyond the job folder go in a subfolder.";

    @Parameters(paramLabel = "JOB", description = StatusCommand.JOB_HELP)
    String job = "";

    @Option(names = "--to", paramLabel = "DIR", description = TO_HELP)
    @Nullable
    Path to;

    @Override
    public Integer call() throws IOException, InterruptedException {
        FavorClient client = FavorClient.open();
        if (!client.home().hasJoined()) {
            throw new FavorException(
                    "only a job that was submitted to a lab has results to fetch, and you have joined none. Join yours with `favor join INVITATION`.");
        }
        NamedSubmittedJob found;
        try {
            found = NamedSubmittedJob.find(client.home(), job, false);
        } catch (FavorException refusal) {
            throw client.findIfAny(job, Terminal::error)
                    .map(local -> new NamedLocalJob(client, local).notSubmitted())
                    .orElse(refusal);
        }
        return found.fetchOnce(Optional.ofNullable(to));
    }
}
