package org.favorgrid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.favorgrid.base.loop.DaemonThreads;

/** Runs the usual commands once in one process, so that ./favor can archive the classes that they load. */
final class ClassArchiveTraining {
    static final String OPTION = "--rehearse";

    private ClassArchiveTraining() {}

    /** The part is "local", which opens no port, or "lab". It runs in an empty folder with its own FAVOR_HOME. */
    static int run(String part) {
        try {
            Files.write(Path.of("data"), new byte[300_000]);
            Files.writeString(
                    Path.of("list"),
                    "cat data | cat > copy; echo done\nwc data > size\necho a >> log; echo b >&2; false");
            favor("run", "list", "--report", "report");
            favor("status", "list");
            favor("run", "--each", "n=1..2", "--", "echo {n} {seed}");
            favor("parallel", "-k", "--tag", "echo", "{.}", ":::", "a", "b");
            if (part.equals("lab")) {
                lab();
            }
            return 0;
        } catch (IOException e) {
            return 1;
        }
    }

    private static void lab() throws IOException {
        int port;
        try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = probe.getLocalPort();
        }
        favor("peer", "init", "rehearsal", "--listen", "127.0.0.1:" + port);
        var printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        favor("peer", "invite", "worker", "rehearsal");
        String invitation = printed.toString(UTF_8);
        Files.writeString(Path.of("worker.toml"), "builtin_probes = ['logged_in', 'key']");
        DaemonThreads.start("peer", () -> favor("peer"));
        DaemonThreads.start("worker", () -> {
            // It fails at once until the peer listens.
            for (int tries = 0; tries < 50; tries++) {
                favor("worker", "--join", invitation, "--no-sandbox", "--dedicated", "--config", "worker.toml");
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            }
        });
        CompletableFuture.supplyAsync(() -> favor("run", "list", "--fresh"), task -> DaemonThreads.start("run", task))
                .completeOnTimeout(1, 30, TimeUnit.SECONDS)
                .join();
    }

    private static int favor(String... arguments) {
        return Main.run(arguments);
    }
}
