package org.favorgrid.cli.worker;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.store.FavorHome;
import org.favorgrid.worker.service.WorkerService;
import org.favorgrid.worker.service.WorkerSettings;
import picocli.CommandLine;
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
    public static final String WINDOWS_EXAMPLE = "  favor worker install --join favor-worker-AQ... --no-sandbox";

    @Mixin
    WorkerOptions options = new WorkerOptions();

    /** Returns the command with the subcommands that this system has. */
    public static CommandLine command() {
        var command = new CommandLine(new WorkerCommand());
        if (ThisSystem.IS_WINDOWS) {
            command.addSubcommand(new ServiceCommands.Install()).addSubcommand(new ServiceCommands.Uninstall());
            command.getCommandSpec()
                    .usageMessage()
                    .description(
                            "Put this machine on a lab, and run that lab's tasks until stopped. It only dials out.")
                    .footer(WINDOWS_EXAMPLE);
        }
        return command;
    }

    @Override
    public Integer call() throws IOException {
        if (ThisSystem.IS_WINDOWS
                && !Boolean.getBoolean(WindowsMachine.IN_SERVICE)
                && FavorHome.locate().isOfWindowsService()) {
            throw new FavorException(
                    "this machine's worker is a service, which `sc start favor-worker` starts. Give a second worker its own FAVOR_HOME.");
        }
        FavorHome home = FavorHome.open();
        var service = new WorkerService(home, WorkerSettings.read(options.overrides(), home.root()));
        ShutdownHook.onSignal(service::stop);
        service.run();
        return 0;
    }
}
