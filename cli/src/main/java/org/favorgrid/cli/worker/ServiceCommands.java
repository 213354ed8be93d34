package org.favorgrid.cli.worker;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.options.InvitationArgument;
import org.favorgrid.protocol.Role;
import org.favorgrid.worker.service.WindowsService;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The subcommands that {@code favor worker} has only on Windows. */
final class ServiceCommands {
    private ServiceCommands() {}

    @Command(
            name = "install",
            description =
                    "Run the worker as a service from now on, under an account of its own. Other settings go in its worker.toml.",
            footerHeading = "%nExample:%n",
            footer = "  favor worker install --join favor-worker-AQ... --no-sandbox")
    static final class Install implements Callable<Integer> {
        @Option(
                names = "--join",
                paramLabel = "INVITATION",
                description = "Needed the first time. " + InvitationArgument.HELP)
        @Nullable
        String join;

        @Option(
                names = "--no-sandbox",
                description = "Agree that the lab's tasks run unconfined, as the service's account.")
        boolean noSandbox;

        @Option(names = "--dedicated", description = "This machine has no owner to yield to.")
        boolean dedicated;

        @Spec
        @Nullable
        CommandSpec spec;

        @Override
        public Integer call() throws IOException {
            var service = new WindowsService();
            service.install(
                    join == null ? Optional.empty() : Optional.of(InvitationArgument.read(join, Role.WORKER)),
                    noSandbox,
                    dedicated,
                    requireNonNull(spec).root().userObject().getClass());
            Terminal.say("The service favor-worker is running, and starts at each boot. Check it with `favor doctor`.");
            Terminal.say(
                    "Its settings are in " + service.settingsFile() + ", and its log is " + service.logFile() + ".");
            return 0;
        }
    }

    @Command(
            name = "uninstall",
            description = "Stop and remove the service. Its key and settings stay.",
            footerHeading = "%nExample:%n",
            footer = "  favor worker uninstall")
    static final class Uninstall implements Callable<Integer> {
        @Override
        public Integer call() throws IOException {
            var service = new WindowsService();
            service.uninstall();
            Terminal.say("The service is removed. Its key and settings are still in "
                    + service.settingsFile().getParent() + ".");
            return 0;
        }
    }
}
