package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Relay;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three labs as separate processes. */
class GridIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private static void lending(Lab lab, String settings) throws IOException {
        Path file = lab.operator.home.resolve("peer/peer.toml");
        Files.writeString(file, Files.readString(file).replace("[lending]", "[lending]\n" + settings));
    }

    @Test
    void aLabThatLentIsServedFirstAFreeRiderGetsWhatIsIdleAndTheOwnerGetsItsSlotsBack() throws IOException {
        Lab alpha = rig.lab("alpha");
        Lab beta = alpha.inviteLab("beta");
        Lab rider = alpha.inviteLab("rider");
        Lab.Host betas = beta.worker("b1", 10);
        alpha.operator.run("sleep 1\n".repeat(20)).succeeds();
        assertThat(alpha.about("beta").get("balance").asDouble()).isGreaterThan(19);
        betas.process.kill();
        alpha.worker("a1", 10);
        var riders = new Sleepers();
        var creditors = new Sleepers();
        var owners = new Sleepers();

        rider.operator.run((riders.one() + "\n").repeat(30));
        riders.await(10);

        beta.operator.run((creditors.one() + "\n").repeat(30), "--retries", "0");
        creditors.await(10);
        assertThat(riders.alive()).isZero();
        assertThat(alpha.about("beta").get("slotsLent").asInt()).isEqualTo(10);
        assertThat(beta.about("alpha").get("slotsBorrowed").asInt()).isEqualTo(10);

        alpha.operator.run((owners.one() + "\n").repeat(6));
        owners.await(6);
        creditors.await(4);
        assertThat(beta.operator.status().at("/tasks/failed").asInt()).isZero();

        alpha.operator.favor("cancel", "tasks").succeeds();
        beta.operator.favor("cancel", "tasks").succeeds();
        riders.await(10);

        assertThat(alpha.operator.favor("peer", "ledger", "--csv").succeeds().out())
                .matches("lab,given,received,balance,standing\nbeta,[0-9.,]+\nrider,[0.,]+\n");
        JsonNode last = alpha.operator
                .json("peer", "audit", "--json", "--lab", "rider", "--last", "1")
                .get(0);
        assertThat(List.of(last.get("worker").asText(), last.get("command").asText()))
                .containsExactly("a1", riders.one());

        alpha.operator.favor("peer", "remove", "lab", "rider").succeeds();
        riders.await(0);
    }

    @Test
    void theGridOutlivesItsFounderAndJobsGoOnlyWhereTheyAreLetGo() throws IOException {
        Lab alpha = rig.lab("alpha");
        Lab beta = alpha.inviteLab("beta");
        Lab gamma = alpha.inviteLab("gamma");
        beta.awaitOnline("gamma");
        alpha.peer.kill();
        Lab twin = new Lab(rig, "twin", "beta", List.of("--join", gamma.invite("lab", "beta")));
        twin.worker("t1", 1);
        String twinsName = "beta-" + twin.status().get("id").asText().substring(0, 6);
        beta.awaitOnline(twinsName);
        for (Lab lab : List.of(beta, gamma, twin)) {
            lab.peer.kill();
        }
        twin.start();
        beta.start();
        beta.awaitOnline(twinsName);

        Running run = beta.operator.run("echo $FAVOR_WORKER");
        run.awaitErr("lab " + twinsName + " is not accepted");
        assertThat(beta.operator.favor("peer", "status").succeeds().out())
                .contains("awaits acceptance: favor peer accept " + twinsName);
        beta.operator.favor("peer", "accept", twinsName).succeeds();
        run.awaitErr("lab " + twinsName + " has not accepted this lab");
        String betasId = beta.status().get("id").asText();
        assertThat(twin.operator.favor("peer", "labs", "--waiting").succeeds().out())
                .containsPattern(betasId + " .* has accepted us, and awaits acceptance");
        twin.operator.favor("peer", "accept", betasId, "--lend-only").succeeds();
        assertThat(run.succeeds().out()).isEqualTo("t1\n");

        assertThat(beta.operator
                        .favor("peer", "remove", "lab", "alpha")
                        .succeeds()
                        .err())
                .contains("shut out until you accept them by name: gamma");
        beta.operator.again().succeeds();
        beta.operator.again("--home-only").awaitErr("the job is --home-only");
    }

    @Test
    void aPeerThatCanOnlyDialOutBorrowsAndLendsThroughOneBehindPortForwarding() throws IOException {
        int outside = Rig.freePorts();
        Lab alpha = new Lab(rig, "alpha", "alpha", List.of("--advertise", "127.0.0.1:" + outside));
        rig.closeLater(new Relay(outside, alpha.port));
        Lab beta = alpha.inviteLab("beta");
        beta.worker("b1", 1);
        lending(alpha, "keep_workers = [\"kept-*\"]");
        alpha.restart();
        // From now on beta says that it is where nothing listens.
        beta.advertise(Rig.freePorts());
        beta.restart();
        String lines = "cp in out; echo $FAVOR_WORKER";
        for (Machine user : List.of(alpha.operator, beta.operator)) {
            user.bash("head -c 300000 /dev/urandom > in").succeeds();
        }

        assertThat(alpha.operator.run(lines).succeeds().out()).isEqualTo("b1\n");

        beta.operator.favor("peer", "remove", "worker", "b1").succeeds();
        alpha.worker("kept-1", 1);
        Running borrowed = beta.operator.run(lines);
        borrowed.awaitErr("lab alpha has no worker to lend");
        alpha.worker("a1", 1);
        assertThat(borrowed.succeeds().out()).isEqualTo("a1\n");
        for (Machine user : List.of(alpha.operator, beta.operator)) {
            assertThat(user.file("out")).hasSameBinaryContentAs(user.file("in"));
        }
    }

    @Test
    void invitationsCanBeListedAndWithdrawnAndBadSettingsStopTheStart() throws IOException {
        Lab alpha = rig.lab("alpha");
        String invitation = alpha.invite("worker", "desk", "--uses", "5");
        assertThat(alpha.operator.favor("peer", "invitations").succeeds().out()).containsPattern("worker +desk +0/5");

        alpha.operator.favor("peer", "withdraw", "desk").succeeds();

        assertThat(rig.machine("desk")
                        .favor("worker", "--join", invitation)
                        .exits(2)
                        .err())
                .contains("was withdrawn");
        assertThat(alpha.operator.json("peer", "invitations", "--json")).isEmpty();
        alpha.peer.kill();
        lending(alpha, "most_slot = 1");
        assertThat(alpha.operator.favor("peer").exits(2).err())
                .containsPattern("peer.toml:[0-9]+: most_slot is not a setting");
    }

    @Test
    void theDemoShowsBalancesMoveAndCleansUpWhenStopped() throws IOException {
        Running demo = rig.machine("visitor").favor("demo");
        Rig.eventually()
                .until(
                        demo::out,
                        out -> Pattern.compile("(?m)^\\[own  ] \\[own  ].* [1-9][0-9]*\\.[0-9] core-s +0\\.0")
                                .matcher(out)
                                .find());
        Matcher home = Pattern.compile("FAVOR_HOME=(\\S+)").matcher(demo.err());
        assertThat(home.find()).isTrue();
        List<ProcessHandle> labs = demo.handle()
                .children()
                .filter(child -> child.info().command().orElse("").endsWith("/java"))
                .toList();
        assertThat(labs).hasSizeGreaterThanOrEqualTo(6);

        demo.signal("TERM");

        demo.succeeds();
        assertThat(labs).noneMatch(ProcessHandle::isAlive);
        assertThat(Path.of(home.group(1)).getParent()).doesNotExist();
    }

    @Test
    void theSimulatorGivesATableJsonAndAChart() throws IOException {
        Machine user = rig.machine("user");

        JsonNode rows = user.json(
                "simulate",
                "favors",
                "--labs",
                "8",
                "--length",
                "60",
                "--seeds",
                "2",
                "--json",
                "--chart",
                "favors.svg");

        assertThat(rows.findValuesAsText("policy")).containsExactly("ledger", "no-ledger");
        assertThat(rows.at("/1/freeRidersPercentOfContendedTime/plusMinus").asDouble())
                .isPositive();
        assertThat(user.read("favors.svg")).startsWith("<svg").contains("50% free riders");
        assertThat(user.favor("simulate", "favors", "--labs", "4", "--length", "40", "--jobs")
                        .succeeds()
                        .out())
                .contains("alone");
    }
}
