package org.favorgrid.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.job.RunCommand;
import org.favorgrid.cli.worker.WorkerCommand;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.OutOfMemoryHandler;
import org.favorgrid.store.UserEnvironment;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ScopeType;

/** The {@code favor} command. */
public final class Main implements Callable<Integer> {
    private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this);

    public static void main(String[] given) throws IOException {
        // Two threads may be the first to log at once, and SLF4J would say so on the user's screen.
        System.setProperty("slf4j.internal.verbosity", "ERROR");
        OutOfMemoryHandler.install(Terminal::error);
        String[] arguments = RunCommand.trueArguments(given);
        ClassPreloader.begin(List.of(arguments));
        ShutdownHook.exit(
                arguments.length == 2 && arguments[0].equals(ClassArchiveTraining.OPTION)
                        ? ClassArchiveTraining.run(arguments[1])
                        : run(arguments));
    }

    @Override
    public Integer call() {
        spec.commandLine().usage(System.err);
        return 2;
    }

    static int run(String[] arguments) {
        if (!UserEnvironment.hasUtf8FileNames()) {
            Terminal.error(
                    "the locale C.UTF-8 is missing, and file names would be corrupted without it. Install it, and start FavorGrid through ./favor.");
            return 2;
        }
        // The structures that the worker passes to Windows, and the service wrapper, are those of x64.
        if (ThisSystem.IS_WINDOWS && !"amd64".equals(System.getProperty("os.arch"))) {
            Terminal.error(
                    "on Windows it needs a Java for x64, and this one is for " + System.getProperty("os.arch") + ".");
            return 2;
        }
        List<Subcommand> available = new ArrayList<>();
        for (Subcommand command : Subcommand.values()) {
            boolean works = !ThisSystem.IS_WINDOWS || command.worksOnWindows();
            if (arguments.length > 0 && command.word().equals(arguments[0])) {
                if (!works) {
                    Terminal.error("`favor " + arguments[0]
                            + "` needs Linux. Windows has only `favor worker`, `favor speed` and `favor doctor`.");
                    return 2;
                }
                // Declaring every subcommand would slow each start.
                return execute(List.of(command), arguments);
            } else if (works) {
                available.add(command);
            }
        }
        return execute(available, arguments);
    }

    private static int execute(List<Subcommand> needed, String[] arguments) {
        return with(needed)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((problem, given) -> {
                    Terminal.error(String.valueOf(problem.getMessage()));
                    if (problem instanceof CommandLine.UnmatchedArgumentException unmatched
                            && !unmatched.printSuggestions(System.err)
                            && !unmatched.isUnknownOption()) {
                        Terminal.say("Each option takes one value: repeat the option, or put a pattern in quotes.");
                    }
                    Terminal.say(
                            "See `" + problem.getCommandLine().getCommandSpec().qualifiedName() + " --help`.");
                    return 2;
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    Terminal.error(ErrorText.of(failure));
                    return 2;
                })
                .execute(arguments);
    }

    public static CommandLine everyCommand() {
        return with(List.of(Subcommand.values()));
    }

    private static CommandLine with(List<Subcommand> commands) {
        var line = new CommandLine(new Main().declare());
        commands.forEach(command -> line.addSubcommand(command.word(), command.create()));
        return line;
    }

    /** It has no annotations, since picocli takes 50 ms to read its first ones, and {@code favor run} needs none. */
    private CommandSpec declare() {
        spec.usageMessage()
                .description(
                        "Runs bags of independent tasks: on this machine, in your lab, and on other labs' idle workers.")
                .footerHeading("%nExample:%n")
                .footer(ThisSystem.IS_WINDOWS ? WorkerCommand.WINDOWS_EXAMPLE : "  favor run tasks.txt -i db");
        return spec.name("favor")
                .versionProvider(new Version())
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .scopeType(ScopeType.INHERIT)
                        .description("Show this help.")
                        .build())
                .addOption(OptionSpec.builder("--version")
                        .versionHelp(true)
                        .description("Show the version.")
                        .build());
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "FavorGrid " + Main.class.getPackage().getImplementationVersion() + ", protocol " + Protocol.VERSIONS
            };
        }
    }
}
