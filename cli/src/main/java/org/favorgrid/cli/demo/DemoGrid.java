package org.favorgrid.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.OrphanGuard;
import org.favorgrid.store.UserEnvironment;
import org.favorgrid.transport.link.Ports;

/** Runs the demo's peers and workers as real processes in a temporary folder. Closing it ends them and removes the folder. */
final class DemoGrid implements AutoCloseable {
    private final Path root = Files.createTempDirectory("favor-demo");
    private final List<Process> processes = new ArrayList<>();
    private boolean closed;

    DemoGrid() throws IOException {}

    /** Makes a lab that lends to all members, and starts its peer. Every lab after the first is invited by the one named. */
    void addLab(String name, Optional<String> inviter) throws IOException {
        int port = Ports.firstFree(new Random().nextInt(10_000, 20_000), 3);
        List<String> init = new ArrayList<>(List.of("peer", "init", name, "--listen", "127.0.0.1:" + port));
        if (inviter.isPresent()) {
            init.addAll(List.of("--join", run(inviter.get(), "peer", "invite", "lab", name)));
        }
        run(name, init.toArray(String[]::new));
        Path settings = folder(name).settingsFile();
        Files.writeString(settings, Files.readString(settings).replace("#all_members", "all_members"));
        Process peer = start(name, "peer");
        while (!Files.readString(log(name)).contains("is listening")) {
            if (!peer.isAlive()) {
                throw failure(name);
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    /** Lets a lab's jobs go to another. */
    void accept(String lab, String other) throws IOException {
        run(lab, "peer", "accept", other);
    }

    /** Where the lab's pages are. */
    URI pages(String lab) throws IOException {
        return folder(lab).settings().web().orElseThrow().url();
    }

    void addWorker(String lab, int slots) throws IOException {
        // Without a file of its own, the worker would follow this machine's worker.toml and take seconds to rate
        // itself.
        Files.writeString(home(lab).resolve("worker.toml"), "builtin_probes = []\n");
        start(
                lab,
                "worker",
                "--join",
                run(lab, "peer", "invite", "worker", lab + "-1"),
                "--slots",
                Integer.toString(slots),
                "--dedicated");
    }

    /** Starts a job of small real tasks. */
    Process submit(String lab, int tasks) throws IOException {
        Files.writeString(
                root.resolve(lab).resolve("tasks.txt"),
                IntStream.range(0, tasks)
                        .mapToObj(n -> "seq %d %d | factor | awk 'NF == 2' | wc -l; sleep 0.5\n"
                                .formatted(n * 5000 + 1, (n + 1) * 5000))
                        .collect(Collectors.joining()));
        return start(lab, "run", "tasks.txt", "--fresh");
    }

    LabStatus status(String lab) throws IOException {
        try (var operator = new OperatorSession(folder(lab))) {
            return operator.askPeer().orElseThrow(() -> new IOException("the peer of " + lab + " has stopped"));
        }
    }

    Path home(String lab) {
        return root.resolve(lab + "-state");
    }

    FavorException failure(String lab) throws IOException {
        return new FavorException(
                "lab " + lab + " failed:\n" + Files.readString(log(lab)).strip());
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        // Brokers and workers stop first, so that they can tell their peers.
        for (int at = processes.size() - 1; at >= 0; at--) {
            processes.get(at).destroy();
        }
        for (Process process : processes) {
            process.onExit()
                    .completeOnTimeout(process, 10, TimeUnit.SECONDS)
                    .join()
                    .destroyForcibly()
                    .onExit()
                    .join();
        }
        FileTrees.delete(root);
    }

    private String run(String lab, String... arguments) throws IOException {
        Process process = launch(builder(lab, arguments));
        String out = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.onExit().join().exitValue() != 0) {
            throw failure(lab);
        }
        return out;
    }

    private Process start(String lab, String... arguments) throws IOException {
        return launch(builder(lab, arguments).redirectOutput(ProcessBuilder.Redirect.DISCARD));
    }

    private synchronized Process launch(ProcessBuilder builder) throws IOException {
        if (closed) {
            throw new IOException("the demo was stopped");
        }
        Process process = OrphanGuard.startTerminable(builder);
        processes.add(process);
        return process;
    }

    /** In a session of its own, so that Ctrl-C reaches only the demo. */
    private ProcessBuilder builder(String lab, String... arguments) throws IOException {
        ProcessBuilder builder = UserEnvironment.favor(List.of("setsid"), List.of(arguments))
                .directory(Files.createDirectories(root.resolve(lab)).toFile())
                .redirectError(ProcessBuilder.Redirect.appendTo(log(lab).toFile()));
        builder.environment().put("FAVOR_HOME", home(lab).toString());
        return builder;
    }

    private LabFolder folder(String lab) {
        return new LabFolder(home(lab).resolve("peer"));
    }

    private Path log(String lab) {
        return root.resolve(lab + ".log");
    }
}
