package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.backend.PendingCancellations;
import org.favorgrid.store.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor status}. */
@Command(
        name = "status",
        description = "Show how a job stands, why its tasks wait and why any failed. With no job, list them all.",
        footerHeading = "%nExample:%n",
        footer = "  favor status blast --json")
public final class StatusCommand implements Callable<Integer> {
    static final String JOB_HELP = "A job's name, its id, or its task list.";

    @Parameters(arity = "0..1", paramLabel = "JOB", description = JOB_HELP)
    String job = "";

    @Option(names = "--json", description = "As JSON: an object for one job, or an array of all.")
    boolean json;

    @Option(
            names = "--csv",
            description =
                    "One row for each task: its parameters, state, exit status, time, peak memory and where it ran. For a stream, one for each item set aside.")
    boolean csv;

    @Option(
            names = "--sent",
            description = "List the files, software and variables that went to each other lab, in any run of the job.")
    boolean sent;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (csv && (json || job.isEmpty())) {
            throw new FavorException(
                    "--csv goes with a job's name, and without --json. `favor status` lists the jobs.");
        }
        if (sent) {
            printSent();
            return 0;
        }
        if (csv) {
            NamedJob.find(job, false).printCsv();
            return 0;
        }
        FavorClient client = FavorClient.open();
        new PendingCancellations(client.home()).tellInBackground();
        if (!job.isEmpty()) {
            NamedJob found = NamedJob.find(job, false);
            System.out.print(json ? Json.pretty(found.json()) + "\n" : found.summary());
        } else if (json) {
            JobListing.printJson(client);
        } else {
            JobListing.printTable(client);
        }
        return 0;
    }

    private void printSent() throws IOException, InterruptedException {
        if (job.isEmpty()) {
            throw new FavorException("--sent goes with a job's name. `favor status` lists the jobs.");
        }
        NamedJob found = NamedJob.find(job, false);
        if (csv) {
            SentPrinter.printCsv(found);
        } else if (json) {
            SentPrinter.printJson(found);
        } else {
            SentPrinter.printTable(found);
        }
    }
}
