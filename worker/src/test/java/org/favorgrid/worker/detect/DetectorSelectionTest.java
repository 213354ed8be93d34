package org.favorgrid.worker.detect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.worker.owner.AllowedHours;
import org.favorgrid.worker.owner.DetectorReading;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each detector on a made-up /proc, /sys, /run or /dev, with a real pty and a real X server in it. */
class DetectorSelectionTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path root;

    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void stop() {
        started.forEach(DetectorSelectionTest::end);
    }

    @Test
    void typingInARealTerminalIsInput() throws IOException {
        Process script = start("script", "-qc", "tty; cat", "/dev/null");
        Path pty = Path.of(script.inputReader(UTF_8).readLine().strip());
        Files.getFileAttributeView(pty, BasicFileAttributeView.class)
                .setTimes(null, FileTime.from(Instant.now().minusSeconds(3600)), null);
        Files.createSymbolicLink(Files.createDirectory(root.resolve("pts")).resolve("0"), pty);
        var terminals = new TerminalDetector(root);
        assertThat(((DetectorReading.Input) terminals.read(0)).last()).isBetween(-3_700_000L, -3_600_000L);

        script.getOutputStream().write("a key\n".getBytes(UTF_8));
        script.getOutputStream().flush();

        await().atMost(PATIENCE).until(() -> terminals.read(5).equals(new DetectorReading.Input(5)));
        assertThat(terminals.read(9)).isEqualTo(new DetectorReading.Input(5));
    }

    @Test
    void aRealDisplayTellsOfKeysAndMouseToThoseItLetsIn() throws IOException {
        Path cookies = root.resolve("cookies");
        try (var out = new DataOutputStream(Files.newOutputStream(cookies))) {
            out.writeShort(65_535);
            for (String field : List.of("", "", "MIT-MAGIC-COOKIE-1", "0123456789abcdef")) {
                out.writeUTF(field);
            }
        }
        Process server = start(
                "Xvfb",
                "-displayfd",
                "1",
                "-noreset",
                "-nolisten",
                "tcp",
                "-screen",
                "0",
                "64x64x8",
                "-auth",
                cookies.toString());
        String number = server.inputReader(UTF_8).readLine();
        Path sockets = Files.createDirectory(root.resolve("sockets"));
        Map<String, String> session = Map.of("XAUTHORITY", cookies.toString(), "DISPLAY", ":" + number);
        var displays = new X11Detector(sockets, List.of(), session);
        assertThat(displays.read(0)).isInstanceOf(DetectorReading.Absent.class);
        Files.createSymbolicLink(sockets.resolve("X" + number), Path.of("/tmp/.X11-unix/X" + number));

        // A cookie that names no display is not shown to one that is not the worker's own.
        assertThatThrownBy(() -> new X11Detector(sockets, List.of(), Map.of("XAUTHORITY", cookies.toString())).read(0))
                .hasMessageContaining("does not let this user in");
        for (String input : List.of("key a", "mousemove_relative 3 3")) {
            await().atMost(PATIENCE).until(() -> ((DetectorReading.Input) displays.read(0)).last() < -300);
            long before = EventLoop.now();
            var xdotool = new ProcessBuilder(("xdotool " + input).split(" ", -1));
            xdotool.environment().putAll(session);
            ExternalProgram.output(xdotool, PATIENCE.toMillis());
            long idle = -((DetectorReading.Input) displays.read(0)).last();
            assertThat(idle).isBetween(0L, EventLoop.now() - before + 20);
        }

        end(server);
        assertThat(displays.read(0)).isInstanceOf(DetectorReading.Absent.class);
    }

    @Test
    void logindTellsAnIdleDesktopFromOneInUseAndFromALoginScreen() throws IOException {
        var logind = new LogindDetector(
                root, List.of("bash", "-c", "cat \"$0\"", root.resolve("answer").toString()));
        Files.createDirectories(root.resolve("run/systemd/sessions"));
        assertThat(logind.read(0)).isInstanceOf(DetectorReading.Absent.class);

        String greeter = "Type=x11\nClass=greeter\nState=active\nIdleHint=no\nIdleSinceHint=0\n";
        write("run/systemd/sessions/c1", "");
        write("run/systemd/sessions/c1.ref", "");
        write("answer", greeter);
        assertThat(logind.read(0))
                .isEqualTo(new DetectorReading.Desktops(DetectorReading.NEVER, DetectorReading.NEVER));

        long hourAgo = (System.currentTimeMillis() - 3_600_000) * 1000;
        write("run/systemd/sessions/2", "");
        write(
                "answer",
                "Type=wayland\nClass=user\nState=active\nIdleHint=yes\nIdleSinceHint=" + hourAgo + "\n\n" + greeter);
        assertThat(((DetectorReading.Desktops) logind.read(0)).lastOnOthers()).isBetween(-3_700_000L, -3_600_000L);

        write("answer", "Type=wayland\nClass=user\nState=active\nIdleHint=no\nIdleSinceHint=0\n\n" + greeter);
        assertThat(logind.read(400)).isEqualTo(new DetectorReading.Desktops(DetectorReading.NEVER, 400));

        Files.delete(root.resolve("answer"));
        assertThatThrownBy(() -> logind.read(60_000)).hasMessageContaining("loginctl exited with 1");
    }

    @ParameterizedTest
    @CsvSource({"wayland, no, 0", "tty, yes, 1000000"})
    void kdesOwnerIsAwayOnlyWhileTheScreenIsLocked(String type, String hint, long since) throws IOException {
        var logind = new LogindDetector(
                root, List.of("bash", "-c", "cat \"$0\"", root.resolve("answer").toString()));
        write("run/systemd/sessions/2", "UID=1000\nCONTROLLER=:1.42\n");
        String session = "Id=2\nType=%s\nClass=user\nState=active\nIdleHint=%s\nIdleSinceHint=%d\nLockedHint="
                .formatted(type, hint, since);
        write("answer", session + "no\n");
        assertThat(logind.read(0)).isEqualTo(new DetectorReading.Desktops(DetectorReading.NEVER, 0));

        write("answer", session + "yes\n");
        logind.read(5000);
        assertThat(logind.read(905_000)).isEqualTo(new DetectorReading.Desktops(DetectorReading.NEVER, 5000));

        write("answer", session + "no\n");
        assertThat(logind.read(905_400)).isEqualTo(new DetectorReading.Desktops(DetectorReading.NEVER, 905_400));
    }

    @Test
    void theWorkersOwnLoadDoesNotCount() throws IOException {
        var tasks = new AtomicLong();
        var processors = new CpuLoadDetector(root, tasks::get);
        write("proc/stat", "cpu  0 0 0 0 0 0 0 0 0 0\n");
        write("proc/self/stat", "7 (a) b) S 1 1 1 0 0 0 0 0 0 0 0 0 0 0\n");
        assertThat(processors.read(0)).isEqualTo(new DetectorReading.Pending());

        write("proc/stat", "cpu  300 2000 100 9000 500 0 0 0 0 0\n");
        write("proc/self/stat", "7 (a) b) S 1 1 1 0 0 0 0 0 0 0 100 50 0 0\n");
        tasks.set(20_000);
        assertThat(processors.read(10_000)).isEqualTo(new DetectorReading.OtherLoad(0.25));
    }

    @Test
    void aMousesBatteryIsNotTheMachines() throws IOException {
        var battery = new BatteryDetector(root);
        write("sys/class/power_supply/mouse/type", "Battery\n");
        write("sys/class/power_supply/mouse/scope", "Device\n");
        write("sys/class/power_supply/mouse/status", "Discharging\n");
        assertThat(battery.read(0)).isInstanceOf(DetectorReading.Absent.class);

        write("sys/class/power_supply/BAT0/type", "Battery\n");
        write("sys/class/power_supply/BAT0/status", "Not charging\n");
        assertThat(((DetectorReading.Permit) battery.read(0)).granted()).isTrue();
        write("sys/class/power_supply/BAT0/status", "Discharging\n");
        assertThat(battery.read(0)).isEqualTo(new DetectorReading.Permit(false, "mains power"));
    }

    @Test
    void memoryThatTheCacheHoldsIsFree() throws IOException {
        write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:    2048 kB\n");
        assertThat(new MemoryDetector(root).read(0)).isEqualTo(new DetectorReading.FreeMemory(2 << 20));
    }

    @Test
    void hoursGoByLocalTime() {
        Instant mondayNoon = Instant.parse("2024-01-01T12:00:00Z");
        AllowedHours hours = AllowedHours.parse("Mon 18-20");
        assertThat(new DetectorSelection.WallClock(hours, Clock.fixed(mondayNoon, ZoneOffset.UTC)).read(0))
                .isEqualTo(new DetectorReading.Permit(false, "its hours, Mon 18-20"));
        assertThat(new DetectorSelection.WallClock(hours, Clock.fixed(mondayNoon, ZoneOffset.ofHours(7))).read(0))
                .isEqualTo(new DetectorReading.Permit(true, "within its hours, Mon 18-20"));
    }

    private Process start(String... command) throws IOException {
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        started.add(process);
        return process;
    }

    private static void end(Process process) {
        process.descendants().forEach(ProcessHandle::destroy);
        process.destroy();
        process.onExit().join();
    }

    private void write(String path, String text) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        Files.writeString(root.resolve(path), text);
    }
}
