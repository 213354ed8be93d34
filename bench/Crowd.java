import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.Signatures;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.Dialer;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.worker.core.WorkerCore;
import org.favorgrid.worker.machine.MachineFacts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.favorgrid.worker.core.WorkerCore.Effect;

/**
 * A real peer and a real broker, each in a heap of 256 MB, with many stand-in workers of 8 slots and tasks of 30 s. A stand-in has its own
 * key, the real link and the real worker's core, but only waits where a worker would run the task. In the middle of the job the peer is
 * killed and started again, and later every link is cut. Run it in the checkout; it needs about 6 file handles a worker.
 *
 * <p>java -XX:+UseSerialGC -cp cli/target/favor.jar bench/Crowd.java WORKERS
 */
public final class Crowd {
    private static final int SLOTS = 8;
    private static final long TASK_MILLIS = 30_000;
    private static final int TASKS_PER_SLOT = 8;
    private static final long SPELL_MILLIS = 60_000;
    private static final long PATIENCE_MILLIS = 300_000;

    /** A worker tells its peer of its load and free disk this often. */
    private static final long NEWS_MILLIS = 60_000;

    private static final List<WorkerAttribute> FACTS = MachineFacts.fixed(WorkerCapacity.of(SLOTS), true, true);

    /** All stand-ins' cores run on this one thread. */
    private static final ScheduledExecutorService LOOP = Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("stand-ins"));

    private static final AtomicInteger OPENED = new AtomicInteger();
    private static final AtomicInteger CONNECTED = new AtomicInteger();
    private static final AtomicInteger BUSY = new AtomicInteger();
    private static final AtomicInteger STARTED = new AtomicInteger();
    private static final AtomicLong BUSY_MILLIS = new AtomicLong();
    private static final BitSet FINISHED = new BitSet();
    private static long countedAt;

    private final Path scratch = Files.createTempDirectory("favor-crowd");
    private final List<StandIn> workers = new ArrayList<>();
    private final List<Process> processes = new ArrayList<>();
    private final int size;
    private Process peer;
    private Process broker;

    private Crowd(int size) throws IOException {
        this.size = size;
    }

    public static void main(String[] arguments) throws Exception {
        // Real workers have processors of their own, so the stand-ins do their half of a handshake as cheaply as they can.
        System.setProperty("jdk.tls.namedGroups", "x25519");
        Signatures.useEverywhere();
        var crowd = new Crowd(Integer.parseInt(arguments[0]));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> crowd.processes.forEach(Process::destroyForcibly)));
        crowd.run();
        FileTrees.delete(crowd.scratch);
        System.exit(0);
    }

    private void run() throws Exception {
        int tasks = size * SLOTS * TASKS_PER_SLOT;
        Files.createDirectory(scratch.resolve("job"));
        Files.writeString(scratch.resolve("job/tasks"), "sleep 30\n".repeat(tasks));
        succeed(favor("init", "peer", "init", "crowd", "--listen", "127.0.0.1:" + System.getenv().getOrDefault("PORT", "17400"), "--web", "off"));
        List<Credentials> keys = enrol();
        peer = favor("peer", "peer");
        await(() -> read(scratch.resolve("peer.log")).contains("is listening"));
        System.out.printf("%,d workers, %,d slots, %,d tasks. Logs are in %s.%n", size, size * SLOTS, tasks, scratch);

        keys.forEach(key -> workers.add(new StandIn(key)));
        System.out.printf("All connected in %.1f s. Peer: %s%n", await(() -> CONNECTED.get() == size), usage(peer));
        broker = favor("broker", "run", "tasks");
        System.out.printf("95%% of slots busy %.1f s after the broker's start.%n", await(() -> BUSY.get() >= 0.95 * size * SLOTS));

        spell("Undisturbed", () -> {
            Process status = favor("status", "peer", "status", "--json");
            System.out.printf("`favor peer status` took %.1f s.%n", await(() -> !status.isAlive()));
            succeed(status);
        });
        spell("Peer killed", () -> reconnect(() -> {
            peer.destroyForcibly().waitFor();
            peer = favor("peer", "peer");
        }));
        spell("Links cut", () -> reconnect(() -> LOOP.execute(() -> workers.forEach(StandIn::cut))));

        await(() -> !broker.isAlive());
        succeed(broker);
        int finished = LOOP.submit(FINISHED::cardinality).get();
        System.out.printf("The job succeeded: %,d of %,d tasks ran to their end, in %,d attempts, over %,d links.%n", finished, tasks, STARTED.get(), OPENED.get());
        peer.destroyForcibly().waitFor();
    }

    private interface Step {
        void run() throws Exception;
    }

    /** Does something, and reports on the minute that begins with it. */
    private void spell(String name, Step step) throws Exception {
        // Only a collection frees the file handles of the links that have closed.
        System.gc();
        long start = EventLoop.now();
        long busyBefore = LOOP.submit(() -> countBusy(0)).get();
        int openedBefore = OPENED.get();
        Process peerBefore = peer;
        double peerCpu = cpuSeconds(peer);
        double brokerCpu = cpuSeconds(broker);
        step.run();
        Thread.sleep(Math.max(0, start + SPELL_MILLIS - EventLoop.now()));
        long busy = LOOP.submit(() -> countBusy(0)).get() - busyBefore;
        long millis = EventLoop.now() - start;
        System.out.printf(
                "%s: %.1f%% busy over %d s, %,d new links.%n  Peer: %.1f CPU-s, %s%n  Broker: %.1f CPU-s, %s%n",
                name, 100.0 * busy / millis / size / SLOTS, millis / 1000, OPENED.get() - openedBefore,
                cpuSeconds(peer) - (peer == peerBefore ? peerCpu : 0), usage(peer), cpuSeconds(broker) - brokerCpu, usage(broker));
    }

    private void reconnect(Step fault) throws Exception {
        // A third of the way through the tasks that run.
        Thread.sleep(TASK_MILLIS / 3);
        int before = OPENED.get();
        fault.run();
        System.out.printf("All were back in %.1f s.%n", await(() -> OPENED.get() >= before + size && CONNECTED.get() == size));
    }

    /** Straight into the register, since joining is not what is measured. */
    private List<Credentials> enrol() throws IOException {
        var lab = new LabFolder(scratch.resolve("home/peer"));
        LabAuthority authority = lab.authority();
        var address = lab.settings().local();
        List<Credentials> keys = Stream.iterate(1, n -> n + 1).limit(size).map(n -> authority.issue(Role.WORKER, "node-" + n, address)).toList();
        try (MemberDatabase register = lab.memberDatabase(authority.lab())) {
            register.change(tables -> keys.forEach(key -> tables.members().add(key.keyFingerprint(), Role.WORKER, key.identity().name(), Instant.now())));
        }
        return keys;
    }

    private Process favor(String log, String... arguments) throws IOException {
        var builder = new ProcessBuilder(Stream.concat(Stream.of(Path.of("favor").toAbsolutePath().toString()), Stream.of(arguments)).toList());
        builder.environment().put("FAVOR_HOME", scratch.resolve("home").toString());
        builder.environment().merge("FAVOR_JAVA_OPTS", "-Xmx256m", (given, heap) -> heap + " " + given);
        Process process = builder.directory(scratch.resolve("job").toFile())
                .redirectErrorStream(true)
                .redirectOutput(scratch.resolve(log + ".log").toFile())
                .start();
        processes.add(process);
        return process;
    }

    private void succeed(Process process) throws InterruptedException {
        if (process.waitFor() != 0) {
            fail("A command failed");
        }
    }

    /** Returns the seconds that it took. */
    private double await(BooleanSupplier condition) throws InterruptedException {
        long start = EventLoop.now();
        while (!condition.getAsBoolean()) {
            if (EventLoop.now() - start > PATIENCE_MILLIS) {
                fail("It gave up with " + CONNECTED + " workers connected and " + BUSY + " slots busy");
            }
            Thread.sleep(50);
        }
        return (EventLoop.now() - start) / 1000.0;
    }

    private void fail(String what) {
        System.err.println(what + ". See " + scratch);
        System.exit(1);
    }

    private static double cpuSeconds(Process process) {
        return process.info().totalCpuDuration().orElseThrow().toMillis() / 1000.0;
    }

    private static String usage(Process process) {
        String status = read(Path.of("/proc/" + process.pid() + "/status"));
        return "%d MB at its peak, %s threads".formatted(
                Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1")) / 1024, status.replaceAll("(?s).*Threads:\\s*(\\d+).*", "$1"));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** On the loop. Returns the slot time so far. */
    private static long countBusy(int change) {
        long now = EventLoop.now();
        long millis = BUSY_MILLIS.addAndGet(BUSY.getAndAdd(change) * (now - countedAt));
        countedAt = now;
        return millis;
    }

    private static final class StandIn implements LinkHandler {
        private final WorkerCore core;
        private final AttemptId[] running = new AttemptId[SLOTS];
        private Link link;
        private long wake = Long.MAX_VALUE;

        StandIn(Credentials key) {
            var random = ThreadLocalRandom.current();
            core = new WorkerCore(
                    new WorkerId(key.lab().id(), key.identity().name()), WorkerCapacity.of(SLOTS), true,
                    new Message.Condition(WorkerAvailability.OPEN, attributes()), Long.MAX_VALUE, random.nextLong() >>> 2);
            LOOP.scheduleWithFixedDelay(() -> turn(() -> core.advertise(attributes())), random.nextLong(NEWS_MILLIS), NEWS_MILLIS, TimeUnit.MILLISECONDS);
            Dialer.keepConnected(() -> key, key.peer(), key.lab().id(), this, failure -> {});
        }

        private static List<WorkerAttribute> attributes() {
            return Stream.concat(FACTS.stream(), Stream.of(WorkerAttribute.of("disk", ThreadLocalRandom.current().nextLong(1 << 27, 1 << 28)))).toList();
        }

        void cut() {
            if (link != null) {
                link.close("cut");
            }
        }

        @Override
        public void opened(Link opened) {
            post(() -> {
                link = opened;
                core.connected(List.of(), EventLoop.now());
                CONNECTED.incrementAndGet();
                OPENED.incrementAndGet();
            });
        }

        @Override
        public void received(Link from, List<Message> messages) {
            post(() -> messages.forEach(message -> core.received(message, EventLoop.now())));
        }

        @Override
        public void closed(Link closed, String reason) {
            post(() -> {
                link = null;
                core.disconnected(EventLoop.now());
                CONNECTED.decrementAndGet();
            });
        }

        @Override
        public InputStream serve(Link from, BlobRequest request) throws IOException {
            throw new IOException("a stand-in has no files");
        }

        private void post(Runnable event) {
            LOOP.execute(() -> turn(event));
        }

        private void after(long millis, Runnable event) {
            LOOP.schedule(() -> turn(event), millis, TimeUnit.MILLISECONDS);
        }

        private void turn(Runnable event) {
            try {
                event.run();
                perform(core.drain(EventLoop.now()));
            } catch (RuntimeException e) {
                e.printStackTrace();
                System.exit(1);
            }
            if (core.nextWake() < wake) {
                wake = core.nextWake();
                after(wake - EventLoop.now(), () -> wake = Long.MAX_VALUE);
            }
        }

        private void perform(List<Effect> effects) {
            List<Message> messages = new ArrayList<>();
            for (Effect effect : effects) {
                if (effect instanceof Effect.Send send) {
                    messages.add(send.message());
                } else if (effect instanceof Effect.Start start) {
                    AttemptId attempt = start.assignment().attempt().id();
                    running[start.slot()] = attempt;
                    STARTED.incrementAndGet();
                    countBusy(1);
                    after(TASK_MILLIS, () -> end(start.slot(), attempt, true));
                } else if (effect instanceof Effect.Kill kill) {
                    AttemptId attempt = running[kill.slot()];
                    post(() -> end(kill.slot(), attempt, false));
                }
            }
            if (link != null && !messages.isEmpty()) {
                link.send(messages);
            }
        }

        private void end(int slot, AttemptId attempt, boolean whole) {
            if (attempt != null && attempt.equals(running[slot])) {
                running[slot] = null;
                countBusy(-1);
                if (whole) {
                    FINISHED.set(attempt.task());
                }
                core.finished(
                        slot,
                        whole
                                ? new AttemptResult(attempt, AttemptOutcome.SUCCEEDED, 0, "", TASK_MILLIS, 0, Blob.EMPTY, Blob.EMPTY, Manifest.EMPTY, List.of())
                                : AttemptResult.workerFault(attempt, 0, "killed"),
                        EventLoop.now());
            }
        }
    }
}
