package org.favorgrid.cli.cluster;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.cli.options.DurationConverter;
import org.favorgrid.cli.options.InvitationArgument;
import org.favorgrid.cluster.core.PilotStrategy;
import org.favorgrid.cluster.service.ClusterFolder;
import org.favorgrid.cluster.service.SlurmService;
import org.favorgrid.cluster.slurm.SlurmCommands;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FolderLock;
import org.favorgrid.transport.link.Enrolment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor cluster slurm}. */
@Command(
        name = "slurm",
        sortOptions = false,
        description = {
            "Run workers as Slurm jobs, called pilots, while the lab has tasks waiting. Run it on a login node; it needs no"
                    + " special rights. Stopping it cancels them all."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  favor cluster slurm --join invitation.txt --partition scavenge",
            "  favor cluster slurm --strategy adaptive --max-cpus 64 -- --account=bio"
        })
final class SlurmCommand implements Callable<Integer> {
    private static final int MAX_PILOTS = 1000;
    private static final long SLURM_PATIENCE_MILLIS = 20_000;

    @Option(
            names = "--join",
            paramLabel = "FILE",
            description = "Needed the first time, unless this account runs the peer: a file that holds what"
                    + " `favor peer invite worker NAME` printed, or - for standard input.")
    String join = "";

    @Option(
            names = "--strategy",
            paramLabel = "NAME",
            description = "transparent (default): take idle nodes, and give way to everyone. adaptive: queue for"
                    + " the holes in the schedule. static: queue for the largest request allowed.")
    PilotStrategy strategy = PilotStrategy.TRANSPARENT;

    @Option(
            names = {"-p", "--partition"},
            paramLabel = "NAME",
            description =
                    "Default: the only one that gives way to all others if transparent, and otherwise Slurm's default.")
    String partition = "";

    @Option(names = "--max-pilots", paramLabel = "N", description = "The most that wait or run at once. Default: 16.")
    int maxPilots = 16;

    @Option(
            names = "--max-cpus",
            paramLabel = "N",
            description = "The most CPUs of all pilots together. Default: 1024.")
    int maxCpus = 1024;

    @Option(
            names = "--max-time",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "The longest pilot, within the partition's limit. Default: 24h.")
    Duration maxTime = Duration.ofHours(24);

    @Option(
            names = "--unit",
            paramLabel = "N",
            description = "Ask for CPUs in multiples of N. Default: a core, or a node where jobs get whole ones.")
    int unit;

    @Option(
            names = "--poll",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "How often to ask Slurm, from 1s. Default: 10s.")
    Duration poll = Duration.ofSeconds(10);

    @Mixin
    NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "-- SBATCH_OPTION", description = "For sbatch, such as --account=bio or --mem-per-cpu=4G.")
    List<String> sbatchOptions = new ArrayList<>();

    @Override
    @SuppressWarnings("try") // the lock is only held
    public Integer call() throws IOException, InterruptedException {
        var commands = new SlurmCommands(System.getenv(), SLURM_PATIENCE_MILLIS);
        checkOptions();
        commands.checkInstalled();
        ClusterFolder folder = ClusterFolder.of(FavorHome.open());
        try (FolderLock lock = FolderLock.tryTake(folder.root())
                .orElseThrow(() -> new FavorException("`favor cluster slurm` is already running from " + folder.root()
                        + ". Give a second one its own FAVOR_HOME and invitation."))) {
            Files.deleteIfExists(folder.statusFile());
            enrol(folder);
            var options = new SlurmService.Options(
                    Path.of(requireNonNull(System.getProperty("favor.command"))),
                    node.settings(),
                    strategy,
                    partition,
                    unit,
                    maxPilots,
                    maxCpus,
                    maxTime,
                    poll,
                    sbatchOptions);
            try (var service = new SlurmService(folder, commands, options)) {
                ShutdownHook.await(service.start());
            }
        }
        return 0;
    }

    private void checkOptions() {
        check(maxPilots >= 1 && maxPilots <= MAX_PILOTS, "--max-pilots must be from 1 to " + MAX_PILOTS + ".");
        check(maxCpus >= 1, "--max-cpus must be at least 1.");
        check(unit >= 0 && unit <= maxCpus, "--unit must be from 1 to --max-cpus.");
        check(maxTime.toMinutes() >= 1, "--max-time must be at least 1m, since Slurm counts in minutes.");
        check(poll.toMillis() >= 1000, "--poll must be at least 1s.");
        for (String option : sbatchOptions) {
            check(
                    option.matches("(?s)--[a-z].*|-[A-Za-z].+"),
                    "'" + option + "' is not a whole option for sbatch. Join each to its value, as in --account=bio.");
        }
    }

    private static void check(boolean holds, String complaint) {
        if (!holds) {
            throw new FavorException(complaint);
        }
    }

    private void enrol(ClusterFolder folder) throws IOException {
        if (!join.isEmpty()) {
            check(
                    !join.strip().matches("(?s)favor-(worker|user|lab)-[\\w-]{40}.*"),
                    "on a login node, others can read this command line. Put the invitation in a file for --join, or"
                            + " pass `--join -` with it on standard input.");
            Invitation invitation =
                    InvitationArgument.read(join.equals("-") ? join : Files.readString(Path.of(join)), Role.WORKER);
            Credentials.setAside(folder.key(), Optional.of(invitation.lab()));
            Enrolment.joinAsMember(invitation, folder.key());
        } else if (!Files.exists(folder.key())) {
            check(
                    LabFolder.in(folder.home()).exists(),
                    "this cluster is on no lab yet. Have the lab's operator run `favor peer invite worker NAME`, save"
                            + " that in a file, and pass the file to --join.");
            try (var operator = new OperatorSession(LabFolder.in(folder.home()))) {
                Enrolment.joinAsMember(
                        operator.actions.invite(Role.WORKER, "cluster", 1, Duration.ofMinutes(10)), folder.key());
            }
        }
    }
}
