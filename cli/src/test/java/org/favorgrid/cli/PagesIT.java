package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.cli.rig.Rig.eventually;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.favorgrid.web.PageServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;

/** Three labs' pages in Chromium. Alpha's peer is a process, and the other two run in this one. */
class PagesIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private ChromeDriver browser;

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
        startBrowser();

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

        browser.get(Pattern.compile("Watch it at (\\S+)")
                .matcher(job.err())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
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

    private void startBrowser() {
        var options = new ChromeOptions()
                .setBinary("/usr/bin/chromium")
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--window-size=1200,800",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(new File("/usr/bin/chromedriver"))
                        .build(),
                options);
        rig.<AutoCloseable>closeLater(browser::quit);
    }
}
