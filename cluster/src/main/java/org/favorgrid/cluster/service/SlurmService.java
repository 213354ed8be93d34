package org.favorgrid.cluster.service;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.favorgrid.base.FavorException;
import org.favorgrid.cluster.core.BatchQueueException;
import org.favorgrid.cluster.core.PilotPolicy;
import org.favorgrid.cluster.core.PilotStrategy;
import org.favorgrid.cluster.slurm.SlurmCommands;
import org.favorgrid.cluster.slurm.SlurmQueue;
import org.favorgrid.protocol.Identity;
import org.favorgrid.transport.link.MemberConnection;

/** Keeps pilots in Slurm's queue while the lab has tasks waiting. Closing it cancels them all. */
public final class SlurmService implements AutoCloseable {
    /**
     * The options of {@code favor cluster slurm}.
     *
     * @param favor the {@code favor} script, at a path that the nodes can run
     */
    public record Options(
            Path favor,
            NodeSettings node,
            PilotStrategy strategy,
            String partition,
            int unit,
            int maxPilots,
            int maxCpus,
            Duration maxTime,
            Duration poll,
            List<String> sbatchOptions) {}

    private final MemberConnection member;
    private final String jobName;
    private final SlurmQueue slurm;
    private final PilotLoop loop;

    /** The folder must hold the key of a worker that has joined a lab. */
    public SlurmService(ClusterFolder folder, SlurmCommands commands, Options options) throws IOException {
        member = new MemberConnection(folder.key());
        Identity self = member.credentials().identity();
        List<String> worker = new ArrayList<>(List.of(
                "/usr/bin/env",
                "FAVOR_HOME=" + folder.home().root(),
                options.favor().toString(),
                "cluster",
                "pilot"));
        worker.addAll(options.node().arguments());
        folder.pilotFiles().write(worker);
        jobName = "favor-" + self.name() + "-" + self.lab().hex().substring(0, 6);
        slurm = new SlurmQueue(
                commands,
                new SlurmQueue.Options(
                        jobName,
                        options.strategy(),
                        options.partition(),
                        options.unit(),
                        options.maxTime().toMillis(),
                        options.sbatchOptions()),
                folder.pilotFiles(),
                System::currentTimeMillis);
        var policy = new PilotPolicy(
                options.strategy(), options.maxPilots(), options.maxCpus(), PilotWorker.OVERHEAD_MILLIS);
        loop = new PilotLoop(folder, member, slurm, policy, options.poll().toMillis());
    }

    /** The result completes only if the service cannot go on. */
    public CompletableFuture<Void> start() throws IOException {
        return loop.start();
    }

    @Override
    public void close() {
        try (member) {
            try {
                loop.stop();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            cancelAll();
        }
    }

    private void cancelAll() {
        try {
            slurm.cancelAll();
        } catch (BatchQueueException e) {
            throw new FavorException(
                    "pilots may be left: " + e.getMessage() + ". Cancel them with `scancel --user=$USER --name="
                            + jobName + "`.",
                    e);
        }
    }
}
