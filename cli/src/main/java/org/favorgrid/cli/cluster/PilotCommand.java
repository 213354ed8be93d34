package org.favorgrid.cli.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.cluster.service.ClusterFolder;
import org.favorgrid.cluster.service.PilotLinkHandler;
import org.favorgrid.cluster.service.PilotScratchFolder;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.UserEnvironment;
import org.favorgrid.transport.link.MemberConnection;
import org.favorgrid.worker.Worker;
import org.favorgrid.worker.machine.MachineFacts;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code favor cluster pilot}: the worker that a pilot runs on each of its nodes. */
@Command(name = "pilot", hidden = true, description = "Run one node's worker. `favor cluster slurm` has Slurm do this.")
final class PilotCommand implements Callable<Integer> {
    /** The worker's time ends this long before its job's, which leaves room to save checkpoints and clean up. */
    private static final long LEAVING_MILLIS = 10_000;
    /** The shortest pilot that is worth running: the margin at its end, and as long again for starting. */
    static final long OVERHEAD_MILLIS = 2 * LEAVING_MILLIS;

    private static final Logger LOG = LoggerFactory.getLogger(PilotCommand.class);
    /** How long a pilot may be idle. {@code favor cluster slurm} cancels it much sooner, unless that command has died. */
    private static final long IDLE_MILLIS = 300_000;

    private static final long UNREACHABLE_MILLIS = 60_000;

    @Mixin
    NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "END", description = "When the job ends, in seconds since 1970.")
    long end;

    private volatile String problem = "it does not answer";
    private volatile boolean refused;

    @Override
    @SuppressWarnings("try") // the link must not be dialled again while the worker closes
    public Integer call() throws IOException {
        var signalled = new CountDownLatch(1);
        ClusterFolder folder = ClusterFolder.of(FavorHome.open());
        Sandbox sandbox =
                node.noSandbox ? Sandbox.open() : Sandbox.sealed(folder.home().root(), node.shares, false);
        Path parent = Optional.ofNullable(node.workFolder)
                .or(() -> UserEnvironment.variable("SLURM_TMPDIR")
                        .or(() -> UserEnvironment.variable("TMPDIR"))
                        .map(Path::of))
                .orElse(Path.of("/tmp"));
        ShutdownHook.onSignal(signalled::countDown);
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
                work(worker, link, options.endsAt(), signalled);
                member.close();
            }
        } catch (InterruptedException e) {
            return 130;
        }
        return 0;
    }

    /** Returns when the worker should stop. */
    private void work(Worker worker, PilotLinkHandler link, long endsAt, CountDownLatch signalled)
            throws InterruptedException {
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
                EventLoop.now() + end * 1000 - System.currentTimeMillis() - LEAVING_MILLIS);
    }

    private static String required(String name) {
        return UserEnvironment.variable(name)
                .orElseThrow(
                        () -> new FavorException(name + " is not set. Pilots are started by `favor cluster slurm`."));
    }
}
