package org.favorgrid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.WineDesktop;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;
import oshi.util.FileUtil;

/** The zip for Windows, installed as a service under Wine. It is one story, since making the machine takes most of the time. */
@EnabledIfEnvironmentVariable(named = InstalledIT.RELEASE, matches = ".+", disabledReason = "-Dquick makes no zip")
@EnabledIfEnvironmentVariable(named = WineDesktop.PROGRAMS, matches = ".+", disabledReason = "no Java for Windows")
class WindowsIT {
    /** Tells this test's long sleeps from every other process. */
    private static final String SECONDS =
            Long.toString(1000 + ProcessHandle.current().pid() % 1_000_000);

    /** An orphan, and a grandchild. */
    private static final String FAMILY = "start /b nap pause %s & cmd /c nap pause %1$s".formatted(SECONDS);

    @RegisterExtension
    final Rig rig = new Rig();

    private WineDesktop desktop;
    private Lab lab;
    private Machine user;

    @Test
    void aWindowsServiceWorksBesideALinuxWorker() throws IOException {
        desktop = new WineDesktop(
                rig,
                Rig.CHECKOUT.resolve("cli/target/favorgrid-" + System.getenv(InstalledIT.RELEASE) + "-windows.zip"));
        lab = rig.lab("alpha");
        user = lab.operator;
        // The service wrapper is a small Windows program that can also sleep.
        Files.copy(desktop.installed.resolve("lib/prunsrv.exe"), user.file("nap.exe"));

        itEnrolsOnlyWithItsOwnersConsent();
        lab.worker(rig.machine("tux"), "tux", 1, "--no-sandbox");
        oneJobRunsAProgramOfEachSystem();
        aTimeOutKillsAWholeTree();
        inputFromTheOwnerSuspendsATask();
        theTaskOfAKilledWorkerDiesWithItAndRunsElsewhere();
    }

    private void itEnrolsOnlyWithItsOwnersConsent() throws IOException {
        String invitation = lab.invite("worker", "desk");
        assertThat(desktop.favor("worker", "install", "--join", invitation)
                        .exits(2)
                        .err())
                .contains("Windows has no sandbox", "--no-sandbox");

        Path settings = Files.writeString(rig.root().resolve("worker.toml"), """
                invitation = "%s"
                no_sandbox = true
                slots = 1
                builtin_probes = []
                [idle]
                detectors = ["input"]
                start_after = "4s"
                resume_after = "4s"
                [[probe]]
                name = "programs"
                command = 'if exist "C:\\Program Files\\FavorGrid\\favor.cmd" echo solver = 4'
                """.formatted(invitation));
        desktop.favor("worker", "install", "--config", WineDesktop.name(settings))
                .succeeds();
    }

    /** Each task waits until the other system has one too. */
    private void oneJobRunsAProgramOfEachSystem() throws IOException {
        for (String file : List.of("zstd.exe", "zstd.dll", "zlib.dll")) {
            Files.copy(WineDesktop.program("bin/" + file), user.file(file));
        }
        String text = "grüße\n".repeat(10_000);
        user.write("text", text);
        Path linux = rig.root().resolve("linux-began");
        Path windows = rig.root().resolve("windows-began");

        bothSystems(
                        "pack",
                        "echo > %s\r\n%s\r\nzstd -q text -o out".formatted(WineDesktop.name(windows), waitFor(linux)),
                        "touch %s; until [ -e %s ]; do sleep 0.1; done; wc -l < text > out".formatted(linux, windows),
                        List.of("zstd.exe", "zstd.dll", "zlib.dll", "text"))
                .succeeds();

        List<byte[]> outputs =
                List.of(Files.readAllBytes(user.file("pack-1")), Files.readAllBytes(user.file("pack-2")));
        assertThat(outputs)
                .map(bytes -> new String(Zstd.getFrameContentSize(bytes) > 0 ? Zstd.decompress(bytes) : bytes, UTF_8))
                .containsExactlyInAnyOrder(text, "10000\n");
    }

    /** On a busy machine the tree may not have grown in time, and then gets longer. */
    private void aTimeOutKillsAWholeTree() throws IOException {
        boolean grew = false;
        for (int seconds = 2; !grew; seconds *= 3) {
            Running run = user.run(
                    FAMILY,
                    "--shell=cmd",
                    "-i",
                    "nap.exe",
                    "--require=solver >= 4",
                    "--timeout=" + seconds + "s",
                    "--retries=0");
            Rig.eventually().until(() -> naps() == 2 || !run.handle().isAlive());
            grew = run.handle().isAlive();

            assertThat(run.exits(1).err()).contains("timed out");
            awaitNaps(0);
        }
    }

    private void inputFromTheOwnerSuspendsATask() throws IOException {
        Path began = rig.root().resolve("began");
        Path go = rig.root().resolve("go");
        Path went = rig.root().resolve("went");
        user.write(
                "wait.cmd",
                "echo > %s\r\n%s\r\necho > %s\r\n"
                        .formatted(WineDesktop.name(began), waitFor(go), WineDesktop.name(went)));
        Running run = user.run("cmd /c wait.cmd", "--shell", "cmd", "-i", "wait.cmd", "-i", "nap.exe", "--fresh");
        Rig.eventually().until(() -> Files.exists(began));

        Running owner = desktop.ownerReturns();
        user.awaitJob(job -> job.reason().contains("suspended"));
        Files.createFile(go);
        Rig.eventually().during(Duration.ofSeconds(2)).until(() -> Files.notExists(went));

        owner.kill();
        run.succeeds();
        assertThat(user.awaitJob(job -> true).attempts()).isEqualTo(1);
    }

    private void theTaskOfAKilledWorkerDiesWithItAndRunsElsewhere() throws IOException {
        Path killed = rig.root().resolve("killed");
        Running run = bothSystems(
                "lost", FAMILY, "until [ -e %s ]; do sleep 0.1; done; uname > out".formatted(killed), List.of());
        awaitNaps(2);

        desktop.run("taskkill", "/f", "/im", "prunsrv.exe").succeeds();

        awaitNaps(0);
        Files.createFile(killed);
        run.succeeds();
        assertThat(user.read("lost-1") + user.read("lost-2")).isEqualTo("Linux\nLinux\n");
    }

    /** Starts a JDF of two tasks, with a script for each system. */
    private Running bothSystems(String name, String forCmd, String forBash, List<String> inputs) throws IOException {
        user.write(name + ".cmd", forCmd + "\r\n");
        user.write(name + ".sh", "#!/bin/sh\n" + forBash + "\n").toFile().setExecutable(true);
        user.write(name + ".jdf", """
                job :
                init : if os == windows then put %s.cmd main
                       else put %1$s.sh main
                       endif
                       put nap.exe nap.exe
                       %s
                remote : ./main
                final : get out %1$s-$TASK
                task :
                task :
                """.formatted(
                name,
                String.join(
                        "\n",
                        inputs.stream().map(file -> "put " + file + " " + file).toList())));
        return user.favor("run", name + ".jdf");
    }

    /** Returns lines of a batch file. */
    private static String waitFor(Path file) {
        return ":again\r\nif not exist " + WineDesktop.name(file) + " (nap pause 1 & goto again)";
    }

    private static void awaitNaps(long count) {
        Rig.eventually().until(WindowsIT::naps, alive -> alive == count);
    }

    /** Wine shows each Windows process as one of Linux, with its own command line. */
    private static long naps() {
        return ProcessHandle.allProcesses()
                .map(process -> FileUtil.getStringFromFile("/proc/" + process.pid() + "/cmdline"))
                .filter(line -> line.matches("(?s)[^\0]*nap(\\.exe)?\0pause\0" + SECONDS + "\0*"))
                .count();
    }
}
