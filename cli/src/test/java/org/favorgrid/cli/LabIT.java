package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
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

/** One lab: a peer, workers and users as separate processes. */
class LabIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private Lab alpha;

    @BeforeEach
    void foundALab() throws IOException {
        alpha = rig.lab("alpha");
    }

    @Test
    void aJobSaysWhyItWaitsAndStartsWhenAWorkerJoins() throws IOException {
        Machine ana = alpha.user("ana");
        Running run = ana.run("echo $FAVOR_LAB $FAVOR_WORKER");
        run.awaitErr("Waiting: no worker is available in lab alpha");
        assertThat(ana.status().get("waitingReason").asText()).contains("no worker");

        alpha.worker("w1", 3);

        assertThat(run.succeeds().out()).isEqualTo("alpha w1\n");
        assertThat(ana.status().get("resultsByLab")).hasToString("{\"alpha\":1}");
        assertThat(alpha.status().at("/workers/0/slots").asInt()).isEqualTo(3);
        assertThat(alpha.status().at("/workers/0/attributes/os").asText()).isEqualTo("linux");
        assertThat(ana.run("echo $FAVOR_LAB", "--local").succeeds().out()).isEqualTo("local\n");
    }

    @Test
    void aWorkerWhoseFolderIsAFileExitsNamingIt() throws IOException {
        Machine host = rig.machine("w1");
        Path file = host.write("work", "");
        String invitation = alpha.invite("worker", "w1");

        assertThat(host.favor("worker", "--join", invitation, "--work-dir", file.toString())
                        .exits(2)
                        .err())
                .contains(file.toString());

        alpha.operator.run("true").awaitErr("no worker is available");
        host.withoutSlowProbes()
                .favorWithInput(invitation + "\n", "worker", "--join", "-")
                .awaitErr("connected to the peer");
    }

    @Test
    void aTaskSeesNoNetworkNoHomeAndNothingOfTheLastTask() throws IOException {
        Lab.Host host = alpha.worker(rig.machine("w1").with("WORKER_SECRET", "s3cret"), "w1", 1);
        Machine user = alpha.operator.with("USER_SECRET", "s3cret").with("SENT", "yes");

        Running run = user.run("""
                        echo a > $HOME/.left; echo b > $TMPDIR/left; env | grep -c s3cret || true
                        cat $HOME/.left 2> /dev/null; cat $TMPDIR/left 2> /dev/null || echo clean
                        (echo > /dev/tcp/127.0.0.1/%d) 2> /dev/null || echo no network
                        cat %s/worker.toml /etc/shadow 2> /dev/null || echo no secrets
                        touch /usr/x 2> /dev/null  || touch /x 2> /dev/null || echo read-only
                        grep CapEff /proc/self/status; echo $SENT
                        """.formatted(alpha.port, host.machine.home), "--env", "SENT", "--only-inputs")
                .succeeds();

        assertThat(run.out())
                .isEqualTo("0\nclean\nno network\nno secrets\nread-only\nCapEff:\t0000000000000000\nyes\n");
        assertThat(user.run("echo $USER_SECRET").exits(2).err()).contains("tasks.txt:1", "--env USER_SECRET");
        assertThat(user.run("echo > /dev/tcp/127.0.0.1/" + alpha.port).exits(1).err())
                .contains("seems to need the network");
    }

    @Test
    void nothingThatAWorkerReturnsLandsOutsideTheJobFolder() throws IOException {
        alpha.worker("w1", 1);
        Machine user = alpha.operator;
        Path outside = Files.createDirectory(rig.root().resolve("outside"));
        Files.createSymbolicLink(user.file("exit"), outside);
        user.write("through.sh", "mkdir exit; echo x > exit/planted");

        assertThat(user.run("bash through.sh", "--only-inputs").exits(1).err())
                .contains("exit/planted is not inside the job folder");
        assertThat(user.run("bash through.sh").exits(1).err()).contains("it read the link exit");
        assertThat(outside).isEmptyDirectory();
    }

    @Test
    void aLinkOutOfTheFolderIsNamedAndTravelsWithI() throws IOException {
        alpha.worker("w1", 1);
        Machine user = alpha.operator;
        Files.createSymbolicLink(
                user.file("ref"), user.write("../big/ref.fa", "ACGT").getParent());

        assertThat(user.run("cat ref/ref.fa").exits(1).err()).contains("it read the link ref", "-i ref");
        assertThat(user.again("-i", "ref").succeeds().out()).isEqualTo("ACGT");
    }

    @Test
    void aFailedTaskIsTriedOnceOnEachOtherWorker() throws IOException {
        alpha.worker("w1", 1);
        alpha.worker("w2", 1);

        Running run = alpha.operator
                .run("[ $FAVOR_WORKER = w2 ]\n".repeat(6) + "exit 7", "--replicas", "1")
                .exits(1);

        assertThat(run.err()).contains("6 of 7 tasks succeeded");
        assertThat(alpha.operator
                        .favor("logs", "tasks", "7")
                        .succeeds()
                        .err()
                        .lines()
                        .filter(line -> line.contains("exit 7") && line.contains(" on ")))
                .hasSize(2);
    }

    @Test
    void cancelATimeOutAndAStoppedWorkerLeaveNoProcess() throws IOException {
        Lab.Host host = alpha.worker("w1", 1);
        Machine user = alpha.operator;
        var sleepers = new Sleepers();

        Running cancelled = user.run(sleepers.family());
        sleepers.await(2);
        user.favor("cancel", "tasks").succeeds();
        cancelled.exits(130);
        sleepers.await(0);

        assertThat(user.again("--timeout", "1s").exits(1).err()).contains("timed out");
        assertThat(sleepers.alive()).isZero();

        Running killed = user.again();
        sleepers.await(2);
        killed.kill();
        user.favor("cancel", "tasks").succeeds();
        sleepers.await(0);
        Rig.eventually()
                .until(() -> alpha.status().at("/workers/0/state").asText().equals("idle"));

        user.again();
        sleepers.await(2);
        host.process.signal("TERM");
        host.process.succeeds();
        assertThat(sleepers.alive()).isZero();
    }

    @Test
    void aGigabyteOfOutputPassesThroughSmallHeaps() throws IOException {
        alpha.operator.with("FAVOR_JAVA_OPTS", "-Xmx128m");
        alpha.restart();
        alpha.worker(rig.machine("w1").with("FAVOR_JAVA_OPTS", "-Xmx128m"), "w1", 1);

        Running run = alpha.operator
                .run("head -c 1000000000 /dev/zero; yes error | head -c 10000000 >&2; echo small > out")
                .succeeds();

        assertThat(run.outFile()).hasSize(1_000_000_000);
        assertThat(run.err()).contains("bytes of standard error left out here");
        assertThat(alpha.operator.read("out")).isEqualTo("small\n");
    }

    @Test
    void aWorkerAndABrokerNeedOnlyDialOut() throws IOException {
        int outside = Rig.freePorts();
        Relay relay = rig.closeLater(new Relay(outside, alpha.port));
        alpha.behind(outside);
        Lab.Host host = alpha.worker("w1", 1);
        Machine ana = alpha.user("ana");
        ana.bash("head -c 3000000 /dev/urandom > in").succeeds();

        ana.run("cp in out").succeeds();

        assertThat(ana.file("out")).hasSameBinaryContentAs(ana.file("in"));
        assertThat(relay.forwarded()).isGreaterThan(4 * 3_000_000);
        assertThat(ana.status().get("bytesSent").asLong()).isEqualTo(3_000_000);
        assertThat(listeningPorts(host.process.handle())).isEmpty();
        assertThat(listeningPorts(alpha.peer.handle())).contains(alpha.port);
    }

    @Test
    void theEmbeddedRunOpensNoPort() throws IOException {
        var sleepers = new Sleepers();
        Running run = alpha.operator.run(sleepers.one(), "--local");
        sleepers.await(1);

        assertThat(listeningPorts(run.handle())).isEmpty();
    }

    @Test
    void anInvitationWorksOnceAndOnlyForItsRole() throws IOException {
        String invitation = alpha.invite("user", "ana");
        Machine ana = rig.machine("ana");
        Machine eve = rig.machine("eve");
        assertThat(eve.favor("worker", "--join", invitation).exits(2).err()).contains("is for a user");

        ana.favor("join", invitation).succeeds();

        ana.favor("join", invitation).succeeds();
        assertThat(eve.favor("join", invitation).exits(2).err()).contains("has been used");
        assertThat(eve.favor("join", invitation.substring(0, 60)).exits(2).err())
                .contains("invitation");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(ana.home)))
                .isEqualTo("rwx------");
    }

    @Test
    void aMemberOfAnotherGridCannotConnect() throws IOException {
        alpha.worker("w1", 1);
        Machine stranger = rig.machine("stranger");
        stranger.favor("peer", "init", "alpha", "--listen", "127.0.0.1:" + alpha.port)
                .succeeds();

        stranger.run("echo in > got-in").awaitErr("cannot be reached");

        assertThat(stranger.status().get("attempts").asInt()).isZero();
    }

    private static List<Integer> listeningPorts(ProcessHandle process) throws IOException {
        Set<String> sockets = new HashSet<>();
        for (Path descriptor : FileTrees.children(Path.of("/proc/" + process.pid() + "/fd"))) {
            try {
                sockets.add(Files.readSymbolicLink(descriptor).toString());
            } catch (NoSuchFileException closedMeanwhile) {
                // Then it is no listener.
            }
        }
        List<Integer> ports = new ArrayList<>();
        for (Path table : Stream.of("/proc/net/tcp", "/proc/net/tcp6")
                .map(Path::of)
                .filter(Files::exists)
                .toList()) {
            Files.readAllLines(table).stream()
                    .map(line -> line.strip().split(" +", -1))
                    .filter(row -> row[3].equals("0A") && sockets.contains("socket:[" + row[9] + "]"))
                    .forEach(row -> ports.add(Integer.parseInt(row[1].substring(row[1].indexOf(':') + 1), 16)));
        }
        return ports;
    }

    @Test
    void aTaskCanNeitherFakeItsEndNorHoldOnToItsSlot() throws IOException {
        alpha.worker("w1", 1);

        Running run = alpha.operator.run("""
(eval '__favor_report "$__favor_nonce 0 none "' 9>&2); sleep 1; echo still running
echo > /proc/1/fd/0 || cat /proc/1/environ || echo the launcher is out of reach
n=$(printf 'x%.0s' {1..200}); for i in {1..25}; do mkdir $n; cd $n; done
echo last
""").exits(1);

        assertThat(run.out()).isEqualTo("the launcher is out of reach\nlast\n");
        assertThat(run.err()).contains("task 1: it interfered with the launcher", "task 3: ", "2 failed");
        Running huge = alpha.operator.run("truncate -s 900G sparse");
        alpha.operator.awaitJob(status -> status.total() == 1 && status.running() == 1);
        huge.signal("TERM");
        huge.exits(130);
        alpha.operator.run("true").succeeds();
    }

    @Test
    void aRestoredPeerAdmitsNobodyUntilTheOperatorHasConfirmedItsMembers() throws IOException {
        Lab lab = rig.lab("old");
        Machine eve = lab.user("eve");
        String backup = rig.root().resolve("lab.zip").toString();
        lab.operator.favor("peer", "backup", backup).succeeds();
        lab.peer.kill();
        Machine desk = rig.machine("desk");
        desk.favor("peer", "restore", backup).succeeds();

        assertThat(desk.favor("peer").exits(2).err()).contains("favor peer confirm");
        assertThat(desk.favorWithInput("no\n", "peer", "confirm").exits(1).out())
                .contains("user eve");
        desk.favor("peer", "remove", "user", "eve").succeeds();
        assertThat(desk.favorWithInput("yes\n", "peer", "confirm").succeeds().out())
                .isEqualTo("user operator\n");
        desk.favor("peer").awaitErr("is listening");
        assertThat(eve.run("true").exits(1).err()).contains("was removed");
    }
}
