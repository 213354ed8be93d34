package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.store.Database;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** kill -9 of each part in the middle of a job. */
class NothingLostIT {
    private static final int TASKS = 50;

    @RegisterExtension
    final Rig rig = new Rig();

    private Lab alpha;

    @BeforeEach
    void foundALab() throws IOException {
        alpha = rig.lab("alpha");
    }

    private static String tasks(int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(n -> "sleep 0.2; seq %d 9000 > out/%1$d; echo %1$d >> all; echo %1$d\n".formatted(n))
                .collect(Collectors.joining());
    }

    private static void assertOneResultEach(Machine user, Running last, int count) throws IOException {
        String expected =
                IntStream.rangeClosed(1, count).mapToObj(n -> n + "\n").collect(Collectors.joining());
        assertThat(last.succeeds().out()).isEqualTo(expected);
        assertThat(user.read("all")).isEqualTo(expected);
        assertThat(FileTrees.children(user.file("out")))
                .hasSize(count)
                .allSatisfy(file -> assertThat(file).content().endsWith("\n9000\n"));
    }

    @Test
    void theBrokerAndThenThePeerAreKilledAndNoTaskRunsTwice() throws IOException {
        alpha.worker("w1", 2);
        Machine user = alpha.operator;
        Running first = user.run(tasks(TASKS));
        user.awaitJob(status -> status.succeeded() >= 20);
        first.kill();
        String id = user.status().get("id").asText();

        Running second = user.again();
        user.awaitJob(status -> status.succeeded() >= 32);
        alpha.restart();

        assertOneResultEach(user, second, TASKS);
        assertThat(user.status().get("id").asText()).isEqualTo(id);
        assertThat(user.status().get("attempts").asInt()).isEqualTo(TASKS);
    }

    @Test
    void workersReconnectByThemselvesAfterThePeerWasDownForHalfAMinute() throws IOException {
        alpha.worker("w1", 2);
        Machine user = alpha.operator;
        Running run = user.run(tasks(20));
        user.awaitJob(status -> status.succeeded() >= 5);

        alpha.peer.signal("TERM");
        alpha.peer.succeeds();
        run.awaitErr("the peer of lab alpha cannot be reached");
        Rig.eventually().during(Duration.ofSeconds(30)).until(run.handle()::isAlive);
        alpha.start();

        assertOneResultEach(user, run, 20);
    }

    @Test
    void aKilledWorkerCostsNoRetryAndLeavesNoProcess() throws IOException {
        Lab.Host first = alpha.worker("w1", 1);
        var sleepers = new Sleepers();
        Running run = alpha.operator.run(
                "[ $FAVOR_WORKER = w2 ] || { " + sleepers.family() + "; }; echo done",
                "--retries",
                "0",
                "--replicas",
                "1");
        sleepers.await(2);
        alpha.worker("w2", 1);

        first.process.kill();

        assertThat(run.succeeds().out()).isEqualTo("done\n");
        assertThat(alpha.operator.favor("logs", "tasks", "1").succeeds().err())
                .contains("on alpha/w1: lost", "on alpha/w2: succeeded");
        sleepers.await(0);
    }

    @Test
    void aFrozenWorkersTaskRunsElsewhereAndItsOwnAttemptEndsWhenItWakes() throws IOException {
        Lab.Host first = alpha.worker("w1", 1);
        var sleepers = new Sleepers();
        Running run = alpha.operator.run(
                "[ $FAVOR_WORKER = w2 ] || " + sleepers.one() + "; echo $FAVOR_WORKER", "--replicas", "1");
        sleepers.await(1);
        alpha.worker("w2", 1);

        first.process.signal("STOP");

        assertThat(run.succeeds().out()).isEqualTo("w2\n");
        first.process.signal("CONT");
        sleepers.await(0);
    }

    @Test
    void aHalfWrittenOutputNeverAppears() throws IOException {
        Lab.Host host = alpha.worker("w1", 1);
        Machine user = alpha.operator;
        Running first = user.run("for n in $(seq 20); do echo $n >> out; echo $n; sleep 0.25; done");
        Rig.eventually().until(() -> user.job().live().toFile().exists());

        host.process.kill();
        user.awaitJob(status -> status.attemptsLost() == 1);
        first.kill();
        assertThat(user.file("out")).doesNotExist();
        host.start();

        user.again().succeeds();
        assertThat(user.read("out").lines()).hasSize(20);
    }

    @Test
    void aLongTaskOutlivesItsBrokerAndItsPeer() throws IOException {
        alpha.worker("w1", 2);
        Machine user = alpha.operator;
        Running first = user.run("sleep 8; echo $FAVOR_ATTEMPT");
        user.awaitJob(status -> status.running() == 1);

        first.kill();
        alpha.restart();

        assertThat(user.again().succeeds().out()).isEqualTo("1\n");
    }

    @Test
    void eitherPeerOfTwoIsKilledAndBothLedgersCountEachFavorOnce() throws IOException {
        alpha.worker("w1", 2);
        Lab beta = alpha.inviteLab("beta");
        Machine user = beta.operator;
        Running run = user.run(tasks(TASKS));

        user.awaitJob(status -> status.succeeded() >= 10);
        alpha.restart();
        user.awaitJob(status -> status.succeeded() >= 30);
        beta.restart();

        assertOneResultEach(user, run, TASKS);
        assertThat(user.status().get("resultsByLab")).hasToString("{\"alpha\":50}");
        Rig.eventually().until(() -> favors(beta, "RECEIVED") == TASKS);
        assertThat(favors(alpha, "GIVEN"))
                .isBetween((long) TASKS, user.status().get("attempts").asLong() + 2);
        assertThat(beta.about("alpha").get("balance").asDouble()).isGreaterThanOrEqualTo(TASKS * 0.2 * 0.9);
        assertThat(alpha.about("beta").get("given").asDouble()).isGreaterThanOrEqualTo(TASKS * 0.2);
        assertThat(alpha.about("beta").get("balance").asDouble()).isZero();
    }

    private static long favors(Lab lab, String direction) {
        try (var ledger = Database.open(
                lab.operator.home.resolve("peer/ledger.db"), Database.migrationsOf(LedgerDatabase.class))) {
            return ledger.number("SELECT count(*) FROM favor WHERE direction = ?", direction);
        }
    }

    @Test
    void aDrainSaysThatItWaitsForResultsToBeCollected() throws IOException {
        Lab.Host host = alpha.worker("w1", 1);
        Machine user = alpha.operator;
        Running first = user.run("echo $FAVOR_ATTEMPT; sleep 4");
        Rig.eventually().until(() -> user.job().live().toFile().exists());
        first.kill();
        user.favor("peer", "drain", "w1").succeeds();
        Running drain = host.machine.favor("worker", "drain", "--wait");

        drain.awaitErr("It holds 1 result that no broker has collected");
        assertThat(alpha.status().at("/workers/0/state").asText()).isEqualTo("draining");
        assertThat(user.again().succeeds().out()).isEqualTo("1\n");
        drain.succeeds();
    }
}
