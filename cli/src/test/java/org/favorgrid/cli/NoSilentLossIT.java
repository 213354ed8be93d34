package org.favorgrid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.favorgrid.store.Database;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Appends, piped lines and stored output, when something else writes, stops the process or spoils the disk. */
class NoSilentLossIT {
    private static final String FAVOR = Rig.CHECKOUT.resolve("favor").toString();

    @RegisterExtension
    final Rig rig = new Rig();

    private static List<String> numbered(String prefix, int count) {
        return IntStream.rangeClosed(1, count).mapToObj(n -> prefix + n).toList();
    }

    @Test
    void twoJobsAndAProgramThatAppendToOneFileAtOnceKeepEveryLine() throws IOException {
        Machine user = rig.machine("user");
        user.write("all.log", "first\n");
        List<String> expected = new ArrayList<>(List.of("first"));
        List<Running> jobs = new ArrayList<>();
        for (String name : List.of("a", "b")) {
            jobs.add(user.favor("run", "--name", name, "--each", "n=1..200", "--", "echo " + name + "{n} >> all.log"));
            expected.addAll(numbered(name, 200));
        }
        try (var logger = new FileOutputStream(user.file("all.log").toFile(), true)) {
            Rig.eventually().until(() -> {
                expected.add("logger" + expected.size());
                logger.write((expected.get(expected.size() - 1) + "\n").getBytes(UTF_8));
                return jobs.stream().noneMatch(job -> job.handle().isAlive());
            });
            logger.write("last\n".getBytes(UTF_8));
            expected.add("last");
        }

        jobs.forEach(Running::succeeds);
        assertThat(user.read("all.log").lines())
                .containsExactlyInAnyOrderElementsOf(expected)
                .containsSubsequence(numbered("a", 200));
    }

    @Test
    void aResumedJobPutsItsLinesInOrderAndAnOpenWriterLosesNone() throws IOException {
        Machine user = rig.machine("user");
        user.run("echo 1 >> log\ntest -e go && echo 2 >> log\necho 3 >> log").exits(1);
        try (var logger = new FileOutputStream(user.file("log").toFile(), true)) {
            logger.write("between\n".getBytes(UTF_8));
            user.write("go", "");
            user.again().succeeds();
            logger.write("after\n".getBytes(UTF_8));
        }

        assertThat(user.read("log").lines().filter(line -> line.matches("[0-9]")))
                .containsExactly("1", "2", "3");
        assertThat(user.read("log").lines()).contains("between", "after").hasSize(5);
    }

    /** The writer notes each line once the pipe has taken it, and never ends by itself. */
    @Test
    void aStreamThatIsStoppedKeepsAllThatWasWrittenToItsPipe() throws IOException {
        Machine user = rig.machine("user");
        Path gate = rig.root().resolve("gate");
        user.write(
                "p.toml",
                "[[stage]]\ncommand = 'while [ ! -e %s ]; do sleep 0.05; done; printf %%.9s\\\\n {item} >> done'"
                        .formatted(gate));
        Running stream = user.bash(
                "mkfifo ../pipe; (n=0; while printf '%d-%0999d\\n' $((++n)) 0; do printf '%.9s\\n' $n-000000000 >> ../written; done > ../pipe) & exec "
                        + FAVOR + " stream p.toml < ../pipe");
        Rig.eventually()
                .ignoreExceptions()
                .until(() -> Files.readAllLines(rig.root().resolve("written")).size() > 160);
        stream.signal("TERM");
        stream.exits(130);
        assertThat(stream.err()).contains("left for the next run");
        Files.createFile(gate);

        user.favor("stream", "p.toml").succeeds();
        assertThat(user.read("done").lines())
                .containsExactlyInAnyOrderElementsOf(
                        Files.readAllLines(rig.root().resolve("written")));
    }

    @Test
    void aStreamThatIsKilledTakesEachLineOfAPipeOnce() throws IOException {
        Machine user = rig.machine("user");
        user.write("p.toml", "[[stage]]\ncommand = 'printf %.4s\\\\n {item} >> done'");
        user.bash("""
        mkfifo ../pipe
        for n in {1000..1599}; do printf '%s%0300d\\n' $n 0; done > ../pipe &
        exec < ../pipe
        for lines in 30 200 400; do
          FAVOR stream p.toml <&0 &
          until [ "$(cat done 2>/dev/null | wc -l)" -ge $lines ]; do sleep 0.02; done
          kill -9 $! && wait $!
        done
        FAVOR stream p.toml
        """.replace("FAVOR", FAVOR)).succeeds();

        assertThat(user.read("done").lines())
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(1000, 1600).mapToObj(Integer::toString).toList());
    }

    @Test
    void aPipeThatIsHeldOpenGoesOnInItsEncodingAndOneThatIsOpenedAnewSkips() throws IOException {
        Machine user = rig.machine("user");
        user.write("p.toml", "[[stage]]\ncommand = 'echo {item} >> done'");
        user.bash("""
        stop_at() {
          FAVOR stream p.toml < ../pipe 7>&- &
          until [ "$(cat done 2>/dev/null | wc -l)" -ge $1 ]; do sleep 0.02; done
          kill $! && wait $!
        }
        mkfifo ../pipe
        exec 7<> ../pipe
        { printf '\\xff\\xfe'; printf '%s\\0\\n\\0' a a; } >&7
        stop_at 2
        printf '%s\\0\\n\\0' a b >&7
        stop_at 4
        exec 7>&-
        printf '%s\\n' a a a b c > ../pipe &
        FAVOR stream p.toml < ../pipe
        """.replace("FAVOR", FAVOR)).succeeds();

        assertThat(user.read("done").lines()).containsExactlyInAnyOrder("a", "a", "a", "b", "c");
    }

    @Test
    void aStreamsSmallOutputIsOnDiskBeforeItsItemCountsAsDone() throws IOException {
        Machine user = rig.machine("user");
        user.write("p.toml", "[[stage]]\ncommand = 'echo {item} > out-{item}; echo finished'");
        user.bash("echo a | strace -f -y -o ../trace -e trace=fsync,write -e status=successful --seccomp-bpf " + FAVOR
                        + " stream p.toml")
                .succeeds();

        // An item's output is printed in the transaction that counts it.
        List<String> calls = Files.readAllLines(rig.root().resolve("trace")).stream()
                .filter(call -> call.matches(".*fsync\\(\\d+<%s(/out-a)?>.*".formatted(user.folder))
                        || call.matches(".*write\\(1</.*\\.out>, \"finished.*"))
                .toList();
        assertThat(calls).hasSize(3).last().asString().contains("finished");
    }

    @Test
    void damagedStoredOutputIsNeverShownAsASuccessAndItsTaskRunsAgain() throws IOException {
        Machine user = rig.machine("user");
        String printed = user.run("seq 20000\necho small\necho a >> log\necho kept")
                .succeeds()
                .out();
        try (Stream<Path> stored = Files.walk(user.job().attempts())) {
            Path large = stored.filter(Files::isRegularFile).findFirst().orElseThrow();
            Files.writeString(large, Files.readString(large).replace("777", "778"));
        }
        try (var journal = Database.open(user.job().journal(), Database.migrationsOf(Journal.class))) {
            journal.update(
                    "UPDATE content SET bytes = CAST(upper(bytes) AS BLOB) WHERE CAST(bytes AS TEXT) NOT LIKE 'kept%'");
            journal.commit();
        }

        assertThat(user.favor("logs", "tasks", "2").exits(2).out()).isEmpty();
        assertThat(user.favor("logs", "tasks").exits(2).err()).contains("task 1 is damaged", "--resume");
        Running resumed = user.again("--resume").succeeds();
        assertThat(resumed.out()).isEqualTo(printed);
        assertThat(resumed.err()).contains("1 of 4 tasks already done");
        assertThat(user.read("log")).isEqualTo("a\n");
    }

    @Test
    void timeUnderCtrlZDoesNotCountTowardsATasksLimit() throws IOException {
        Machine user = rig.machine("user");
        Path gate = rig.root().resolve("gate");
        Running run =
                user.run("touch %s.started; until [ -e %1$s ]; do sleep 0.05; done".formatted(gate), "--timeout", "5s");
        Rig.eventually().until(() -> Files.exists(Path.of(gate + ".started")));
        run.signal("STOP");
        Rig.eventually().during(Duration.ofSeconds(6)).until(run.handle()::isAlive);
        run.signal("CONT");
        Files.createFile(gate);

        run.succeeds();
    }

    @Test
    void aDetachedJobsVariablesAreInNoCommandLine() throws IOException {
        Machine user = rig.machine("user");
        var sleepers = new Sleepers();
        String secret = UUID.randomUUID().toString();
        user.run("[ $TOKEN ] && " + sleepers.one(), "--env", "TOKEN=" + secret, "--detach")
                .succeeds();
        sleepers.await(1);
        List<String> commandLines = ProcessHandle.allProcesses()
                .flatMap(process -> process.info().commandLine().stream())
                .toList();
        user.favor("cancel", "tasks").succeeds();

        assertThat(commandLines).anyMatch(line -> line.contains("--planned")).noneMatch(line -> line.contains(secret));
    }
}
