package org.favorgrid.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.peer.core.LinkEndpoint;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.UsageAccount;
import org.favorgrid.peer.ledger.UsageAmount;
import org.favorgrid.peer.ledger.UsageEntry;
import org.favorgrid.peer.members.LoginTokens;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The pages of a real lab on loopback. Its workers, brokers and neighbour are messages put straight into its core. */
class PageServerTest {
    private static final String MARKUP = "<img src=x onerror=\"alert(1)\">";

    /** Below the ports that the kernel hands out, and apart from other tests'. */
    private static final int PORT = 15_000 + (int) (ProcessHandle.current().pid() % 100) * 10;

    private static final LabId BETA = new LabId("be".repeat(16));
    private static final AtomicLong LINKS = new AtomicLong(1_000_000);
    private static final Deque<AutoCloseable> OPEN = new ArrayDeque<>();

    @TempDir
    static Path root;

    private static LabFolder folder;
    private static LabId lab;
    private static MemberDatabase memberDatabase;
    private static LabPeer peer;
    private static URI site;
    private static Browser viewer;
    private static Browser operator;
    private static List<String> everyPage;

    @BeforeAll
    static void runALabWhereEveryTextIsSecret() throws Exception {
        folder = found("alpha", PORT + 2);
        Files.writeString(
                folder.settingsFile(),
                "[[pool]]\nname = 'desks'\nrule = 'Machine != \"secret-rule\"'\n",
                StandardOpenOption.APPEND);
        LabChain chain = folder.authority().lab();
        lab = chain.id();
        memberDatabase = later(folder.memberDatabase(chain));
        memberDatabase.change(tables -> {
            Stream.of("secret-pc", "secret-spare")
                    .forEach(name -> tables.members().add(name, Role.WORKER, name, Instant.now()));
            tables.members().add("user", Role.USER, "secret-ana", Instant.now());
        });
        memberDatabase.change(tables -> tables.groups().assign("secret-ana", Optional.of("secret-group")));
        try (LedgerDatabase ledger = folder.ledger()) {
            ZonedDateTime march = java.time.LocalDate.of(2020, 3, 10).atStartOfDay(java.time.ZoneId.systemDefault());
            long from = march.toInstant().toEpochMilli();
            ledger.usage()
                    .add(
                            lab,
                            Stream.of(
                                            new UsageAccount(lab, "secret-ana", "secret-group", lab, "desks"),
                                            new UsageAccount(BETA, "secret-bo", "", lab, "desks"))
                                    .map(account -> new UsageEntry(
                                            account, from, from + 3_600_000, new UsageAmount(2, 1, 0, 0, 0)))
                                    .toList(),
                            march);
            ledger.enter(new Favor(new LabId("de".repeat(16)), Favor.Direction.GIVEN, "a", 70));
        }
        peer = later(LabPeer.start(folder));
        assertThat(later(PageServer.start(folder, peer)).awaitStart()).isTrue();
        site = folder.settings().web().orElseThrow().url();

        var pc = new WorkerId(lab, "secret-pc");
        var job = new JobId(lab, "secret-ana", "a".repeat(32));
        LinkEndpoint worker = connect(
                lab,
                Role.WORKER,
                pc.worker(),
                new Message.Hello(
                        WorkerCapacity.of(2),
                        true,
                        Long.MAX_VALUE,
                        new Message.Condition(
                                new WorkerAvailability(WorkerAvailability.State.OPEN, "secret-probe failed " + MARKUP),
                                List.of(
                                        WorkerAttribute.of("os", MARKUP),
                                        WorkerAttribute.of("owner", "secret-owner" + MARKUP),
                                        WorkerAttribute.of("Machine", "secret.example.org"),
                                        WorkerAttribute.of("secret_tool", true),
                                        WorkerAttribute.of("mips", 900))),
                        List.of(),
                        List.of(),
                        List.of()));
        connect(
                lab,
                Role.USER,
                job.user(),
                Message.Demand.of(job, 5, false),
                Message.Demand.of(new JobId(lab, job.user(), job.token(), 1), 1, false),
                progress(
                        job,
                        "secret-job" + MARKUP,
                        new JobProgress.Span(1, 1, pc, 0, false, 0, 500, JobProgress.Fate.PREEMPTED),
                        new JobProgress.Span(
                                2,
                                1,
                                new WorkerId(BETA, "secret-borrowed"),
                                0,
                                true,
                                100,
                                100,
                                JobProgress.Fate.RUNNING)));
        say(
                worker,
                new Message.FromWorker(
                        job,
                        pc,
                        new WorkerReport.Finished(
                                AttemptResult.workerFault(new AttemptId(1, 1, 1), 0, "no secret.fasta " + MARKUP), 1)));
        peer.ask(core -> {
            core.know(BETA, "beta", LabGrants.BOTH, 0);
            core.consent().restore(BETA, LabGrants.BOTH, LabGrants.BOTH);
            core.grid().unreachable(BETA, "secret.example.org:7400 said " + MARKUP, 0);
            return true;
        });

        viewer = new Browser(site);
        operator = signedIn();
        await().until(() ->
                operator.json("/jobs").at("/jobs/rows/0/tasks/total").asInt() > 0
                        && operator.json("/grid").toString().contains("said"));
        everyPage = List.of(
                "/lab",
                "/grid",
                "/favors",
                "/pools",
                "/hosts",
                "/hosts/1",
                "/hosts/2",
                "/jobs",
                "/users",
                "/usage",
                "/history",
                "/jobs/" + operator.json("/jobs").at("/jobs/rows/0/id").asText());
    }

    @AfterAll
    static void closeAll() throws Exception {
        for (AutoCloseable each : OPEN) {
            each.close();
        }
    }

    private static <T extends AutoCloseable> T later(T resource) {
        OPEN.push(resource);
        return resource;
    }

    private static LabFolder found(String name, int webPort) throws IOException {
        var address = new Address("127.0.0.1", PORT);
        var made = new LabFolder(root.resolve(name));
        made.create(
                name,
                address,
                address,
                Optional.of(new Address("127.0.0.1", webPort)),
                Optional.empty(),
                "secret-founder",
                root.resolve(name + ".key"));
        return made;
    }

    private static LinkEndpoint connect(LabId of, Role role, String name, Message... messages) throws IOException {
        var link = new LinkEndpoint(LINKS.incrementAndGet(), new Identity(of, role, name));
        peer.ask(core -> {
            core.opened(link, EventLoop.now());
            return true;
        });
        say(link, messages);
        return link;
    }

    private static void say(LinkEndpoint link, Message... messages) throws IOException {
        peer.ask(core -> {
            Stream.of(messages).forEach(message -> core.received(link, message, EventLoop.now()));
            return true;
        });
    }

    private static Message progress(JobId job, String name, JobProgress.Span... spans) {
        var stage = new StreamStats.Row(
                "secret-stage" + MARKUP,
                5,
                2,
                3,
                0,
                1,
                new StreamStats.Latency(100, 200, 300),
                4,
                StreamStats.Limit.JOBS);
        return new Message.Progress(
                job,
                new JobProgress(
                        name,
                        JobProgress.State.RUNNING,
                        new JobProgress.Tasks(10, 2, 3, 0, 0),
                        "./secret-sim is built for " + MARKUP,
                        1000,
                        JobProgress.UNKNOWN,
                        JobProgress.Costs.NONE,
                        List.of(spans),
                        new StreamStats(30_000, 2.5, stage, List.of(stage))));
    }

    private static String link(Instant issued) {
        return "/login?key=" + memberDatabase.with(tables -> tables.logins().issue("secret-login", issued));
    }

    private static Browser signedIn() throws Exception {
        var browser = new Browser(site);
        assertThat(browser.get(link(Instant.now())).statusCode()).isEqualTo(303);
        return browser;
    }

    private static String everythingSeenBy(Browser browser, String prefix) throws Exception {
        var all = new StringBuilder();
        for (String path : everyPage) {
            HttpResponse<String> page = browser.get(prefix + path);
            assertThat(page.statusCode()).as(path).isEqualTo(200);
            all.append(page.body());
        }
        return all.toString();
    }

    private static LabRules.Duty dutyOf(String worker) {
        return memberDatabase
                .with(tables -> tables.controls().placements())
                .getOrDefault(worker, LabRules.Placement.NONE)
                .duty();
    }

    @Test
    void viewersSeeEveryPageButNoNameFileOrAddress() throws Exception {
        for (String prefix : List.of("", "/api")) {
            assertThat(everythingSeenBy(operator, prefix))
                    .contains(
                            "secret-pc",
                            "secret-ana",
                            "secret-job",
                            "secret-stage",
                            "secret-owner",
                            "secret-sim",
                            "secret.fasta",
                            "secret-rule",
                            "secret-probe",
                            "secret_tool",
                            "secret-borrowed",
                            "secret.example.org:7400");
            assertThat(everythingSeenBy(viewer, prefix))
                    .doesNotContainIgnoringCase("secret")
                    .doesNotContain("127.0.0.1")
                    .contains("Host 1", "User 2", "matching slots are busy");
            assertThat(viewer.get(prefix + "/changes").statusCode()).isEqualTo(403);
        }
        assertThat(viewer.get("/metrics").body())
                .doesNotContain("secret")
                .contains("favor_slots{use=\"own\"} 2.0", "favor_tasks_total{outcome=\"failed\"}");
        assertThat(viewer.get("/healthz").body()).isEqualTo("ok\n");
    }

    @Test
    void aViewerCannotFindANameOutBySearchingForIt() throws Exception {
        for (String table : List.of("hosts", "jobs")) {
            assertThat(operator.json("/" + table + "?q=SECRET")
                            .at("/" + table + "/total")
                            .asInt())
                    .isPositive();
            assertThat(viewer.json("/" + table + "?q=SECRET")
                            .at("/" + table + "/total")
                            .asInt(-1))
                    .isZero();
        }
    }

    @Test
    void theTablesAreFilteredAndSortedAndAJobsPartsAreOneRow() throws Exception {
        assertThat(operator.json("/hosts?sort=slots&page=99").findValuesAsText("name"))
                .containsExactly("secret-spare", "secret-pc");
        assertThat(operator.json("/hosts?sort=-slots&page=x").findValuesAsText("name"))
                .containsExactly("secret-pc", "secret-spare");
        assertThat(operator.json("/hosts?state=offline&sort=nothing").findValuesAsText("name"))
                .containsExactly("secret-spare");
        assertThat(operator.json("/jobs?q=secret-ana").at("/jobs/rows"))
                .singleElement()
                .satisfies(job -> assertThat(job.get("slotsHere").asInt()).isEqualTo(2));
    }

    @Test
    void usageIsSummedForAPeriodWithNumbersForViewers() throws Exception {
        String march = "/usage?by=group,user&since=2020-03&until=2020-03";

        assertThat(operator.json(march).findValuesAsText("text")).contains("secret-group", "secret-ana");
        assertThat(viewer.json(march).toString()).contains("Group 1", "User 2").doesNotContain("secret");
        assertThat(viewer.json(march).at("/total/coreHours").asDouble()).isEqualTo(4);
        assertThat(viewer.json("/usage?until=2020-02").at("/usage/total").asInt())
                .isZero();
        assertThat(viewer.get("/usage?since=soon").statusCode()).isEqualTo(400);
    }

    @Test
    void theFavorsOfALabThatIsNoLongerAMemberStillCount() throws Exception {
        assertThat(viewer.json("/favors").get("given").asDouble()).isEqualTo(70);
        assertThat(viewer.json("/favors").at("/labs/rows/0/name").asText()).endsWith("(removed)");
    }

    @Test
    void everyColumnOfEveryTableHasALinkThatSortsIt() throws Exception {
        String pages = everythingSeenBy(operator, "") + operator.get("/changes").body();

        assertThat(Pattern.compile("<th scope=\"col\".*?</th>")
                        .matcher(pages)
                        .results()
                        .map(MatchResult::group))
                .hasSizeGreaterThan(50)
                .allMatch(heading -> heading.contains("sort=") || heading.contains("Actions"));
        assertThat(operator.json("/grid?sort=-name").at("/labs/rows").findValuesAsText("name"))
                .containsExactly("beta", "alpha");
        assertThat(operator.json("/users?sort=name").findValuesAsText("name"))
                .containsExactly("secret-ana", "secret-founder");
    }

    @Test
    void whatOthersWroteStaysText() throws Exception {
        String searched = viewer.get("/hosts?q=%22%3E%3Cimg%20src=x%3E&sort=%22%3E%3Cimg%20src=x%3E")
                .body();

        assertThat(everythingSeenBy(operator, "") + searched)
                .doesNotContain("<img src=x")
                .contains("&lt;img src=x");
        assertThat(viewer.get("/")
                        .headers()
                        .firstValue("Content-Security-Policy")
                        .orElseThrow())
                .contains("script-src 'self';", "frame-ancestors 'none'");
    }

    @Test
    void aLinkSignsInOnceAndOnlyWhileItIsFresh() throws Exception {
        String link = link(Instant.now());
        var first = new Browser(site);
        var second = new Browser(site);

        assertThat(first.get(link).headers().firstValue("Set-Cookie").orElseThrow())
                .contains("HttpOnly", "SameSite=Lax");
        for (String bad : List.of(
                link, link(Instant.now().minus(LoginTokens.LIFE).minusSeconds(1)), "/login?key=guess", "/login")) {
            assertThat(second.get(bad).body()).contains("has been used, or has expired");
        }

        assertThat(second.get("/changes").statusCode()).isEqualTo(403);
        assertThat(first.get("/changes").body()).contains("Signed in from 127.0.0.1");
        first.post("/logout", Map.of("key", first.formKey()));
        assertThat(first.get("/changes").statusCode()).isEqualTo(403);
    }

    @Test
    void fromAnotherMachineSigningInNeedsHttps() throws Exception {
        String[] relayed = {"X-Forwarded-For", "192.0.2.7"};
        String overheard = link(Instant.now());

        assertThat(new Browser(site).get(overheard, relayed).body()).contains("needs HTTPS");
        assertThat(new Browser(site).get(overheard).statusCode()).isEqualTo(403);
        assertThat(operator.get("/changes", relayed).statusCode()).isEqualTo(403);
        assertThat(new Browser(site)
                        .get(link(Instant.now()), "X-Forwarded-For", "192.0.2.7", "X-Forwarded-Proto", "https")
                        .headers()
                        .firstValue("Set-Cookie")
                        .orElseThrow())
                .contains("Secure");
    }

    @Test
    void onlyAnOperatorsOwnFormChangesAnything() throws Exception {
        Map<String, String> form = Map.of(
                "name", "secret-spare", "shown", "enabled", "key", operator.formKey(), "back", "//elsewhere.example");

        assertThat(List.of(
                        viewer.post("/do/drain", form),
                        signedIn().post("/do/drain", form),
                        operator.post("/do/drain", Map.of("name", "secret-spare")),
                        operator.post("/do/drain", form, "Origin", "http://127.0.0.1:1"),
                        operator.post("/do/drain", form, "Origin", "null")))
                .allSatisfy(answer -> assertThat(answer.statusCode()).isEqualTo(403));
        assertThat(operator.get("/do/drain?name=secret-spare&key=" + operator.formKey())
                        .statusCode())
                .isEqualTo(404);
        assertThat(dutyOf("secret-spare")).isEqualTo(LabRules.Duty.ENABLED);

        assertThat(operator.post("/do/drain", form, "Origin", site.toString())
                        .headers()
                        .firstValue("Location"))
                .contains("/");
        assertThat(dutyOf("secret-spare")).isEqualTo(LabRules.Duty.DRAINED);
        assertThat(operator.json("/changes").at("/changes/rows/0").toString())
                .contains("secret-login (pages)", "drained worker secret-spare");
    }

    @Test
    void anOperatorInvitesSetsAShareMovesAndRemovesOrIsToldWhyNot() throws Exception {
        memberDatabase.change(tables -> tables.members().add("bo", Role.USER, "bo", Instant.now()));

        assertThat(operator.submit("invite", Map.of("kind", "worker", "name", "desk", "uses", "3")))
                .contains("favor worker --join favor-worker-");
        assertThat(operator.get("/").body()).doesNotContain("favor-worker-");
        assertThat(operator.submit("invite", Map.of("kind", "user", "name", MARKUP, "uses", "1")))
                .contains("cannot be a name")
                .doesNotContain("<img src=x");
        assertThat(operator.submit("share", Map.of("name", "bo", "share", "NaN", "shown", "1.0/null")))
                .contains("a share is a number above 0");
        operator.submit("share", Map.of("name", "bo", "share", "2.5", "limit", "7", "shown", "1.0/null"));
        assertThat(operator.json("/users").toString()).contains("\"bo\",\"share\":2.5,\"limit\":7");
        assertThat(operator.submit("move", Map.of("name", "secret-spare", "pool", "nowhere")))
                .contains("there is no pool nowhere");
        operator.submit("move", Map.of("name", "secret-spare", "pool", "desks"));
        assertThat(operator.json("/hosts/2").at("/host/pool").asText()).isEqualTo("desks");
        assertThat(operator.submit("cancel", Map.of("name", "0123"))).contains("no such job");
        operator.submit("remove", Map.of("kind", "user", "name", "bo"));
        assertThat(operator.json("/users").findValuesAsText("name")).containsExactly("secret-founder", "secret-ana");
    }

    @Test
    void aLabThatWaitsIsShownUntilAnOperatorDecides() throws Exception {
        LabAuthority own = folder.authority();
        var address = new Address("127.0.0.1", PORT);
        LabChain stranger = LabChain.fromPem(own.admit(
                "stranger", own.issue(Role.USER, "key", address).chain().key()));
        memberDatabase.change(tables -> tables.labs().meet(stranger, address));
        peer.reloadMembers();
        await().until(() -> operator.get("/").body().contains("1 lab is waiting for our acceptance"));
        assertThat(operator.get("/grid").body()).contains("invited by alpha; awaits acceptance", "Lend only");

        assertThat(operator.submit("lend", Map.of("name", stranger.id().hex())))
                .contains("Its jobs may run here, and ours may not go there")
                .doesNotContain("waiting for our acceptance");
        assertThat(operator.json("/grid").toString()).contains("\"accepted\":false,\"weLend\":true");
        operator.submit("refuse", Map.of("name", stranger.id().hex()));
        assertThat(operator.json("/grid").toString()).contains("\"accepted\":false,\"weLend\":false");
        operator.submit("remove", Map.of("kind", "lab", "name", "stranger"));
    }

    @ParameterizedTest
    @CsvSource({"rebound.example, 421", "127.0.0.1.rebound.example, 421", "localhost, 200", "[::1], 200"})
    void aNameThatAnotherSiteCouldPointHereGetsNothing(String host, int status) throws IOException {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), site.getPort())) {
            socket.getOutputStream()
                    .write(("GET /api/lab HTTP/1.1\r\nHost: " + host + ":" + site.getPort()
                                    + "\r\nConnection: close\r\n\r\n")
                            .getBytes(UTF_8));
            String answer = new String(socket.getInputStream().readAllBytes(), UTF_8);

            assertThat(answer).startsWith("HTTP/1.1 " + status);
            assertThat(answer.contains("alpha")).isEqualTo(status == 200);
        }
    }

    @Test
    void aTakenPortCostsOnlyThePages() throws Exception {
        try (PageServer second = PageServer.start(found("second", site.getPort()), peer)) {
            assertThat(second.awaitStart()).isFalse();
        }
        assertThat(viewer.get("/healthz").statusCode()).isEqualTo(200);
    }
}
