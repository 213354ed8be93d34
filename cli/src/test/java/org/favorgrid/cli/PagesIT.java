package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.cli.rig.Rig.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.favorgrid.cli.rig.InnerLab;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.SelfSignedPages;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.Database;
import org.favorgrid.web.PageServer;
import org.favorgrid.web.history.MetricHistory;
import org.favorgrid.web.history.SeriesNames;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;

/** The pages in Chromium, which is started once. */
class PagesIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private static ChromeDriver browser;

    /** Alpha's peer is a process, and the other two run in this one. */
    @Test
    void aViewerWatchesAJobMoveToAnotherLabWhenTheOperatorDrainsAHost() throws IOException {
        int port = Rig.freePorts();
        String alphas = "http://127.0.0.1:" + port;
        var alpha = new Lab(rig, "alpha", "alpha", List.of("--web", "127.0.0.1:" + port));
        alpha.peer.awaitErr("its pages are at " + alphas);
        var alphasFolder = new LabFolder(alpha.operator.home.resolve("peer"));
        LabFolder beta = joinedLab(alphasFolder, "beta");
        LabFolder gamma = joinedLab(alphasFolder, "gamma");
        startWorker(alphasFolder, "oak");

        // A number changes live, and a refresh leaves what is being typed.
        browser.get(alphas);
        awaitText("#slots", "0 of 1 at work");
        Running job = alpha.operator.run("sleep 0.3\n".repeat(2000), "--name", "private-sweep");
        awaitText("#slots", "1 of 1 at work");
        browser.findElement(By.linkText("Hosts")).sendKeys(Keys.ENTER);
        awaitText("#hosts", "Host 1");
        browser.findElement(By.name("q")).sendKeys("oak");
        awaitText("#hosts", "No host matches");
        assertThat(browser.switchTo().activeElement().getDomProperty("value")).isEqualTo("oak");
        assertThat(browser.manage().logs().get(LogType.BROWSER)).isEmpty();

        // A viewer has no button, and gets nowhere without one.
        browser.get(alphas + "/hosts/1");
        assertThat(browser.findElements(By.tagName("button"))).isEmpty();
        assertThat(
                        browser.executeScript(
                                "return fetch('/do/drain', {method: 'POST', body: new URLSearchParams({name: 'oak'})}).then(answer => answer.status)"))
                .isEqualTo(403L);

        startWorker(beta, "pine");
        browser.get(alpha.operator.favor("peer", "login").succeeds().out().strip());
        browser.get(alphas + "/hosts/1");
        awaitText("h1", "busy");
        browser.findElement(By.cssSelector("#drain-oak button")).click();
        awaitText("h1", "drained");
        assertThat(alpha.operator.favor("peer", "changes").succeeds().out()).contains("(pages)", "drained worker oak");

        // A third lab sees the loan, and nothing of the job.
        browser.get(gamma.settings().web().orElseThrow().url() + "/grid");
        awaitText("#labs", "1 to alpha");
        try (MemberDatabase memberDatabase =
                beta.memberDatabase(beta.authority().lab())) {
            browser.get(beta.settings().web().orElseThrow().url() + "/login?key="
                    + memberDatabase.with(tables -> tables.logins().issue("bea", Instant.now())));
        }
        browser.findElement(By.linkText("Jobs")).click();
        awaitText("#jobs", "from lab alpha");
        assertThat(browser.getPageSource()).contains("Sign out").doesNotContain("private-sweep");

        browser.get(linkOf(job));
        awaitText("h1", "private-sweep");
        awaitText("#attempts", "oak");
        awaitText("#attempts", "pine");
        browser.findElement(By.cssSelector("button.danger")).click();
        browser.switchTo().alert().accept();
        job.awaitErr("the lab's operator cancelled it");
        awaitText("h1", "cancelled");

        browser.manage().window().setSize(new Dimension(390, 800));
        browser.get(alphas + "/history");
        eventually()
                .until(() ->
                        browser.findElements(By.cssSelector(".chart canvas")).size() == 5);
        assertThat(browser.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo(true);

        alpha.peer.kill();
        awaitText("#lost", "The peer does not answer");
    }

    @Test
    void aUserAndAnOperatorWorkOverHttpsInALabWithManyWorkersAndAYearOfHistory() throws Exception {
        var lab = new InnerLab(rig);
        String site = SelfSignedPages.configure(lab.folder);
        recordHistory(lab.folder);
        lab.startPages();
        lab.startWorkers(68, List.of(WorkerAttribute.of("arch", "x86_64")));
        Machine ana = lab.user(false);
        Running login = ana.favor("login");

        // The hosts are paged, searched and sorted.
        browser.get(site + "/hosts");
        awaitText("#head", "68 of 68 hosts up");
        awaitText("#pager", "Page 1 of 2");
        Running job = ana.run("true\n".repeat(66) + "echo '<b>no genome</b>' >&2; exit 3\n".repeat(2), "--only-inputs");
        browser.findElement(By.linkText("Host")).click();
        browser.findElement(By.linkText("Host")).click();
        awaitText("#hosts tbody th", "Host 68");
        browser.findElement(By.name("q")).sendKeys("Host 64");
        eventually()
                .until(() ->
                        browser.findElements(By.cssSelector("#hosts tbody tr")).size() == 1);

        // The printed link shows why tasks failed, and the same address without its secret does not.
        String link = linkOf(job.exits(1));
        String plain = link.substring(0, link.indexOf('#'));
        browser.get(plain);
        awaitText("#failures", "That is for the job's user");
        browser.get(link);
        awaitText("#failures", "Tasks 67–68");
        awaitText("#failures", "<b>no genome</b>");
        awaitText("h1", "failed");
        browser.executeScript("sessionStorage.clear()");

        browser.get(login.succeeds().out().strip());
        awaitText("#jobs", "tasks");
        browser.findElement(By.linkText("tasks")).click();
        awaitText("#failures", "no genome");
        assertThat(browser.manage().getCookies()).anyMatch(cookie -> cookie.isSecure() && cookie.isHttpOnly());

        // A form that is being filled in keeps what it showed, so it cannot undo another operator's change.
        try (MemberDatabase members =
                lab.folder.memberDatabase(lab.folder.authority().lab())) {
            browser.get(site + "/login?key="
                    + members.with(tables -> tables.logins().issue("olga", Instant.now())));
            browser.get(site + "/users");
            browser.findElement(By.cssSelector("#share-ana [name=share]")).sendKeys("2");
            new OperatorActions(lab.folder, lab.folder.authority().lab().id(), members, "carl")
                    .allow("ana", Optional.empty(), Optional.of("5"));
        }
        awaitText("#user-ana", "at most 5");
        browser.findElement(By.cssSelector("#share-ana button")).click();
        awaitText("#notice", "carl gave user ana");
        assertThat(
                        browser.executeScript(
                                "return fetch('/changes', {headers: {'X-Forwarded-For': '192.0.2.7'}}).then(answer => answer.status)"))
                .as("HTTPS is enough for a request from another machine")
                .isEqualTo(200L);

        for (Map.Entry<String, Integer> days : Map.of("month", 30, "year", 365).entrySet()) {
            browser.get(site + "/history?period=" + days.getKey());
            eventually()
                    .until(() -> browser.findElements(By.cssSelector(".chart canvas"))
                                    .size()
                            == 5);
            JsonNode chart = new ObjectMapper()
                    .readTree(browser.findElement(By.id("chart-Utilization")).getDomAttribute("data-chart"));
            JsonNode times = chart.get("times");
            assertThat((times.get(times.size() - 1).asLong() - times.get(0).asLong()) / 86_400.0)
                    .isBetween(days.getValue() - 3.0, days.getValue() + 0.0);
            assertThat(chart.at("/lines/0/values/0").asDouble()).isEqualTo(40);
        }
        assertThat(browser.manage().logs().get(LogType.BROWSER)).isEmpty();
    }

    /** As if 40 slots had been at work until yesterday, for longer than each chart looks back. */
    private static void recordHistory(LabFolder lab) {
        try (Database history = Database.open(lab.historyFile(), Database.migrationsOf(MetricHistory.class))) {
            long today = Instant.now().truncatedTo(ChronoUnit.DAYS).getEpochSecond();
            Map.of("MONTH", 7200, "YEAR", 86_400).forEach((period, step) -> {
                for (long start = today - 400L * step; start < today; start += step) {
                    history.update(
                            "INSERT INTO point VALUES (?1, 'seen', ?2, ?3), (?1, ?4, ?2, 40 * ?3)",
                            period,
                            start,
                            step,
                            SeriesNames.OWN);
                }
            });
            history.commit();
        }
    }

    private static String linkOf(Running job) {
        return Pattern.compile("Watch it at (\\S+)")
                .matcher(job.err())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private void awaitText(String selector, String text) {
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(
                                browser.findElement(By.cssSelector(selector)).getText())
                        .contains(text));
    }

    private static Invitation invite(LabFolder lab, Role role, String name) throws IOException {
        LabChain chain = lab.authority().lab();
        try (MemberDatabase memberDatabase = lab.memberDatabase(chain)) {
            return new OperatorActions(lab, chain.id(), memberDatabase, "the test")
                    .invite(role, name, 1, Duration.ofHours(1));
        }
    }

    private LabFolder joinedLab(LabFolder inviter, String name) throws IOException {
        var folder = new LabFolder(rig.root().resolve(name));
        var address = new Address("127.0.0.1", Rig.freePorts());
        folder.create(
                name,
                address,
                address,
                WebSettings.usual(address),
                Optional.of(invite(inviter, Role.PEER, name)),
                "operator",
                rig.root().resolve(name + ".key"));
        LabPeer peer = LabPeer.start(folder);
        rig.closeLater(PageServer.start(folder, peer));
        rig.closeLater(peer);
        return folder;
    }

    private void startWorker(LabFolder lab, String name) throws IOException {
        rig.machine(name)
                .withoutSlowProbes()
                .favor("worker", "--join", invite(lab, Role.WORKER, name).token(), "--slots", "1", "--dedicated");
    }

    @BeforeAll
    static void startBrowser() {
        var options = new ChromeOptions()
                .setBinary("/usr/bin/chromium")
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        options.setAcceptInsecureCerts(true);
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(new File("/usr/bin/chromedriver"))
                        .build(),
                options);
    }

    @BeforeEach
    void leaveTheLastTestsPage() {
        browser.get("about:blank");
        browser.manage().window().setSize(new Dimension(1200, 800));
        browser.manage().logs().get(LogType.BROWSER);
    }

    @AfterAll
    static void stopBrowser() {
        browser.quit();
    }
}
