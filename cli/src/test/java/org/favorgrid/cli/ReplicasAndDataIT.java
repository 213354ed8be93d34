package org.favorgrid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Relay;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Races, reuse of inputs, cut transfers and checks, on real processes. */
class ReplicasAndDataIT {
    @RegisterExtension
    final Rig rig = new Rig().movingData();

    private Lab alpha;

    @BeforeEach
    void foundALab() throws IOException {
        alpha = rig.lab("alpha");
    }

    /** From now on, whoever joins alpha reaches it through the relay. */
    private Relay behindARelay() throws IOException {
        int outside = Rig.freePorts();
        alpha.behind(outside);
        return rig.closeLater(new Relay(outside, alpha.port));
    }

    @Test
    void aStuckTaskIsOutrunButOnlyInSandboxesUnlessTheUserSaysSo() throws IOException {
        alpha.worker("stuck", 1);
        alpha.worker(rig.machine("open"), "open", 1, "--no-sandbox");
        Machine user = alpha.operator;
        var sleepers = new Sleepers();
        String lines = ("[ $FAVOR_WORKER != stuck ] || " + sleepers.one() + "; echo $FAVOR_TASK\n").repeat(2);

        Running cautious = user.run(lines);
        user.awaitJob(status -> status.succeeded() == 1);
        Rig.eventually()
                .during(Duration.ofSeconds(2))
                .until(() -> user.awaitJob(status -> true).attempts() == 2);
        cautious.signal("TERM");
        cautious.exits(130);

        Running raced = user.again("--fresh", "--replicas", "2").succeeds();

        assertThat(raced.out()).isEqualTo("1\n2\n");
        assertThat(raced.err()).containsPattern("Slot time lost: [1-9].* to replicas");
        sleepers.await(0);
    }

    @Test
    void aSharedInputCrossesBetweenLabsOnceAndNotAtAllForTheNextJob() throws IOException {
        alpha.worker("w1", 2);
        alpha.worker("w2", 2);
        Machine user = alpha.inviteLab("beta").operator;
        user.bash("head -c 30000000 /dev/urandom > big").succeeds();
        String lines = "head -c 100 big > out.$FAVOR_TASK; sleep 0.1\n".repeat(20);

        assertThat(user.run(lines).succeeds().err()).contains("30.0 MB sent");
        assertThat(user.status().get("bytesSaved").asLong()).isGreaterThanOrEqualTo(19 * 30_000_000L);

        user.again().succeeds();
        assertThat(user.status().get("bytesSent").asLong()).isZero();
        assertThat(user.favor("logs", "tasks", "1").succeeds().err()).contains("the worker held 30.0 MB of its inputs");

        // The same size and time, but other bytes.
        user.bash("cp -p big was; printf changed | dd of=big conv=notrunc; touch -r was big; rm was")
                .succeeds();
        user.again().succeeds();
        assertThat(new String(Files.readAllBytes(user.file("out.20")), UTF_8)).startsWith("changed");
    }

    @Test
    void transfersThatAreCutHalfwayResumeInBothDirections() throws IOException {
        Relay relay = behindARelay();
        alpha.worker("w1", 1);
        Machine user = alpha.operator;
        user.bash("head -c 50000000 /dev/urandom > in").succeeds();

        relay.cutAfter(25_000_000);
        user.run("sha256sum in > sum").succeeds();
        user.bash("sha256sum -c sum").succeeds();
        assertThat(relay.cuts()).isEqualTo(1);
        assertThat(relay.forwarded()).isLessThan(65_000_000);

        relay.cutAfter(25_000_000);
        user.run("cp in out").succeeds();

        assertThat(relay.cuts()).isEqualTo(2);
        assertThat(user.file("out")).hasSameBinaryContentAs(user.file("in"));
        assertThat(user.status().get("attempts").asInt()).isEqualTo(1);
    }

    @Test
    void aSmallStoreEvictsHealsAndLeavesALargeTaskToOthers() throws IOException {
        Lab.Host small = alpha.worker(rig.machine("small"), "small", 1, "--storage", "20MB");
        Machine user = alpha.operator;
        user.bash(
                        "for n in $(seq 30); do head -c 5000000 /dev/urandom > in$n; done; head -c 50000000 /dev/urandom > large")
                .succeeds();
        String lines = IntStream.rangeClosed(1, 30)
                .mapToObj(n -> "sha256sum in" + n + " >> sums\n")
                .collect(Collectors.joining());

        Running run = user.run("sha256sum large >> sums\n" + lines);

        user.awaitJob(status -> status.succeeded() == 30);
        run.awaitErr("task 1 has 50.0 MB of inputs, more than the workers so far have room for");
        List<Path> cached = FileTrees.children(
                FileTrees.children(small.machine.home.resolve("worker/cache")).get(0));
        assertThat(cached).hasSizeBetween(1, 4);
        Lab.Host roomy = alpha.worker("roomy", 1);
        run.succeeds();
        assertThat(user.bash("sha256sum -c sums").succeeds().out().lines()).hasSize(31);

        roomy.process.kill();
        for (Path file : cached) {
            Files.write(file, new byte[5_000_000]);
        }
        user.run(lines).succeeds();
        user.bash("sha256sum -c sums").succeeds();
        assertThat(user.status().get("attemptsLost").asInt()).isZero();
    }

    @Test
    void verifyCatchesALabThatIsWrongAndBlamesNoOneForATaskThatIsNotRepeatable() throws IOException {
        alpha.worker("a1", 1);
        Lab beta = alpha.inviteLab("beta");
        beta.worker("b1", 2);
        Machine user = alpha.operator;
        String honest = "sleep 0.3; echo $FAVOR_TASK > out.$FAVOR_TASK\n".repeat(20);
        alpha.awaitOnline("beta");

        Running first = user.run(honest + "date +%N", "--verify").succeeds();
        assertThat(first.err()).contains("task 21: not repeatable").doesNotContain("wrong result");
        double earned = alpha.about("beta").get("received").asDouble();
        assertThat(earned).isPositive();

        user.run(honest, "--verify=10%").succeeds();
        assertThat(user.status().at("/resultsByLab/beta").asInt()).isGreaterThan(3);
        earned = alpha.about("beta").get("received").asDouble();

        Running caught = user.run("sleep 0.3; echo $FAVOR_LAB > out.$FAVOR_TASK\n".repeat(12), "--verify=10%")
                .succeeds();

        assertThat(caught.err()).contains("Lab beta returned a wrong result");
        JsonNode status = user.status();
        assertThat(List.of(
                        status.get("resultsByLab").toString(),
                        status.get("wrongLabs").toString()))
                .containsExactly("{\"alpha\":12}", "[\"beta\"]");
        assertThat(user.bash("cat out.{1..12} | sort -u").succeeds().out()).isEqualTo("alpha\n");
        assertThat(alpha.about("beta").get("received").asDouble()).isCloseTo(earned, Offset.offset(0.01));
    }
}
