package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.cli.Home;
import org.favorgrid.cli.Json;
import org.favorgrid.cli.Table;
import org.favorgrid.cli.Terminal;
import org.favorgrid.protocol.FavorException;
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
    @Parameters(arity = "0..1", paramLabel = "JOB", description = KnownJob.HELP)
    String job = "";

    @Option(names = "--json", description = "As JSON: an object for one job, or an array of all.")
    boolean json;

    @Option(
            names = "--csv",
            description =
                    "One row for each task: its parameters, state, exit status, time, peak memory and where it ran. For a stream, one for each item set aside.")
    boolean csv;

    @Override
    public Integer call() throws IOException {
        if (csv && (json || job.isEmpty())) {
            throw new FavorException(
                    "--csv goes with a job's name, and without --json. `favor status` lists the jobs.");
        }
        if (csv) {
            ResultTable.print(KnownJob.find(Home.open(), job));
            return 0;
        }
        Home home = Home.open();
        new UntoldEnds(home).tellInBackground();
        if (!job.isEmpty()) {
            KnownJob found = KnownJob.find(home, job);
            System.out.print(json ? Json.pretty(found.json()) + "\n" : found.summary());
            return 0;
        }
        List<KnownJob> all = KnownJob.all(home);
        if (json) {
            List<StatusJson> objects = new ArrayList<>();
            for (KnownJob each : all) {
                objects.add(each.json());
            }
            System.out.println(Json.pretty(objects));
        } else if (all.isEmpty()) {
            Terminal.say("No jobs yet. Start one with `favor run TASKS`.");
        } else {
            var table = new Table("JOB", "ID", "STATE", "DONE", "FAILED", "RUNNING", "FOLDER", "WAITS BECAUSE");
            for (KnownJob each : all) {
                JobStatus status = each.status();
                table.add(
                        status.name(),
                        each.folder().id(),
                        status.state().word(),
                        status.succeeded() + "/" + status.total(),
                        status.failed(),
                        status.running(),
                        status.folder(),
                        status.reason());
            }
            System.out.println(table);
        }
        return 0;
    }
}
