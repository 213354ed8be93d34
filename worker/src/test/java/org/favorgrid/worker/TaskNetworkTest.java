package org.favorgrid.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.worker.TestPeer.Task;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a task reaches on a worker that allows the network. */
class TaskNetworkTest {
    private static final String CONNECT = """
            import socket, sys
            for name in sys.argv[1:]:
                print("refused" if socket.socket(socket.AF_UNIX).connect_ex("\\0" + name) else "connected")
            """;

    /** Runs its arguments beside a server at 192.0.2.10, and a resolver like systemd's that gives that address for any name. */
    private static final String LAB_NETWORK = """
            import socket, subprocess, sys, threading
            server = socket.create_server(("192.0.2.10", 8000))
            resolver = socket.socket(type=socket.SOCK_DGRAM)
            resolver.bind(("127.0.0.53", 53))
            def resolve():
                while True:
                    query, asker = resolver.recvfrom(512)
                    answer = bytes.fromhex("c00c 0001 0001 00000000 0004 c000020a") if query[-3] == 1 else b""
                    counts = bytes([0, 1, 0, bool(answer), 0, 0, 0, 0])
                    resolver.sendto(query[:2] + b"\\x81\\x80" + counts + query[12:] + answer, asker)
            threading.Thread(target=resolve, daemon=True).start()
            threading.Thread(target=lambda: server.accept()[0].send(b"granted\\n"), daemon=True).start()
            subprocess.run(sys.argv[1:])
            """;

    private static final String ASK_SERVER = "head -1 </dev/tcp/licences.example/8000";

    @TempDir
    Path home;

    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void stopWhatWasStarted() {
        started.forEach(Process::destroy);
    }

    @Test
    void theMachinesAbstractSocketsAreOutOfReachAndSoIsItsXServer() throws IOException {
        String name = "favor-test-" + UUID.randomUUID();
        firstLineOf(
                "/usr/bin/python3",
                "-c",
                "import socket; s = socket.socket(socket.AF_UNIX); s.bind('\\0" + name
                        + "'); s.listen(); print(flush=True); input()");
        String display = "/tmp/.X11-unix/X"
                + firstLineOf("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "64x64x8");
        var outside = new ProcessBuilder("/usr/bin/python3", "-c", CONNECT, name, display);
        assertThat(ExternalProgram.output(outside, 60_000)).isEqualTo("connected\nconnected\n");

        var task = new Task("/usr/bin/python3 connect.py " + name + " " + display + "; ls /tmp/.X11-unix");
        task.inputs.put("connect.py", CONNECT);
        try (TestPeer peer = withNetwork()) {
            assertThat(peer.text(peer.run(task).stdout())).isEqualTo("refused\nrefused\n");
        }
    }

    @Test
    void aLoopbackServiceIsReachedEvenIfItStartsAfterTheSandbox() throws IOException {
        try (TestPeer peer = withNetwork()) {
            assertThat(peer.output("echo begun")).isEqualTo("begun\n");
            try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                String connect = ": >/dev/tcp/127.0.0.1/" + server.getLocalPort();

                TestPeer.until(() -> peer.run(new Task(connect)).outcome() == AttemptOutcome.SUCCEEDED);
            }
        }
    }

    @Test
    void aServerIsReachedByNameAndATasksOwnPortIsClosedToTheNetwork() throws IOException {
        // A pasta that forwards ports by itself looks for them once a second.
        String listen = "/usr/bin/python3 -c 'import socket, time; own = socket.create_server((\"\", 8001));"
                + " time.sleep(1.5); socket.setdefaulttimeout(0.5);"
                + " print(socket.socket().connect_ex((\"192.0.2.10\", 8001)) != 0)'";

        assertThat(inALabsNetwork("ip route add default via 192.0.2.1", ASK_SERVER + "; " + listen))
                .endsWith("granted\nTrue\n");
    }

    @Test
    void aServerIsReachedWithoutADefaultRoute() throws IOException {
        assertThat(inALabsNetwork("true", ASK_SERVER)).endsWith("granted\n");
    }

    private String inALabsNetwork(String route, String script) throws IOException {
        Path settings = Files.writeString(home.resolve("resolv.conf"), "nameserver 127.0.0.53\n");
        String setUp = "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; ip link add lab type veth peer name far;"
                + " ip address add 192.0.2.10/24 dev lab; ip link set lab up; ip link set far up; " + route
                + "; mount --bind " + settings + " /etc/resolv.conf; exec \"$@\"";

        return OneTask.after(
                List.of("unshare", "-Urnm", "sh", "-ec", setUp, "sh", "/usr/bin/python3", "-c", LAB_NETWORK),
                home,
                true,
                script);
    }

    @Test
    void withoutPastaTheWorkerRefusesWithTheRemedy() throws IOException {
        Path programs = Files.createDirectory(home.resolve("bin"));
        for (String name : List.of("bash", "bwrap", "unshare")) {
            Files.copy(Path.of("/usr/bin", name), programs.resolve(name));
        }

        assertThat(OneTask.after(List.of("env", "PATH=" + programs), home, true, "echo ran"))
                .contains("pasta is not installed", "Install the package passt", "drop --allow-network")
                .doesNotContain("ran\n");
    }

    private TestPeer withNetwork() throws IOException {
        return new TestPeer(home, Sandbox.sealed(home, List.of(), true), ResourceCaps.NONE);
    }

    private String firstLineOf(String... command) throws IOException {
        Process process = new ProcessBuilder(command).start();
        started.add(process);
        return process.inputReader(UTF_8).readLine();
    }
}
