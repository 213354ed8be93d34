package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.cli.rig.InnerLab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Damaged state, a full disk, too few open files, and a clock that jumps. */
class BadMachineIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aJournalsTornEndIsDroppedAndDamageInItsMiddleIsReported() throws IOException {
        Machine user = rig.machine("user");
        Path gate = rig.root().resolve("gate");
        String lines = IntStream.rangeClosed(1, 10)
                .mapToObj(n -> "echo %d >> all; echo %1$d\n".formatted(n))
                .collect(Collectors.joining());
        String expected = IntStream.rangeClosed(1, 10).mapToObj(n -> n + "\n").collect(Collectors.joining());
        Running first = user.run(lines + "until [ -e " + gate + " ]; do sleep 0.05; done", "-j", "1");
        user.awaitJob(status -> status.succeeded() == 10);
        first.kill();
        Files.createFile(gate);

        for (int change : List.of(-7, 8192)) {
            Machine torn = withCopyOfState(user, "torn" + change);
            try (var log = new RandomAccessFile(torn.job().journal() + "-wal", "rw")) {
                log.setLength(log.length() + change);
            }

            Running resumed = torn.again().succeeds();

            assertThat(resumed.err()).contains("journal.db-wal has an unfinished end", "Resuming job");
            assertThat(resumed.out()).isEqualTo(expected);
            assertThat(user.read("all")).isEqualTo(expected);
            Files.delete(user.file("all"));
        }

        try (var log = new RandomAccessFile(user.job().journal() + "-wal", "rw")) {
            log.seek(40_000);
            log.write(new byte[8192]);
        }
        assertThat(user.again().exits(2).err()).contains(user.job().journal() + "-wal is damaged at byte ", "--fresh");
        assertThatThrownBy(user.job()::status).hasMessageContaining("is damaged");
        assertThat(user.again("--fresh").succeeds().out()).isEqualTo(expected);
    }

    @Test
    void aFullDiskIsNamedAndTheJobResumesOnceThereIsRoom() throws IOException {
        var lab = new InnerLab(rig);
        lab.startWorker(false);
        Machine user = lab.user(false);
        Path jobs = Files.createDirectory(user.home.resolve("jobs"));
        user.write("tasks.txt", "head -c 20000000 /dev/zero > big; echo $FAVOR_ATTEMPT");
        user.write("story", """
                mount -t tmpfs -o size=5m small "$FAVOR_HOME/jobs"
                "$1" run tasks.txt
                echo "exit status $?, and the folder has" *
                mount -o remount,size=50m "$FAVOR_HOME/jobs"
                "$1" run tasks.txt
                """);

        Running story = user.bash("exec unshare --map-root-user --mount bash story " + Rig.CHECKOUT.resolve("favor"))
                .succeeds();

        assertThat(story.err()).containsPattern(Pattern.quote(jobs.toString()) + "\\S* has no room");
        assertThat(story.out()).isEqualTo("exit status 1, and the folder has story tasks.txt\n1\n");
        assertThat(user.file("big")).hasSize(20_000_000);
    }

    @Test
    void aWorkerThatMayOpenFewFilesUsesFewerSlotsAndFailsNoTask() throws IOException {
        var lab = new InnerLab(rig);
        Running worker = rig.machine("w1")
                .withoutSlowProbes()
                .bash("ulimit -n 256; exec %s worker --join %s --slots 200 --dedicated"
                        .formatted(Rig.CHECKOUT.resolve("favor"), lab.inviteWorker("w1")));
        Machine user = lab.user(false);

        Running run = user.run("true\n".repeat(2000));

        assertThat(user.awaitJob(status -> status.state() != JobState.RUNNING).succeeded())
                .isEqualTo(2000);
        run.succeeds();
        worker.signal("TERM");
        assertThat(worker.succeeds().err()).contains("using 9 of 200 slots", "ulimit -Hn");
    }

    @Test
    void aWallClockThatJumpsLosesNothingAndTimesNothingOut() throws IOException {
        Machine user = rig.machine("user");
        Path clock = Files.writeString(rig.root().resolve("clock"), "+0");
        // Each task moves the clock of the broker, the peer and the worker, and gives them time to notice.
        String jump = "echo %s > " + clock + ".new; mv " + clock + ".new " + clock + "; sleep 1.5";
        user.write("tasks.txt", """
        %s;  [ $FAVOR_ATTEMPT = 2 ] && echo retried
        %s; echo back
        """.formatted(jump.formatted("+30d"), jump.formatted("-30d")));

        Running run = user.with("FAKETIME_TIMESTAMP_FILE", clock.toString())
                .with("FAKETIME_NO_CACHE", "1")
                .with("FAKETIME_FORCE_MONOTONIC_FIX", "0")
                .with("FAKETIME_DONT_FAKE_MONOTONIC", "1")
                .with("NO_FAKE_STAT", "1")
                .with("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1")
                .favor("run", "tasks.txt", "-j", "1", "--retries", "1", "--timeout", "1h", "--report", "report.json")
                .succeeds();

        assertThat(run.err()).containsPattern("2/2 \\(0:0\\d:\\d\\d\\)");
        assertThat(user.read("report.json"))
                .contains("\"attempts\" : 3", "\"attemptsLost\" : 0")
                .doesNotContain(": -");
        // The journal's times are the wall clock's, which shows that it did jump.
        assertThat(user.job().status().orElseThrow().ended())
                .isLessThan(System.currentTimeMillis() - Duration.ofDays(29).toMillis());
        assertThat(run.out()).isEqualTo("retried\nback\n");
    }

    private Machine withCopyOfState(Machine user, String name) throws IOException {
        Machine copy = rig.machine(name).in(user.folder);
        FileUtils.copyDirectory(
                user.job().root().toFile(),
                copy.job().root().toFile(),
                file -> !file.getName().equals("scratch"));
        return copy;
    }
}
