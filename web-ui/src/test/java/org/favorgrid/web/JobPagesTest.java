package org.favorgrid.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.core.LinkEndpoint;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.protocol.TaskFailure;
import org.favorgrid.protocol.WorkerId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who sees and steers which job, how a job's end is shown, and what stale or repeated forms do. */
class JobPagesTest {
    private static final int PORT = 15_005 + (int) (ProcessHandle.current().pid() % 100) * 10;
    private static final String[] UNENCRYPTED = {"X-Forwarded-For", "192.0.2.7"};

    @TempDir
    static Path root;

    private static ScriptedLab lab;
    private static Browser viewer;
    private static int jobs;

    @BeforeAll
    static void start() throws IOException {
        lab = new ScriptedLab(root, PORT);
        viewer = new Browser(lab.site);
    }

    @AfterAll
    static void stop() {
        lab.close();
    }

    private static JobId newJob(String user) {
        return new JobId(lab.id, user, "%012x".formatted(++jobs) + "0".repeat(20));
    }

    private static String path(JobId job) {
        return "/jobs/" + JobId.shortId(job.token());
    }

    private static Message progress(JobId job, JobProgress.State state, long ageMillis) {
        return new Message.Progress(
                job,
                new JobProgress(
                        job.user() + "-sweep",
                        state,
                        new JobProgress.Tasks(10, 2, 3, 4, 0),
                        "",
                        ageMillis,
                        JobProgress.UNKNOWN,
                        JobProgress.Costs.NONE,
                        List.of(new JobProgress.Span(
                                1, 7, new WorkerId(lab.id, "oak"), 0, false, 0, 0, JobProgress.Fate.RUNNING)),
                        StreamStats.NONE));
    }

    /** Starts a job in which four tasks have failed. */
    private static LinkEndpoint run(JobId job) throws IOException {
        var failure = new TaskFailure(
                "exit status 3",
                4,
                List.of(1, 2, 3, 9),
                "./" + job.user() + "-sim <b>",
                "alpha/oak",
                "no " + job.user() + ".fasta",
                "add -i");
        return lab.connect(
                Role.USER,
                job.user(),
                Message.Demand.of(job, 0, true),
                progress(job, JobProgress.State.RUNNING, 60_000),
                new Message.Failures(job, List.of(failure)));
    }

    private static String stateOf(JobId job) throws Exception {
        // A page for a link is never a cached one.
        return viewer.json(path(job), lab.linkHeader(job)).at("/job/state").asText();
    }

    private static Map<String, String> form(JobId job) throws Exception {
        return Map.of(
                "name",
                JobId.shortId(job.token()),
                "owner",
                viewer.json(path(job), lab.linkHeader(job)).at("/access/owner").asText());
    }

    @Test
    void aLinkShowsItsOwnJobInFullAndNothingElse() throws Exception {
        JobId job = newJob("ana");
        JobId other = newJob("ana");
        run(job);
        run(other);
        String[] link = lab.linkHeader(job);

        assertThat(viewer.get(path(job), link).body())
                .contains(
                        "ana-sweep",
                        "4 failed: exit status 3",
                        "Tasks 1–3, 9",
                        "./ana-sim &lt;b&gt;",
                        "no ana.fasta",
                        "add -i")
                .doesNotContain("<form", link[1].substring("Bearer ".length()));
        assertThat(viewer.json(path(job), link).at("/failures/0/lastLines").asText())
                .isEqualTo("no ana.fasta");
        for (String prefix : List.of("", "/api")) {
            assertThat(List.of(
                            viewer.get(prefix + path(job)),
                            viewer.get(prefix + path(job), link[0], link[1], UNENCRYPTED[0], UNENCRYPTED[1]),
                            viewer.get(prefix + path(job), link[0], "Bearer " + job.token()),
                            viewer.get(prefix + path(other), link),
                            viewer.get(prefix + "/jobs", link)))
                    .allSatisfy(page -> assertThat(page.body()).doesNotContain("ana-", "ana.fasta", "oak"));
        }
        assertThat(viewer.post("/do/cancel", form(job), link).statusCode()).isEqualTo(403);
    }

    @Test
    void aUserSeesAndCancelsTheirOwnJobsOnlyEvenIfTwoShareAnId() throws Exception {
        JobId bos = newJob("bo");
        var anas = new JobId(lab.id, "ana", bos.token());
        run(bos);
        run(anas);
        Browser ana = lab.ana();

        assertThat(ana.get(path(anas)).body())
                .contains("ana.fasta", "Cancel the job", "same id")
                .doesNotContain("bo-");
        assertThat(viewer.get(path(bos), lab.linkHeader(bos)).body())
                .contains("bo.fasta")
                .doesNotContain("ana-");
        assertThat(ana.get(path(bos) + "?owner=" + form(bos).get("owner")).body())
                .doesNotContain("-sweep", ".fasta", "Cancel the job");
        assertThat(ana.submit("cancel", form(bos))).contains("you have no such job");
        assertThat(ana.submit("cancel", form(anas))).contains("Cancelled ana-sweep");

        assertThat(List.of(stateOf(anas), stateOf(bos))).containsExactly("cancelled", "running");
        assertThat(ana.json("/jobs").toString()).contains("ana-sweep").doesNotContain("bo-sweep", "\"bo\"");
        assertThat(ana.get("/changes").statusCode()).isEqualTo(403);
        assertThat(ana.post("/do/invite", Map.of("kind", "user", "name", "x", "uses", "1", "key", ana.formKey()))
                        .statusCode())
                .isEqualTo(403);
    }

    @Test
    void aUserHoldsReleasesAndReordersTheirJobButCannotUndoAnOperatorsHold() throws Exception {
        JobId job = newJob("ana");
        run(job);
        Browser ana = lab.ana();
        Browser operator = lab.operator();
        Map<String, String> reorder = new HashMap<>(form(job));
        reorder.putAll(Map.of("priority", "7", "shown", "0"));

        ana.submit("hold", form(job));
        assertThat(ana.get(path(job)).body()).contains("data-state=\"held\"", ">Release<");
        ana.submit("release", form(job));
        assertThat(stateOf(job)).isEqualTo("running");
        ana.submit("priority", reorder);
        assertThat(ana.json(path(job)).at("/controls/priority/user").asInt()).isEqualTo(7);
        operator.submit("priority", reorder);
        assertThat(operator.submit("priority", reorder)).contains("Nothing was changed", "olga (pages) gave job");

        operator.submit("hold", form(job));
        ana.submit("release", form(job));
        assertThat(ana.get(path(job)).body()).contains("data-state=\"held\"").doesNotContain(">Release<");
        assertThat(viewer.json(path(job)).get("controls").isNull()).isTrue();
    }

    @Test
    void aUsersLinkSignsInOnceAndNeverUnencrypted() throws Exception {
        String used = lab.anasLogin();
        String overheard = lab.anasLogin();

        assertThat(new Browser(lab.site).get(used).statusCode()).isEqualTo(303);
        assertThat(viewer.get(overheard, UNENCRYPTED).body()).contains("needs HTTPS");
        assertThat(List.of(viewer.get(used), viewer.get(overheard))).allMatch(answer -> answer.statusCode() == 403);
    }

    @Test
    void revokingAKeyOfAUserSignsThemOut() throws Exception {
        lab.members.change(tables -> tables.members().add("ab".repeat(16), Role.USER, "ana", Instant.now()));
        Browser ana = lab.ana();
        assertThat(ana.get("/").body()).contains("Sign out");

        lab.commandLine("olga").revoke("ab".repeat(6));

        assertThat(ana.get("/").body()).doesNotContain("Sign out");
    }

    @Test
    void jobsKeepTheirEndsFailuresAndLinksOverARestart() throws Exception {
        JobId failed = newJob("ana");
        JobId killed = newJob("ana");
        JobId cancelledAway = newJob("ana");
        JobId interruptedMeanwhile = newJob("ana");
        // Its broker is killed before its last report.
        lab.say(run(failed), new Message.Outcome(failed, JobProgress.State.FAILED), new Message.Ended(failed));
        lab.hangUp(run(killed));
        lab.hangUp(run(cancelledAway));
        lab.connect(Role.USER, "ana", Message.Demand.of(cancelledAway, 0, true), new Message.Ended(cancelledAway));
        run(interruptedMeanwhile);
        String[] link = lab.linkHeader(failed);

        lab.restart();
        lab.connect(
                Role.USER,
                "ana",
                Message.Demand.of(interruptedMeanwhile, 0, true),
                new Message.Outcome(interruptedMeanwhile, JobProgress.State.INTERRUPTED),
                new Message.Ended(interruptedMeanwhile));

        assertThat(List.of(stateOf(failed), stateOf(killed), stateOf(cancelledAway), stateOf(interruptedMeanwhile)))
                .containsExactly("failed", "interrupted", "cancelled", "interrupted");
        assertThat(viewer.get(path(failed), link).body()).contains("7 of 10 tasks done", "no ana.fasta", "Task 7");
        assertThat(lab.operator().get(path(interruptedMeanwhile)).body())
                .contains("ana-sweep")
                .doesNotContain("Cancel the job");
    }

    @Test
    void startingAfreshReplacesThePageAndWithdrawsTheOldLink() throws Exception {
        JobId first = newJob("ana");
        var second = new JobId(lab.id, "ana", JobId.shortId(first.token()) + "1".repeat(20));
        lab.hangUp(run(first));

        lab.connect(
                Role.USER, "ana", Message.Demand.of(second, 0, true), progress(second, JobProgress.State.RUNNING, 0));
        lab.connect(Role.USER, "ana", Message.Demand.of(first, 0, true), new Message.Ended(first));

        assertThat(stateOf(second)).isEqualTo("running");
        assertThat(viewer.json(path(second), lab.linkHeader(second)).get("failures"))
                .isEmpty();
        assertThat(viewer.get(path(first), lab.linkHeader(first)).body())
                .contains("does not open this job")
                .doesNotContain("ana-");
    }

    @Test
    void aJobWithoutItsBrokerShowsWhatRunsOnAndCanBeCancelled() throws Exception {
        JobId job = newJob("ana");
        lab.hangUp(run(job));
        LinkEndpoint worker = lab.connectWorker(job, job);
        Browser operator = lab.operator();
        await().untilAsserted(() -> assertThat(operator.get(path(job)).body())
                .contains("2 tasks run on here without it", "Task 7: running", "Cancel the job"));

        operator.submit("cancel", form(job));

        assertThat(lab.ask(core -> core.view(EventLoop.now())).unattended()).isEmpty();
        assertThat(operator.submit("cancel", form(job))).contains("has ended already");
        assertThat(stateOf(job)).isEqualTo("cancelled");
        lab.hangUp(worker);
    }

    @Test
    void theLabIsNotWellWhileNoHostCanTakeATask() throws Exception {
        LinkEndpoint worker = lab.connectWorker();
        Browser operator = lab.operator();

        assertThat(operator.submit("drain", Map.of("name", "oak", "shown", "enabled")))
                .contains("No host can take a task")
                .doesNotContain("All is well");
        assertThat(operator.submit("enable", Map.of("name", "oak", "shown", "drained")))
                .doesNotContain("No host can take a task");
        lab.hangUp(worker);
    }

    @Test
    void aStaleFormChangesNothingAndSaysWhoWasFirst() throws Exception {
        Browser operator = lab.operator();
        assertThat(operator.get("/users").body()).contains("name=\"shown\" value=\"1.0/null\"");
        lab.commandLine("carl").allow("bo", Optional.empty(), Optional.of("5"));
        lab.commandLine("dora").allow("ana", Optional.empty(), Optional.of("9"));

        assertThat(operator.submit("share", Map.of("name", "bo", "share", "2", "shown", "1.0/null")))
                .contains("Nothing was changed", "carl (command line) gave user bo", "a limit of 5 slots");
        assertThat(operator.json("/users").toString()).contains("\"bo\",\"share\":1.0,\"limit\":5");
    }

    @Test
    void aFormThatComesTwiceActsOnceAndShowsItsOutcomeAgain() throws Exception {
        Browser operator = lab.operator();
        Map<String, String> form = Map.of("kind", "user", "name", "eve", "uses", "1", "key", operator.formKey());

        for (int click = 0; click < 2; click++) {
            operator.post("/do/invite", form);
            assertThat(operator.get("/").body()).contains("favor join favor-user-");
        }

        assertThat(operator.json("/changes").findValuesAsText("what")).containsOnlyOnce("invited user eve, with 1 use");
    }
}
