package org.favorgrid.cluster.service;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.FavorException;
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

    private final ClusterFolder folder;
    private final NodeSettings node;
    private final long end;
    private final CountDownLatch signalled = new CountDownLatch(1);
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
        signalled.countDown();
    }

    /** Returns when the worker should stop. */
    private void work(Worker worker, PilotLinkHandler link, long endsAt) throws InterruptedException {
        long busyAt = EventLoop.now();
        while (!signalled.await(Math.min(1000, endsAt - EventLoop.now()), TimeUnit.MILLISECONDS)) {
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
        // Someone's job may be waiting. Slurm has signalled the tasks too, so none is left to ask for a checkpoint.
        link.surrender();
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
                EventLoop.now() + end * 1000 - System.currentTimeMillis() - LEAVING_MILLIS,
                List.of());
    }

    private static String required(String name) {
        return UserEnvironment.variable(name)
                .orElseThrow(
                        () -> new FavorException(name + " is not set. Pilots are started by `favor cluster slurm`."));
    }
}
