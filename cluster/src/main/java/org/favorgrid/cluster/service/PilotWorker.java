package org.favorgrid.cluster.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.UserEnvironment;
import org.favorgrid.transport.link.MemberConnection;
import org.favorgrid.worker.Worker;
import org.favorgrid.worker.machine.MachineFacts;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The worker that a pilot runs on one of its nodes. It takes its size and its name from the variables that Slurm sets. */
public final class PilotWorker {
    /** The worker's time ends this long before its job's, which leaves room to save checkpoints and clean up. */
    private static final long LEAVING_MILLIS = 10_000;
    /** The shortest pilot that is worth running: the margin at its end, and as long again for starting. */
    static final long OVERHEAD_MILLIS = 2 * LEAVING_MILLIS;

    private static final Logger LOG = LoggerFactory.getLogger(PilotWorker.class);
    /** How long a pilot may be idle. {@code favor cluster slurm} cancels it much sooner, unless that command has died. */
    private static final long IDLE_MILLIS = 300_000;

    private static final long UNREACHABLE_MILLIS = 60_000;

    /** Saving stops this long before a grace time ends, since Slurm's signal could then cut a checkpoint short unseen. */
    private static final long LAST_MILLIS = 1000;

    private final ClusterFolder folder;
    private final NodeSettings node;
    private final long end;

    /** Completes when the node is wanted back, with the time by which it must be free. */
    private final CompletableFuture<Long> preempted = new CompletableFuture<>();

    private final CompletableFuture<Boolean> signalled = new CompletableFuture<>();
    private volatile String problem = "it does not answer";
    private volatile boolean refused;

    /** The batch job ends at {@code end}, in seconds since 1970. */
    public PilotWorker(ClusterFolder folder, NodeSettings node, long end) {
        this.folder = folder;
        this.node = node;
        this.end = end;
    }

    /** Returns when the pilot's time is up, it has no work, or it is preempted. */
    @SuppressWarnings("try") // the link must not be dialled again while the worker closes
    public void run() throws IOException, InterruptedException {
        Sandbox sandbox = node.noSandbox()
                ? Sandbox.unconfined()
                : Sandbox.sealed(folder.home().root(), node.shares(), false);
        Path parent = node.workFolder()
                .or(() -> UserEnvironment.variable("SLURM_TMPDIR")
                        .or(() -> UserEnvironment.variable("TMPDIR"))
                        .map(Path::of))
                .orElse(Path.of("/tmp"));
        try (var member = new MemberConnection(folder.key());
                PilotScratchFolder scratch = PilotScratchFolder.within(parent)) {
            String name = required("SLURM_JOB_ID") + "-" + required("SLURM_NODEID");
            Worker.Options options = options(member.credentials(), name, sandbox, scratch.folder());
            try (Worker worker = Worker.start(options)) {
                var link = new PilotLinkHandler(name, worker);
                member.stayConnected(link, failure -> {
                    problem = failure.reason();
                    refused = failure.refused();
                });
                work(worker, link, options.endsAt());
                member.close();
            }
        }
    }

    /** Gives the node up at once. Any thread may call it. */
    public void preempt() {
        signalled.complete(true);
        preempted.complete(EventLoop.now());
    }

    /** Reads what the pilot's script says of the job's end. An earlier one than before is the end of a grace time. */
    public void listenTo(InputStream script) {
        DaemonThreads.start(
                "preemption",
                () -> new BufferedReader(new InputStreamReader(script, UTF_8))
                        .lines()
                        .filter(line -> line.matches("[0-9]{1,12}") && Long.parseLong(line) < end)
                        .findFirst()
                        .ifPresent(line -> preempted.complete(loopTime(Long.parseLong(line)))));
    }

    /** Returns when the worker should stop. */
    private void work(Worker worker, PilotLinkHandler link, long endsAt) throws InterruptedException {
        long busyAt = EventLoop.now();
        while (!await(preempted, Math.min(endsAt, EventLoop.now() + 1000))) {
            long now = EventLoop.now();
            busyAt = worker.load().attempts() > 0 ? now : Math.max(busyAt, link.heardAt);
            if (worker.ended().isDone()) {
                worker.ended().join();
            } else if (refused || (!link.isConnected() && now - busyAt > UNREACHABLE_MILLIS)) {
                throw new FavorException(
                        "node " + MachineFacts.hostName() + " cannot reach the peer: " + problem + ".");
            } else if (now >= endsAt || now - busyAt > IDLE_MILLIS) {
                LOG.info("the pilot leaves: {}", now >= endsAt ? "its time is up" : "it has no work");
                worker.leave();
                return;
            }
        }
        // With a signal, Slurm has ended the tasks too, so none is left to ask for a checkpoint.
        if (!signalled.isDone()) {
            long deadline = preempted.join();
            LOG.info(
                    "the pilot is preempted, and tasks have {} to save",
                    Texts.duration(Math.max(0, deadline - EventLoop.now())));
            await(CompletableFuture.anyOf(worker.giveWay(deadline - LAST_MILLIS), signalled, worker.ended()), deadline);
        }
        link.surrender();
    }

    /** Waits until the future is done or the time has come, and says whether it is done. */
    private static boolean await(CompletableFuture<?> future, long until) throws InterruptedException {
        try {
            future.get(until - EventLoop.now(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            // The caller goes on either way.
        }
        return future.isDone();
    }

    /** Turns seconds since 1970 into the time of {@link EventLoop#now}. */
    private static long loopTime(long seconds) {
        return EventLoop.now() + seconds * 1000 - System.currentTimeMillis();
    }

    private Worker.Options options(Credentials credentials, String name, Sandbox sandbox, Path scratch)
            throws IOException {
        int cpus = Math.min(Limits.SLOTS_PER_WORKER, Integer.parseInt(required("SLURM_CPUS_ON_NODE")));
        long memory = UserEnvironment.variable("SLURM_MEM_PER_CPU")
                .map(each -> (Long.parseLong(each) * cpus) << 20)
                .or(() -> UserEnvironment.variable("SLURM_MEM_PER_NODE").map(all -> Long.parseLong(all) << 20))
                .filter(bytes -> bytes > 0)
                .orElseGet(MachineFacts::memory);
        var capacity = new WorkerCapacity(cpus, memory, 0, scratch.toFile().getUsableSpace());
        List<WorkerAttribute> attributes = new ArrayList<>(MachineFacts.fixed(capacity, true, sandbox.isSealed()));
        attributes.addAll(MachineFacts.moving(scratch));
        attributes.add(MachineFacts.shares(sandbox.isSealed(), node.shares()));
        attributes.add(WorkerAttribute.of("cluster", credentials.identity().name()));
        return new Worker.Options(
                credentials.identity().pilot(name),
                credentials.lab().name(),
                capacity,
                ResourceCaps.NONE,
                sandbox,
                scratch.resolve("work"),
                BlobCache.open(scratch.resolve("cache"), Math.min(BlobCache.DEFAULT_CAPACITY, capacity.room() / 2)),
                Optional.empty(),
                new Message.Condition(WorkerAvailability.OPEN, attributes),
                loopTime(end) - LEAVING_MILLIS,
                List.of());
    }

    private static String required(String name) {
        return UserEnvironment.variable(name)
                .orElseThrow(
                        () -> new FavorException(name + " is not set. Pilots are started by `favor cluster slurm`."));
    }
}
