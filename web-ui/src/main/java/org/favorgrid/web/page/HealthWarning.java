package org.favorgrid.web.page;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.web.snapshot.JobRow;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.WorkerRow;

/**
 * A problem that the lab's front page brings to an operator's attention.
 *
 * @param urgent whether work is held up, or will be
 * @param link the page that says more
 */
public record HealthWarning(boolean urgent, String text, String advice, String link) {
    private static final int MAX_OF_A_KIND = 3;

    /** A job that has only just come is not stuck. */
    private static final long STUCK_MILLIS = 10_000;

    static List<HealthWarning> in(LabSnapshot snapshot) {
        List<HealthWarning> all = new ArrayList<>();
        workers(snapshot, all);
        List<JobRow> stuck = snapshot.jobs().stream()
                .filter(job -> job.own()
                        && (job.blocked() || (job.state().equals("waiting") && job.millisRun() > STUCK_MILLIS)))
                .toList();
        if (stuck.size() > MAX_OF_A_KIND) {
            all.add(new HealthWarning(
                    true,
                    Texts.count(stuck.size(), "job") + " have tasks that get no slot",
                    "The list says why each waits.",
                    "/jobs"));
        } else {
            stuck.forEach(job -> all.add(new HealthWarning(
                    true,
                    job.name() + (job.state().equals("waiting") ? " has no slot" : " has tasks that no host can run"),
                    NumberFormats.sentence(job.reason()),
                    job.address())));
        }
        count(
                all,
                false,
                snapshot.jobs().stream()
                        .filter(job -> !job.isActive() && job.tasks().running() > 0),
                "job",
                "running tasks without a broker",
                "Running the job again collects their results, and cancelling it frees their slots.",
                "/jobs?state=interrupted");
        snapshot.others().stream()
                .filter(lab -> lab.online() && !lab.problem().isEmpty())
                .limit(MAX_OF_A_KIND)
                .forEach(lab -> all.add(new HealthWarning(
                        true, "No trade with lab " + lab.name(), NumberFormats.sentence(lab.problem()), "/grid")));
        count(
                all,
                false,
                snapshot.others().stream().filter(lab -> lab.acceptance().awaitsOurs()),
                "lab",
                "waiting for our acceptance",
                "Until an operator accepts a lab, it runs nothing here and gets none of our jobs.",
                "/grid");
        count(
                all,
                false,
                snapshot.others().stream().filter(lab -> lab.acceptance().awaitsIts()),
                "lab",
                "yet to accept us",
                "Our jobs can go there once its operator has run favor peer accept.",
                "/grid");
        snapshot.resources().stream()
                .filter(resource -> !resource.problem().isEmpty())
                .limit(MAX_OF_A_KIND)
                .forEach(resource -> all.add(new HealthWarning(
                        true,
                        "No " + resource.name() + " can be counted",
                        NumberFormats.sentence(resource.problem()),
                        "/pools")));
        all.sort(Comparator.comparing(warning -> !warning.urgent()));
        return all;
    }

    private static void workers(LabSnapshot snapshot, List<HealthWarning> all) {
        List<WorkerRow> workers = snapshot.workers();
        if (workers.isEmpty()) {
            all.add(new HealthWarning(
                    true,
                    "The lab has no worker yet",
                    "Invite one. Labs that lend are served first when they borrow.",
                    "/#join"));
        }
        // A cluster has no slot until a job makes it start pilots.
        if (workers.stream().anyMatch(WorkerRow::online)
                && workers.stream()
                        .noneMatch(worker -> worker.state().equals("cluster")
                                || worker.state().equals("idle")
                                || worker.state().equals("busy"))) {
            all.add(new HealthWarning(
                    true,
                    "No host can take a task",
                    "Those that are up are drained, disabled, paused, set aside or with their owners.",
                    "/hosts"));
        }
        count(
                all,
                workers.stream().noneMatch(WorkerRow::online),
                workers.stream().filter(worker -> !worker.online()),
                "host",
                "offline",
                "A host comes back by itself once its worker runs.",
                "/hosts?state=offline");
        count(
                all,
                true,
                workers.stream().filter(worker -> worker.state().equals("set-aside")),
                "host",
                "set aside",
                "Tasks failed there that succeeded elsewhere.",
                "/hosts?state=set-aside");
        count(
                all,
                true,
                workers.stream().filter(WorkerRow::amiss),
                "host",
                "reporting a fault",
                "Its page says what is amiss.",
                "/hosts?state=amiss");
        count(
                all,
                false,
                workers.stream()
                        .filter(worker -> worker.online() && worker.pool().equals(LabRules.HOMELESS)),
                "host",
                "in no pool",
                "No pool's rule is true there. Mend the rules, or move it.",
                "/hosts?pool=" + LabRules.HOMELESS);
        long versions = workers.stream()
                .map(WorkerRow::version)
                .filter(version -> !version.isEmpty())
                .distinct()
                .count();
        if (versions > 1) {
            all.add(new HealthWarning(
                    false,
                    "Workers run " + versions + " different versions",
                    "Drain the older ones, and upgrade them.",
                    "/hosts?sort=version"));
        }
    }

    private static void count(
            List<HealthWarning> all,
            boolean urgent,
            Stream<?> which,
            String noun,
            String state,
            String advice,
            String link) {
        long count = which.count();
        if (count > 0) {
            all.add(new HealthWarning(
                    urgent, Texts.count(count, noun) + (count == 1 ? " is " : " are ") + state, advice, link));
        }
    }
}
