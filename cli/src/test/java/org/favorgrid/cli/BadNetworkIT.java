package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.cli.rig.InnerLab;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Relay;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections that fail and tell nobody. */
class BadNetworkIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aFirewallThatForgetsQuietConnectionsLosesNoResult() throws IOException {
        var lab = new InnerLab(rig);
        lab.relay.forgetAfter(Duration.ofSeconds(5));
        lab.startWorker(true);
        Machine user = lab.user(true);
        // Too large for a message, so that it takes a connection of its own before the quiet and after.
        user.write("in", "x".repeat(100_000));

        assertThat(user.run("sleep 20; cp in out; echo ok").succeeds().out()).isEqualTo("ok\n");

        assertThat(user.file("out")).hasSameBinaryContentAs(user.file("in"));
    }

    @Test
    void outputsThatMeetAnOutageArriveAfterItWithoutARerun() throws IOException {
        var lab = new InnerLab(rig);
        lab.startWorker(false);
        Machine user = lab.user(true);
        // A little over 10 s, so that the link is surely given up, and the fetch runs out of patience.
        lab.relay.goDownAfter(300_000, Duration.ofSeconds(12));

        user.run("mkdir out; for n in $(seq 20); do seq $n 20000 > out/$n; done", "--retries", "0")
                .succeeds();

        assertThat(lab.relay.cuts()).isEqualTo(1);
        assertThat(FileTrees.children(user.file("out")))
                .hasSize(20)
                .allSatisfy(file -> assertThat(file).content().endsWith("\n20000\n"));
        JobStatus status = user.job().status().orElseThrow();
        assertThat(status.attempts()).isEqualTo(1);
        assertThat(status.attemptsLost()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJobThatWasCancelledWithoutANetworkEndsWhenThatReturns(boolean brokerWasKilled) throws IOException {
        Lab lab = rig.lab("alpha");
        lab.worker("w1", 2);
        int outside = Rig.freePorts();
        var network = rig.closeLater(new Relay(outside, lab.port));
        lab.behind(outside);
        Machine user = lab.user("ana");
        var sleepers = new Sleepers();
        user.write(
                "job.toml",
                "[[task]]\ncommand = '%s'\n[[task]]\ncommand = '%1$s'\ntimeout = '1h'\n".formatted(sleepers.one()));
        Running run = user.favor("run", "job.toml", "--replicas", "1");
        sleepers.await(2);
        network.close();
        if (brokerWasKilled) {
            run.kill();
        }

        assertThat(user.favor("cancel", "job").succeeds().err()).contains("was cancelled", "The peer has not heard");
        assertThat(sleepers.alive()).isEqualTo(2);
        rig.closeLater(new Relay(outside, lab.port));
        sleepers.await(0);
    }
}
