package org.favorgrid.client.debug;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.BrokerResources;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.plan.JobPlanner;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.plan.PlanPurpose;
import org.favorgrid.broker.report.JobSummary;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.client.backend.JobBackend;
import org.favorgrid.client.backend.JobRequestFactory;
import org.favorgrid.client.plan.ScratchJournal;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.OptionValue;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.SoftwareCodec;
import org.favorgrid.store.UserEnvironment;
import org.favorgrid.worker.runner.TerminalRunner;

/**
 * A shell in the place of one task. The task is planned as a job of its own, in a journal that is thrown away, and gets its folder and
 * software as any local task does. A {@link TerminalRunner} then runs the shell, and yields no result that could land.
 */
public final class DebugShell {
    /** A grid task has none of the user's variables, but a shell at a terminal needs these. */
    private static final List<String> OF_TERMINAL = List.of("HOME", "TERM", "TMPDIR", "DISPLAY", "XAUTHORITY");

    private static final String SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

    private final FavorHome home;
    private final StoredTask task;
    private final RunSettings settings;
    private final Map<String, String> usersOwn = UserEnvironment.get();
    private final CompletableFuture<Integer> exit = new CompletableFuture<>();

    public DebugShell(FavorHome home, StoredTask task) {
        this.home = home;
        this.task = task;
        settings = task.settings();
    }

    /** Returns the task as a line of bash. */
    public String command() {
        TaskSpec spec = task.spec();
        if (spec.transfers() instanceof TaskTransfers.Listed listed) {
            return listed.script();
        }
        return spec.profile().hasEngine()
                ? "printf '%%s\\n' %s | { %s\n}"
                        .formatted(Texts.quoted(spec.command()), spec.profile().engine())
                : spec.command();
    }

    /** Returns the user's variables that the task had, and that the shell cannot be given as they were. */
    public List<String> differingVariables() {
        return settings.differences(usersOwn);
    }

    /** Ends the shell. Any thread may call it. */
    public void interrupt() {
        exit.complete(JobState.INTERRUPTED.exitStatus());
    }

    /** Runs the shell on this process's standard streams, and returns its exit status. */
    @SuppressWarnings("FutureReturnValueIgnored") // the callback is the point
    public int run(PlanProgress progress) throws IOException, InterruptedException {
        if (!task.spec().profile().shell().runsOnLinux()) {
            throw new FavorException(
                    "task %d is for Windows, so no shell on this machine can stand in its place. `favor logs` shows what it printed, and --only %1$d runs it again."
                            .formatted(task.number()));
        }
        if (!Files.isDirectory(task.folder())) {
            throw new FavorException("the job folder " + task.folder() + " is not on this machine. Put it back there.");
        }
        JobSource source = source();
        JobRequest request = JobRequestFactory.of(source, home);
        try (var scratch = new ScratchJournal(
                request, FileTrees.createPrivate(home.root().resolve("user")), Optional.empty(), true)) {
            Journal journal = scratch.journal();
            JobPlanner planner =
                    scratch.planner(source.tasks().open(position -> 1, request.reach()), new PlanPurpose.Run());
            task.software()
                    .filter(group -> !group.digest().isEmpty())
                    .ifPresent(group -> journal.software().pin(group.image(), group.digest()));
            planner.begin(true, progress);
            var shell = new TerminalRunner(startUp(), exit::complete);
            JobStatus end;
            try (JobBackend backend =
                    JobBackend.forShell(request, journal.folder(), home, progress.notes(), environment(), shell)) {
                var broker = new Broker(
                        request,
                        journal,
                        scratch.view(),
                        backend.user(),
                        BrokerResources.own(request),
                        () -> {},
                        Optional.empty(),
                        Optional.empty());
                broker.start();
                exit.thenRun(() -> broker.stop(JobState.CANCELLED, ""));
                try {
                    backend.connect(broker, journal.profiles().all());
                } finally {
                    end = broker.await();
                }
            }
            if (end.state() != JobState.CANCELLED) {
                throw new FavorException("the shell cannot go on: "
                        + (end.error().isEmpty() ? JobSummary.of(journal, end).strip() : end.error()));
            }
            return exit.join();
        }
    }

    /** The task alone, without the limits and needs that would end the shell or keep it from starting here. */
    private JobSource source() {
        TaskProfile was = task.spec().profile();
        int cpus = was.needs().shape().cpus();
        var needs = new TaskNeeds(new ResourceRequest(cpus, 0, 0, Map.of()), 0, 0, List.of(), "");
        var profile = new TaskProfile(needs, 0, Optional.of(0), Set.of(), 0, was.conditions(), "", was.image());
        TaskSpec spec = task.spec();
        var alone = new TaskSpec(
                spec.line(),
                was.hasEngine() ? command() : spec.command(),
                spec.parameters(),
                spec.transfers(),
                profile);

        Map<String, String> variables = new HashMap<>(Map.of("FAVOR_TASK", "" + task.number()));
        variables.putAll(settings.given());
        usersOwn.forEach((name, value) -> {
            if (settings.passed().containsKey(name)) {
                variables.put(name, value);
            }
        });
        Map<RunOption, List<String>> options = new EnumMap<>(Map.of(
                RunOption.LOCAL, List.of("true"),
                RunOption.JOBS, List.of("" + cpus),
                RunOption.SETUP, List.of(settings.setup()),
                RunOption.ONLY_INPUTS, List.of("" + (settings.mode() == FolderAccess.Mode.ONLY_NAMED)),
                RunOption.ENV,
                        variables.entrySet().stream()
                                .map(pair -> pair.getKey() + "=" + pair.getValue())
                                .toList()));
        if (!was.image().isEmpty()) {
            options.put(RunOption.IMAGE, List.of(was.image()));
            options.put(RunOption.SOFTWARE, settings.softwarePaths());
            // The run has settled which variables its tasks need.
            options.put(
                    RunOption.NO_ENV,
                    usersOwn.keySet().stream()
                            .filter(name -> name.matches("[A-Za-z_]\\w*"))
                            .toList());
        }
        Map<RunOption, List<OptionValue>> values = new EnumMap<>(RunOption.class);
        options.forEach((option, texts) -> values.put(
                option,
                texts.stream()
                        .map(text -> OptionValue.of(option, text, task.folder()))
                        .toList()));
        return new JobSource(
                task.folder(),
                "-- " + task.job(),
                task.job(),
                new JobOptions(values),
                settings.mode() == FolderAccess.Mode.LISTED,
                (numbers, reach) -> JobDescription.of("job " + task.job(), List.of(alone)));
    }

    /** Returns the variables that the task had before the job's own were added. An image has its own. */
    private Map<String, String> environment() throws IOException {
        Map<String, String> environment = new HashMap<>(usersOwn);
        if (!settings.onGrid()) {
            environment.keySet().removeIf(RunSettings::isOfSoftware);
            environment.putAll(settings.software());
            return environment;
        }
        environment.keySet().retainAll(OF_TERMINAL);
        environment.put("LANG", "C.UTF-8");
        // Software travels to the path that it has here, so its variables are all that it takes.
        Software software = task.software().isEmpty()
                ? Software.NONE
                : SoftwareCodec.decode(task.software().get().entry().forOwnLab().array());
        software.variables()
                .forEach(pair ->
                        environment.put(StringUtils.substringBefore(pair, '='), StringUtils.substringAfter(pair, '=')));
        List<String> path = new ArrayList<>(software.path().isEmpty() ? List.of(SYSTEM_PATH) : software.path());
        path.replaceAll(folder -> folder.equals(Software.WORKERS_PATH) ? SYSTEM_PATH : folder);
        environment.put("PATH", String.join(":", path));
        return environment;
    }

    /** Returns the bash that the shell runs first. */
    private String startUp() {
        return """
                unset HISTFILE
                export TERM=%s
                PS1='task %d:\\W\\$ '
                __favor_command=%s
                eval -- %s
                task() ( eval -- "$__favor_command" )
                history -s -- %s
                """.formatted(
                        Texts.quoted(usersOwn.getOrDefault("TERM", "dumb")),
                        task.number(),
                        Texts.quoted(command()),
                        Texts.quoted(settings.setup()),
                        // A line with a control character would reach the terminal as it is.
                        command().matches("\\P{Cntrl}*") ? "\"$__favor_command\"" : "task");
    }
}
