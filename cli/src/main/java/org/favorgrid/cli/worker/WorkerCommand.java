package org.favorgrid.cli.worker;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.store.FavorHome;
import org.favorgrid.worker.service.WorkerService;
import org.favorgrid.worker.service.WorkerSettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code favor worker}. */
@Command(
        name = "worker",
        sortOptions = false,
        description = "Put this machine on a lab, and run tasks in a sandbox until stopped. It only dials out.",
        subcommands = {
            OwnerCommands.Status.class,
            OwnerCommands.Pause.class,
            OwnerCommands.Resume.class,
            OwnerCommands.Drain.class,
            OwnerCommands.Reprobe.class
        },
        footerHeading = "%nExample:%n",
        footer = "  favor worker --join favor-worker-AQ... --slots 8 --dedicated")
public final class WorkerCommand implements Callable<Integer> {
    @Mixin
    WorkerOptions options = new WorkerOptions();

    @Override
    public Integer call() throws IOException {
        FavorHome home = FavorHome.open();
        var service = new WorkerService(home, WorkerSettings.read(options.overrides(), home.root()));
        ShutdownHook.onSignal(service::stop);
        service.run();
        return 0;
    }
}
