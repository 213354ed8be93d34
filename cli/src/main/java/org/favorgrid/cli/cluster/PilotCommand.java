package org.favorgrid.cli.cluster;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.cluster.service.ClusterFolder;
import org.favorgrid.cluster.service.PilotWorker;
import org.favorgrid.store.FavorHome;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code favor cluster pilot}: the worker that a pilot runs on each of its nodes. */
@Command(name = "pilot", hidden = true, description = "Run one node's worker. `favor cluster slurm` has Slurm do this.")
final class PilotCommand implements Callable<Integer> {
    @Mixin
    NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "END", description = "When the job ends, in seconds since 1970.")
    long end;

    @Override
    public Integer call() throws IOException {
        var pilot = new PilotWorker(ClusterFolder.of(FavorHome.open()), node.settings(), end);
        ShutdownHook.onSignal(pilot::preempt);
        pilot.listenTo(System.in);
        try {
            pilot.run();
            return 0;
        } catch (InterruptedException e) {
            return 130;
        }
    }
}
