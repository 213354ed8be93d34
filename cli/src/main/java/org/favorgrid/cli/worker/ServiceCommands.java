package org.favorgrid.cli.worker;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.options.InvitationArgument;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.TextFiles;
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
                    "Run the worker as a service from now on, under an account of its own. With no option it keeps its earlier settings.",
            footerHeading = "%nExamples:%n",
            footer = {WorkerCommand.WINDOWS_EXAMPLE, "  favor worker install --config worker.toml"})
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

        @Option(
                names = "--config",
                paramLabel = "FILE",
                description = "A worker.toml to copy, in place of the other options. It must say no_sandbox = true.")
        @Nullable
        Path config;

        @Spec
        @Nullable
        CommandSpec spec;

        @Override
        public Integer call() throws IOException, InterruptedException {
            var service = new WindowsService();
            boolean enrolled = service.install(
                    settings(), requireNonNull(spec).root().userObject().getClass());
            Terminal.say("The service favor-worker is running, and starts at each boot."
                    + (enrolled ? "" : " It has not reached its peer yet, and keeps trying.")
                    + " Check it with `favor doctor`.");
            Terminal.say(
                    "Its settings are in " + service.settingsFile() + ", and its logs in " + service.logFolder() + ".");
            return 0;
        }

        private Optional<String> settings() throws IOException {
            if (join == null && !noSandbox && !dedicated) {
                return config == null ? Optional.empty() : Optional.of(TextFiles.read(config, 1));
            }
            if (config != null || join == null) {
                throw new FavorException(
                        "the service's settings come either from --join, with --no-sandbox and --dedicated, or from --config alone.");
            }
            return Optional.of("invitation = \"%s\"%nno_sandbox = %s%ndedicated = %s%n"
                    .formatted(InvitationArgument.read(join, Role.WORKER).token(), noSandbox, dedicated));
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
