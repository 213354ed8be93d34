package org.favorgrid.cluster.slurm;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.cluster.core.BatchQueue;
import org.favorgrid.cluster.core.BatchQueueException;
import org.favorgrid.cluster.core.BatchQueueSnapshot;
import org.favorgrid.cluster.core.IdleWindow;
import org.favorgrid.cluster.core.Pilot;
import org.favorgrid.cluster.core.PilotRequest;
import org.favorgrid.cluster.core.PilotRequestLimits;
import org.favorgrid.cluster.core.PilotStrategy;
import org.favorgrid.protocol.Limits;
import org.jspecify.annotations.Nullable;

/**
 * A {@link BatchQueue} that uses Slurm's commands. Pilots are recognized by their job name alone, so a restarted
 * command finds them all again.
 */
public final class SlurmQueue implements BatchQueue {
    /**
     * What to ask of Slurm.
     *
     * @param partition or nothing, to have one chosen
     * @param unitCpus or zero, to go by the partition
     * @param sbatchOptions the user's own, such as an account
     */
    public record Options(
            String jobName,
            PilotStrategy strategy,
            String partition,
            int unitCpus,
            long maxMillis,
            List<String> sbatchOptions) {}

    private static final long MINUTE = 60_000;
    /** By default the backfill scheduler looks every 30 s, and rounds planned starts down to a minute. */
    private static final long HOLE_MARGIN_MILLIS = 90_000;

    private static final long SETTINGS_MILLIS = 10 * MINUTE;

    private static final Set<String> ENDED = Set.of("COMPLETED", "CANCELLED", "PREEMPTED", "TIMEOUT", "DEADLINE");
    private static final Set<String> DIED = Set.of("FAILED", "NODE_FAIL", "BOOT_FAIL", "OUT_OF_MEMORY");
    /** Slurm accepts a request that it can never grant, and leaves it waiting with one of these reasons. */
    private static final Pattern HOPELESS = Pattern.compile(
            "Partition(Config|NodeLimit|TimeLimit)|(QOS|Assoc)Max.*PerJob.*|BadConstraints|Invalid(Account|QOS)");

    private final SlurmCommands commands;
    private final Options options;
    private final PilotFiles files;
    private final LongSupplier clock;
    private String partitionName;
    private @Nullable SlurmSettings settings;
    private long settingsReadAt;

    /** Only a pilot on one node can use a grace time, for the reason that {@link PilotFiles#write} gives. */
    private boolean oneNodeEach;

    /** The clock gives milliseconds since 1970. */
    public SlurmQueue(SlurmCommands commands, Options options, PilotFiles files, LongSupplier clock) {
        this.commands = commands;
        this.options = options;
        this.files = files;
        this.clock = clock;
        this.partitionName = options.partition();
    }

    /** Throws a {@code FavorException} if the options name no partition that will do. */
    @Override
    public BatchQueueSnapshot look() {
        // The pilots are read first, so that one which starts meanwhile is counted twice instead of being missed.
        List<Pilot> pilots = pilots();
        SlurmSettings known = settings();
        SlurmPartition partition = SlurmPartition.read(commands, partitionName);
        int maxNodes = oneNodeEach ? 1 : partition.maxNodes();
        var limits = new PilotRequestLimits(
                options.unitCpus() > 0 ? options.unitCpus() : partition.unitCpus(known.givesWholeNodes(partitionName)),
                Math.min(partition.nodeCpus(), Limits.SLOTS_PER_WORKER),
                (int) Math.min(partition.cpus(), (long) maxNodes * partition.nodeCpus()),
                MINUTE,
                Math.min(options.maxMillis(), partition.maxMillis()));
        return new BatchQueueSnapshot(limits, holes(known, partition), pilots);
    }

    /** Returns the cluster's settings. Whenever it reads them afresh, it checks the partition again. */
    private SlurmSettings settings() {
        long now = clock.getAsLong();
        if (settings == null || now - settingsReadAt >= SETTINGS_MILLIS) {
            String qos = qos();
            SlurmSettings latest = SlurmSettings.read(commands, !qos.isEmpty());
            partitionName = new PartitionChoice(latest, qos).choose(partitionName, options.strategy());
            oneNodeEach = latest.givesGrace(partitionName, qos);
            settings = latest;
            settingsReadAt = now;
        }
        return settings;
    }

    /** Returns the quality of service that pilots ask for, or nothing. */
    private String qos() {
        return options.sbatchOptions().stream()
                .filter(option -> option.matches("(--qos=|-q).+"))
                .reduce((earlier, later) -> later)
                .map(option -> option.replaceFirst("--qos=|-q", ""))
                .or(() -> commands.sbatchDefault("QOS"))
                .orElse("")
                .toLowerCase(Locale.ROOT);
    }

    private List<IdleWindow> holes(SlurmSettings known, SlurmPartition partition) {
        if (options.strategy() != PilotStrategy.ADAPTIVE) {
            return IdleWindow.of(oneNodeEach ? partition.idleCpusByNode() : partition.idleCpus(), new TreeMap<>());
        }
        if (known.hidesJobs()) {
            // Other users' plans show only in the states of the nodes.
            return IdleWindow.of(known.showsPlannedNodes() ? partition.unclaimedCpus() : 0, new TreeMap<>());
        }
        return IdleWindow.of(partition.idleCpus(), schedule());
    }

    @Override
    public String submit(PilotRequest request) {
        List<String> command = new ArrayList<>(List.of("sbatch"));
        command.addAll(options.sbatchOptions());
        command.addAll(oneNodeEach ? List.of("--nodes=1") : List.of());
        command.addAll(List.of(
                "--parsable",
                "--no-requeue",
                "--job-name=" + options.jobName(),
                "--partition=" + partitionName,
                "--ntasks=" + request.cpus() / request.taskCpus(),
                "--cpus-per-task=" + request.taskCpus(),
                "--time=" + request.millis() / MINUTE,
                "--chdir=" + files.logs(),
                "--output=%j.log",
                files.script().toString()));
        // A site's filter may print lines of its own first.
        return commands.run(command).stream()
                .filter(line -> line.matches("[0-9]+(;.*)?"))
                .map(line -> line.replaceFirst(";.*", ""))
                .findFirst()
                .orElseThrow(() -> new BatchQueueException("Slurm's sbatch printed no job id"));
    }

    @Override
    public void cancel(List<String> ids) {
        commands.run(
                Stream.concat(Stream.of("scancel", "--quiet"), ids.stream()).toList());
    }

    /** Cancels all our pilots, including any whose submission was never confirmed. */
    public void cancelAll() {
        commands.run(List.of("scancel", "--quiet", SlurmCommands.ownJobs(), "--name=" + options.jobName()));
    }

    /** The partition's name. If none was given, it is empty until {@link #look} has chosen one. */
    public String partition() {
        return partitionName;
    }

    private List<Pilot> pilots() {
        List<String> command = List.of(
                "squeue", SlurmCommands.ownJobs(), "--all", "--states=all", "--sort=i", "--name=" + options.jobName());
        return commands.table(command, "iTCLVSNr", this::pilot).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private Optional<Pilot> pilot(SlurmOutputRow row) {
        String id = row.text('i');
        Require.that(id.matches("[0-9]+"), "not a job id");
        String word = row.text('T');
        // A submission that Slurm refused is listed as failed, on no node.
        if (ENDED.contains(word) || (word.equals("FAILED") && row.text('N').isEmpty())) {
            return Optional.empty();
        }
        Pilot.State state = Pilot.State.RUNNING;
        String reason = "";
        if (DIED.contains(word)) {
            state = Pilot.State.FAILED;
            reason = "ended as " + word
                    + files.logTail(id).map(said -> ": " + said).orElse("");
        } else if (word.equals("PENDING") && HOPELESS.matcher(row.text('r')).matches()) {
            state = Pilot.State.FAILED;
            reason = "can never start (" + row.text('r')
                    + "): lower --max-cpus or --max-time, or check the sbatch options";
        } else if (word.equals("PENDING")) {
            state = Pilot.State.WAITING;
            reason = row.text('r');
        } else if (word.equals("SUSPENDED")) {
            state = Pilot.State.FAILED;
            reason = "was suspended, and is cancelled to free its memory";
        } else if (word.equals("COMPLETING")) {
            state = Pilot.State.ENDING;
        }
        long now = clock.getAsLong();
        long since = row.moment(state == Pilot.State.WAITING ? 'V' : 'S').orElse(now);
        return Optional.of(
                new Pilot(id, state, row.number('C'), row.span('L').orElse(0), Math.max(0, now - since), reason));
    }

    /** How the partition's free CPUs will change, by its running jobs' limits and the starts that Slurm has planned. */
    private SortedMap<Long, Integer> schedule() {
        SortedMap<Long, Integer> changes = new TreeMap<>();
        List<String> command = List.of("squeue", "--all", "--states=RUNNING,PENDING", "--partition=" + partitionName);
        long now = clock.getAsLong() + HOLE_MARGIN_MILLIS;
        for (Booking job : commands.table(command, "TCSej", Booking::read)) {
            if (job.waits() && (job.start().isEmpty() || job.name().equals(options.jobName()))) {
                continue;
            }
            if (job.waits()) {
                changes.merge(Math.max(0, job.start().getAsLong() - now), -job.cpus(), Integer::sum);
            }
            job.end().ifPresent(end -> changes.merge(Math.max(0, end - now), job.cpus(), Integer::sum));
        }
        return changes;
    }

    private record Booking(boolean waits, int cpus, OptionalLong start, OptionalLong end, String name) {
        static Booking read(SlurmOutputRow row) {
            return new Booking(
                    row.text('T').equals("PENDING"), row.number('C'), row.moment('S'), row.moment('e'), row.text('j'));
        }
    }
}
