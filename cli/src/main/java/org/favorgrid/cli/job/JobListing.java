package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.TextTable;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.StoredJob;
import org.favorgrid.spool.query.JobQueries;
import org.favorgrid.spool.query.QueryRequests;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.Json;
import org.favorgrid.transport.link.UserRequests;

/** Prints all of a user's jobs, oldest first: those of this machine, and those that their lab keeps. */
final class JobListing {
    /** How long the list waits for the lab's peer. */
    private static final long PEER_MILLIS = 4000;

    private record Submitted(QueryRequests lab, JobQueries.Listing listing) {}

    private JobListing() {}

    static void printTable(FavorClient client) throws IOException {
        Optional<JobQueries.Listing> submitted = submitted(client.home()).map(Submitted::listing);
        List<Map.Entry<JobQueries.Row, String>> jobs = new ArrayList<>();
        client.jobs(Terminal::error).forEach(job -> jobs.add(Map.entry(JobQueries.Row.of(job.status()), "here")));
        submitted.ifPresent(listing -> listing.jobs().forEach(job -> jobs.add(Map.entry(job, "lab"))));
        if (jobs.isEmpty()) {
            Terminal.say(
                    client.home().hasJoined() && submitted.isEmpty()
                            ? "This machine has no jobs of its own."
                            : "No jobs yet. Start one with `favor run TASKS`.");
            return;
        }
        jobs.sort(Comparator.comparingLong(job -> job.getKey().started()));
        var table = new TextTable("JOB", "ID", "STATE", "DONE", "FAILED", "RUNNING", "KEPT", "FOLDER", "WAITS BECAUSE");
        for (Map.Entry<JobQueries.Row, String> each : jobs) {
            JobQueries.Row job = each.getKey();
            table.add(
                    job.name(),
                    job.id(),
                    job.state().word(),
                    job.succeeded() + "/" + job.total(),
                    job.failed(),
                    job.running(),
                    each.getValue(),
                    job.folder(),
                    job.reason());
        }
        System.out.println(Texts.printable(table.toString()));
        submitted
                .filter(listing -> !listing.jobs().isEmpty())
                .ifPresent(listing -> System.out.println(NamedSubmittedJob.space(listing.used(), listing.limit())));
    }

    static void printJson(FavorClient client) throws IOException {
        List<Map.Entry<Long, JobStatusJson>> jobs = new ArrayList<>();
        for (StoredJob job : client.jobs(Terminal::error)) {
            jobs.add(Map.entry(job.status().started(), JobStatusJson.of(job)));
        }
        Optional<Submitted> submitted =
                submitted(client.home()).filter(found -> !found.listing().jobs().isEmpty());
        if (submitted.isPresent()) {
            for (JobQueries.Details job : submitted.get().lab().listDetails(new TerminalTaskOutput())) {
                jobs.add(Map.entry(job.job().status().started(), JobStatusJson.of(job, client.home())));
            }
        }
        jobs.sort(Map.Entry.comparingByKey());
        System.out.println(Json.pretty(jobs.stream().map(Map.Entry::getValue).toList()));
    }

    private static Optional<Submitted> submitted(FavorHome home) {
        if (!home.hasJoined()) {
            return Optional.empty();
        }
        try {
            return Optional.of(PeerWaits.within(PEER_MILLIS, () -> {
                var lab = new QueryRequests(new UserRequests(home.userKey()));
                return new Submitted(lab, lab.list());
            }));
        } catch (IOException | FavorException e) {
            Terminal.say(Texts.sentence("Submitted jobs are not listed: " + ErrorText.of(e)));
            return Optional.empty();
        }
    }
}
