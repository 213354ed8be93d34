package org.favorgrid.cli.rig;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionFactory;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.Ports;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Real favor processes in a folder of their own. All that a test started is killed after it. */
public final class Rig implements BeforeEachCallback, AfterEachCallback {
    public static final Path CHECKOUT =
            Path.of(System.getProperty("favor.checkout", "..")).toAbsolutePath().normalize();
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final int PORTS_PER_JVM = 1000;

    /** Never closed: it keeps the ports above it for this JVM, so that none is taken between our look and our use. */
    private static final ServerSocket CLAIM = claimPorts();

    private static final AtomicInteger NEXT_PORT = new AtomicInteger(CLAIM.getLocalPort() + 1);

    private final List<Running> started = new CopyOnWriteArrayList<>();
    private final List<AutoCloseable> resources = new ArrayList<>();
    private Path root;
    private boolean movesData;
    private boolean unprivileged;

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        root = Files.createTempDirectory("favor-test").toRealPath();
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        started.forEach(Running::kill);
        for (AutoCloseable resource : resources) {
            resource.close();
        }
        if (context.getExecutionException().isPresent()) {
            started.forEach(process -> System.err.println(process.describe()));
        }
        // A sandbox may take a moment to follow its worker.
        eventually().ignoreExceptions().until(() -> FileTrees.delete(root) >= 0);
    }

    public static ConditionFactory eventually() {
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread();
    }

    /** An account on some machine, with a state folder and a job folder. */
    public Machine machine(String name) throws IOException {
        return new Machine(this, root.resolve(name + "-state"), Files.createDirectories(root.resolve(name)));
    }

    public Lab lab(String name) throws IOException {
        return new Lab(this, name, Optional.empty());
    }

    /** For tests that send many megabytes. The optimizing compiler makes that ten times quicker, and all else slower. */
    public Rig movingData() {
        movesData = true;
        return this;
    }

    /** For tests whose processes must not be root's. */
    public Rig unprivileged() {
        unprivileged = true;
        return this;
    }

    boolean isUnprivileged() {
        return unprivileged;
    }

    String javaOptions() {
        return movesData
                ? ""
                : "-XX:TieredStopAtLevel=1 -XX:Tier3InvocationThreshold=1000 -XX:Tier3MinInvocationThreshold=500";
    }

    public Path root() {
        return root;
    }

    public <T extends AutoCloseable> T closeLater(T resource) {
        resources.add(resource);
        return resource;
    }

    /** The first of the five ports that a peer may use, all free. */
    public static int freePorts() {
        return NEXT_PORT.updateAndGet(next -> Ports.firstFree(next, 5) + 5) - 5;
    }

    Running start(ProcessBuilder builder, String input) throws IOException {
        Path base = Files.createTempFile(root, "process", "");
        Files.writeString(base, input);
        var running = new Running(builder, base);
        started.add(running);
        return running;
    }

    /** Below the range that the kernel hands out. */
    private static ServerSocket claimPorts() {
        for (int port = 20_000; port < 32_000; port += PORTS_PER_JVM) {
            try {
                return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
            } catch (IOException taken) { // Another JVM of tests has these.
            }
        }
        throw new IllegalStateException("too many JVMs of tests run at once");
    }
}
