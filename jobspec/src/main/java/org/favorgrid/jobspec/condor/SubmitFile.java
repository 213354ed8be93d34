package org.favorgrid.jobspec.condor;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.windows.ShellChoice;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.TaskShell;
import org.jspecify.annotations.Nullable;

/**
 * Reads an HTCondor submit file as a job description. Each of HTCondor's jobs becomes a task, which is made only when
 * it is asked for.
 */
public final class SubmitFile implements JobDescription {
    private final String label;
    private final SubmitContext context;
    private final SubmitWarnings notes = new SubmitWarnings();
    private final UnsupportedCommandCheck unsupported = new UnsupportedCommandCheck(notes);
    private final Macros macros;
    private final StatementReader statements;
    private final SubmitEnvironment variables;

    /** Keys that have been set since a job was last checked. */
    private final Set<String> unchecked = new LinkedHashSet<>();

    private @Nullable QueueStatement queue;
    private QueueStatement.Item item = new QueueStatement.Item(0, "");
    private int step;
    private int clustersBegun;
    private int cluster;
    private long process;
    private String executable = "";
    private boolean ended;

    /** The last profile, and what was read to make it. Most jobs share one, and expressions are dear to read. */
    private @Nullable SubmitCommandLookup profiled;

    private TaskProfile profile = TaskProfile.PLAIN;

    /** Each takes thousands of evaluations to work out. */
    private final Map<JobPolicyExpressions, JobPolicyExpressions.Effect> policies = new LruMap<>(Limits.PARTS);

    private SubmitFile(Path file, SubmitContext context) throws IOException {
        label = file.toString();
        this.context = context;
        macros = new Macros(context.jobFolder(), context.environment(), notes);
        variables = new SubmitEnvironment(context.environment(), notes);
        statements = new StatementReader(context.jobFolder(), macros, unsupported, notes);
        macros.define(new MacroDefinition("SUBMIT_FILE", label, statements.enter(file, label, 0)));
    }

    public static JobDescription open(Path file, SubmitContext context) throws IOException {
        return new SubmitFile(file, context);
    }

    /** Whether its first job gets all of the user's variables, so that the file must stay in the user's own lab. */
    public static boolean givesWholeEnvironment(Path file, Path jobFolder, Map<String, String> environment)
            throws IOException {
        try (var first =
                new SubmitFile(file, new SubmitContext(jobFolder, environment, position -> 1, JobReach.THIS_MACHINE))) {
            return first.next().isPresent() && first.variables.givesAll().isPresent();
        }
    }

    @Override
    public String label() {
        return label;
    }

    @Override
    public List<String> notes() {
        return notes.all();
    }

    @Override
    public Optional<TaskSpec> next() throws IOException {
        while (!ended) {
            QueueStatement current = queue;
            if (current != null && step < current.count()) {
                TaskSpec task = current.location().blame("", () -> task(current));
                step++;
                process++;
                return Optional.of(task);
            }
            if (current != null && current.items().hasNext()) {
                item = current.items().next();
                step = 0;
            } else {
                advance();
            }
        }
        return Optional.empty();
    }

    @Override
    public void close() throws IOException {
        closeItems();
        statements.close();
    }

    private void closeItems() {
        if (queue != null) {
            queue.closer().run();
        }
    }

    private void advance() throws IOException {
        closeItems();
        macros.enter(Map.of());
        Optional<QueueStatement> next = statements.nextQueue();
        if (next.isEmpty()) {
            if (queue == null) {
                throw problem(0, "it has no queue statement, and so no tasks. End it with a line that says `queue`");
            }
            statements
                    .defined()
                    .forEach(definition ->
                            notes.add(SubmitWarnings.Kind.TOO_LATE, definition.location(), definition.name()));
            unsupported.noteTheUnused();
            ended = true;
            return;
        }
        queue = next.get();
        step = queue.count();
        statements.defined().forEach(definition -> unchecked.add(Macros.key(definition.name())));
        queue.variables().stream()
                .map(Macros::key)
                .filter(UnsupportedCommandCheck::isUnsupported)
                .forEach(unchecked::add);
        String program = macros.written("executable").map(MacroDefinition::text).orElse("");
        if (clustersBegun == 0 || (process > 0 && !program.equals(executable))) {
            cluster = context.clusters().applyAsInt(clustersBegun++);
            process = 0;
        }
        executable = program;
    }

    private TaskSpec task(QueueStatement current) {
        Map<String, String> parameters = enter(current);
        var job = new SubmitCommandLookup(macros);
        job.get(SubmitCommand.UNIVERSE).ifPresent(SubmitFile::refuseOtherUniverses);
        unchecked.forEach(key -> unsupported.check(key, macros));
        unchecked.clear();
        job.get(SubmitCommand.LOG)
                .filter(log -> !log.text().equals("/dev/null"))
                .ifPresent(log -> notes.add(SubmitWarnings.Kind.NO_EVENT_LOG, log.location(), log.text()));
        if (profiled == null || !profiled.stillHolds()) {
            var asked = new SubmitCommandLookup(macros);
            profile = withShell(
                    new SubmitRequirements(asked, unsupported, notes, policies)
                            .profile(SubmitImage.reference(asked, context.jobFolder(), notes)),
                    asked);
            profiled = asked;
        }
        var onWorker = new SubmitCommandLookup(macros, profile.shell().runsOnWindows());
        var script = new SubmitScript(onWorker, current.location(), context, variables.of(onWorker), notes);
        if (context.reach() == JobReach.ANY_LAB && variables.givesAll().isPresent()) {
            throw variables
                    .givesAll()
                    .get()
                    .problem(
                            "it would give your whole environment, with any secrets, to other labs. Name the variables, as in getenv = PATH, LANG, or pass --home-only");
        }
        return new TaskSpec(current.location().outermost(), script.command(), parameters, script.transfers(), profile);
    }

    /** HTCondor would assume the system from which the job is submitted. Here, unless the requirements name one, the executable tells. */
    private TaskProfile withShell(TaskProfile plain, SubmitCommandLookup job) {
        TaskShell shell = context.shell()
                .over(ShellChoice.requiredBy(plain.needs().requirements())
                        .filter(required -> required != TaskShell.BASH_OR_CMD)
                        .orElseGet(() -> plain.image().isEmpty()
                                        && job.read(
                                                        SubmitCommand.EXECUTABLE,
                                                        path -> ShellChoice.isWindowsProgram(context.jobFolder()
                                                                .resolve(path.replace('\\', '/'))))
                                                .orElse(false)
                                ? TaskShell.CMD
                                : TaskShell.BASH));
        Require.that(
                shell == TaskShell.BASH || plain.image().isEmpty(),
                "the job is for Windows, whose workers run no containers. Remove the image");
        return plain.with(plain.needs().with(shell));
    }

    /** Sets the job's own macros, and returns its parameters. */
    private Map<String, String> enter(QueueStatement current) {
        Map<String, MacroDefinition> own = new HashMap<>();
        BiConsumer<String, Object> set = (name, value) ->
                own.put(Macros.key(name), new MacroDefinition(name, value.toString(), current.location()));
        set.accept("cluster", cluster);
        set.accept("clusterid", cluster);
        set.accept("process", process);
        set.accept("procid", process);
        set.accept("jobid", cluster + "." + process);
        set.accept("step", step);
        set.accept("itemindex", item.index());
        set.accept("row", item.index());
        Map<String, String> parameters = new LinkedHashMap<>();
        List<String> values = current.values(item);
        for (int i = 0; i < current.variables().size(); i++) {
            parameters.put(current.variables().get(i), values.get(i));
        }
        if (parameters.containsValue("")
                || item.row().startsWith("#")
                || item.row().startsWith("\"")
                || item.row().endsWith(",")) {
            notes.add(SubmitWarnings.Kind.ODD_ITEM, current.location(), "'" + item.row() + "'");
        }
        parameters.forEach(set);
        parameters.putIfAbsent("Process", Long.toString(process));
        macros.enter(own);
        return parameters;
    }

    private static void refuseOtherUniverses(MacroDefinition universe) {
        String name = universe.text().toLowerCase(Locale.ROOT);
        if (!List.of("vanilla", "container", "docker").contains(name)) {
            throw universe.problem(SubmitValues.complaint(
                    universe.text(), "vanilla, container or docker, the universes that are supported"));
        }
    }
}
