package org.favorgrid.broker.describe.condor;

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
import org.favorgrid.broker.describe.Description;
import org.favorgrid.broker.describe.Profile;
import org.favorgrid.broker.describe.Reach;
import org.favorgrid.broker.describe.TaskSpec;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Lru;
import org.jspecify.annotations.Nullable;

/** The jobs of a submit file, each made only when it is asked for. */
public final class SubmitFile implements Description {
    private final String label;
    private final Submission submission;
    private final Notes notes = new Notes();
    private final Vocabulary vocabulary = new Vocabulary(notes);
    private final Macros macros;
    private final Statements statements;
    private final Variables variables;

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
    private @Nullable Job profiled;

    private Profile profile = Profile.PLAIN;

    /** Each takes thousands of evaluations to work out. */
    private final Map<Policy, Policy.Effect> policies = new Lru<>(Limits.PARTS);

    private SubmitFile(Path file, Submission submission) throws IOException {
        label = file.toString();
        this.submission = submission;
        macros = new Macros(submission.jobFolder(), submission.environment(), notes);
        variables = new Variables(submission.environment(), notes);
        statements = new Statements(submission.jobFolder(), macros, vocabulary, notes);
        macros.define(new Setting("SUBMIT_FILE", label, statements.enter(file, label, 0)));
    }

    public static Description open(Path file, Submission submission) throws IOException {
        return new SubmitFile(file, submission);
    }

    /** Whether its first job gets all of the user's variables, so that the file must stay in the user's own lab. */
    public static boolean givesWholeEnvironment(Path file, Path jobFolder, Map<String, String> environment)
            throws IOException {
        try (var first =
                new SubmitFile(file, new Submission(jobFolder, environment, position -> 1, Reach.THIS_MACHINE))) {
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
                TaskSpec task = current.place().blame("", () -> task(current));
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
            statements.defined().forEach(setting -> notes.add(Notes.Kind.TOO_LATE, setting.place(), setting.name()));
            vocabulary.noteTheUnused();
            ended = true;
            return;
        }
        queue = next.get();
        step = queue.count();
        statements.defined().forEach(setting -> unchecked.add(Macros.key(setting.name())));
        queue.variables().stream()
                .map(Macros::key)
                .filter(Vocabulary::isLacking)
                .forEach(unchecked::add);
        String program = macros.written("executable").map(Setting::text).orElse("");
        if (clustersBegun == 0 || (process > 0 && !program.equals(executable))) {
            cluster = submission.clusters().applyAsInt(clustersBegun++);
            process = 0;
        }
        executable = program;
    }

    private TaskSpec task(QueueStatement current) {
        Map<String, String> parameters = enter(current);
        var job = new Job(macros);
        job.get(Command.UNIVERSE).ifPresent(SubmitFile::refuseOtherUniverses);
        unchecked.forEach(key -> vocabulary.check(key, macros));
        unchecked.clear();
        job.get(Command.LOG)
                .filter(log -> !log.text().equals("/dev/null"))
                .ifPresent(log -> notes.add(Notes.Kind.NO_EVENT_LOG, log.place(), log.text()));
        var launch = new Launch(job, current.place(), submission, variables.of(job), notes);
        if (submission.reach() == Reach.ANY_LAB && variables.givesAll().isPresent()) {
            throw variables
                    .givesAll()
                    .get()
                    .problem(
                            "it would give your whole environment, with any secrets, to other labs. Name the variables, as in getenv = PATH, LANG, or pass --home-only");
        }
        if (profiled == null || !profiled.stillHolds()) {
            var asked = new Job(macros);
            profile = new Demands(asked, vocabulary, notes, policies).profile();
            profiled = asked;
        }
        return new TaskSpec(current.place().outermost(), launch.command(), parameters, launch.transfers(), profile);
    }

    /** Sets the job's own macros, and returns its parameters. */
    private Map<String, String> enter(QueueStatement current) {
        Map<String, Setting> own = new HashMap<>();
        BiConsumer<String, Object> set =
                (name, value) -> own.put(Macros.key(name), new Setting(name, value.toString(), current.place()));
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
            notes.add(Notes.Kind.ODD_ITEM, current.place(), "'" + item.row() + "'");
        }
        parameters.forEach(set);
        parameters.putIfAbsent("Process", Long.toString(process));
        macros.enter(own);
        return parameters;
    }

    private static void refuseOtherUniverses(Setting universe) {
        String name = universe.text().toLowerCase(Locale.ROOT);
        if (name.equals("docker") || name.equals("container")) {
            throw universe.problem(Vocabulary.NO_CONTAINERS);
        }
        if (!name.equals("vanilla")) {
            throw universe.problem(Values.complaint(universe.text(), "vanilla, the only universe that is supported"));
        }
    }
}
