package org.favorgrid.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.cli.cluster.ClusterCommand;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.demo.DemoCommand;
import org.favorgrid.cli.doctor.DoctorCommand;
import org.favorgrid.cli.job.CancelCommand;
import org.favorgrid.cli.job.CleanCommand;
import org.favorgrid.cli.job.DebugCommand;
import org.favorgrid.cli.job.FetchCommand;
import org.favorgrid.cli.job.LogsCommand;
import org.favorgrid.cli.job.QueueCommands;
import org.favorgrid.cli.job.RunCommand;
import org.favorgrid.cli.job.StatusCommand;
import org.favorgrid.cli.job.SubmitJobCommand;
import org.favorgrid.cli.job.WaitCommand;
import org.favorgrid.cli.lab.FollowCommand;
import org.favorgrid.cli.lab.JoinCommand;
import org.favorgrid.cli.lab.PeerCommand;
import org.favorgrid.cli.lab.SpeedCommand;
import org.favorgrid.cli.lab.UserLoginCommand;
import org.favorgrid.cli.parallel.ParallelCommand;
import org.favorgrid.cli.simulate.SimulateCommand;
import org.favorgrid.cli.stream.StreamCommand;
import org.favorgrid.cli.worker.WorkerCommand;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.OutOfMemoryHandler;
import org.favorgrid.store.UserEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code favor} command. */
@Command(
        name = "favor",
        description = "Runs bags of independent tasks: on this machine, in your lab, and on other labs' idle workers.",
        versionProvider = Main.Version.class,
        footerHeading = "%nExample:%n",
        footer = "  favor run tasks.txt -i db")
public final class Main implements Callable<Integer> {
    private static final Map<String, Supplier<Object>> COMMANDS = new LinkedHashMap<>();
    private static final Set<String> ON_WINDOWS = Set.of("worker", "speed", "doctor");

    static {
        COMMANDS.put("run", RunCommand::command);
        COMMANDS.put("parallel", ParallelCommand::command);
        COMMANDS.put("submit", SubmitJobCommand::command);
        COMMANDS.put("stream", StreamCommand::command);
        COMMANDS.put("status", StatusCommand::new);
        COMMANDS.put("logs", LogsCommand::new);
        COMMANDS.put("debug", DebugCommand::new);
        COMMANDS.put("wait", WaitCommand::new);
        COMMANDS.put("fetch", FetchCommand::new);
        COMMANDS.put("cancel", CancelCommand::new);
        COMMANDS.put("hold", QueueCommands.Hold::new);
        COMMANDS.put("release", QueueCommands.Release::new);
        COMMANDS.put("priority", QueueCommands.Priority::new);
        COMMANDS.put("clean", CleanCommand::new);
        COMMANDS.put("join", JoinCommand::new);
        COMMANDS.put("login", UserLoginCommand::new);
        COMMANDS.put("follow", FollowCommand::new);
        COMMANDS.put("worker", WorkerCommand::command);
        COMMANDS.put("peer", PeerCommand::new);
        COMMANDS.put("doctor", DoctorCommand::new);
        COMMANDS.put("speed", SpeedCommand::new);
        COMMANDS.put("cluster", ClusterCommand::new);
        COMMANDS.put("demo", DemoCommand::new);
        COMMANDS.put("simulate", SimulateCommand::new);
    }

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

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
        requireNonNull(spec).commandLine().usage(System.err);
        return 2;
    }

    static int run(String[] arguments) {
        if (!UserEnvironment.hasUtf8FileNames()) {
            Terminal.error(
                    "the locale C.UTF-8 is missing, and file names would be corrupted without it. Install it, and start FavorGrid through ./favor.");
            return 2;
        }
        Set<String> available = new LinkedHashSet<>(COMMANDS.keySet());
        if (ThisSystem.IS_WINDOWS) {
            // The structures that the worker passes to Windows, and the service wrapper, are those of x64.
            if (!"amd64".equals(System.getProperty("os.arch"))) {
                Terminal.error("on Windows it needs a Java for x64, and this one is for "
                        + System.getProperty("os.arch") + ".");
                return 2;
            }
            available.retainAll(ON_WINDOWS);
            if (arguments.length > 0 && COMMANDS.containsKey(arguments[0]) && !available.contains(arguments[0])) {
                Terminal.error("`favor " + arguments[0]
                        + "` needs Linux. Windows has only `favor worker`, `favor speed` and `favor doctor`.");
                return 2;
            }
        }
        // Reading every subcommand's annotations would slow each start.
        Set<String> needed =
                arguments.length > 0 && COMMANDS.containsKey(arguments[0]) ? Set.of(arguments[0]) : available;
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
        return with(COMMANDS.keySet());
    }

    private static CommandLine with(Set<String> commands) {
        var line = new CommandLine(new Main());
        if (ThisSystem.IS_WINDOWS) {
            line.getCommandSpec().usageMessage().footer(WorkerCommand.WINDOWS_EXAMPLE);
        }
        commands.forEach(name ->
                line.addSubcommand(name, requireNonNull(COMMANDS.get(name)).get()));
        return line;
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
