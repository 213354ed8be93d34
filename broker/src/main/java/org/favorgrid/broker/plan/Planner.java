package org.favorgrid.broker.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.shell.Mention;
import org.favorgrid.broker.shell.Reading;
import org.favorgrid.broker.shell.ShellReader;
import org.favorgrid.broker.shell.ShellSyntaxException;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Require;
import org.favorgrid.protocol.Texts;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.Listings;

/** Writes a run's tasks into the journal, in one transaction, so that a bad list changes nothing. */
public final class Planner {
    /**
     * What was planned.
     *
     * @param resumed results of earlier runs could be kept
     * @param notes things that the user may not expect
     */
    public record Plan(int total, int kept, boolean resumed, List<String> notes) {}

    private static final int MOST_NOTES = 5;
    private static final Pattern ORDERS_TEXT = Pattern.compile("\\b(sort|join|comm|ls)\\b");

    private static final Pattern LOOKS_AROUND = Pattern.compile(
            "\\b(ls|find|du)( +-\\w+)* *($|[|;>)])|\\b(ls|find|du|tar|zip|grep|rsync)\\b[^|;&]* \\./?( |$)");
    private static final Pattern WRITES_SCRATCH = Pattern.compile("> *\"?(~|\\$HOME|\\$\\{HOME}|/tmp)/");

    private final JobRequest request;
    private final Journal journal;
    private final TaskList list;
    private final JobHeader header;
    private final boolean resumed;
    private final HomeFolder home;
    private final InputFinder inputs;
    private final Variables variables;
    private final Freshness freshness;
    private final Set<String> notes = new LinkedHashSet<>();
    private final byte[] options;
    private final MessageDigest digest = Blob.newDigest();
    private Optional<String> collation;
    private boolean asksWhereItIs;

    private Planner(JobRequest request, Journal journal, TaskList list, DigestCache digests, boolean hashing)
            throws IOException {
        this.request = request;
        this.journal = journal;
        this.list = list;
        Optional<JobStatus> last = journal.status();
        resumed = hashing
                && last.isPresent()
                && request.start() != JobRequest.Start.FRESH
                && (request.start() == JobRequest.Start.RESUME || last.get().state() != JobState.SUCCEEDED);
        long now = System.currentTimeMillis();
        if (!resumed) {
            journal.startAfresh(request.folder(), request.source(), now);
        }
        header = journal.beginRun(request.name(), request.onGrid(), request.homeOnly(), now);
        home = new HomeFolder(request.folder(), request.folderAlias());
        var catalogue = new Catalogue(request, home, journal.files(), digests, header.run(), hashing, this::note);
        inputs = new InputFinder(request, home, catalogue);
        variables = new Variables(request);
        collation = variables.collationLeftAtHome();
        freshness = new Freshness(journal, request.folder());
        options = ("\0" + request.setup() + "\0" + request.environment() + "\0" + request.outputs()).getBytes(UTF_8);
        if (Path.of(request.source()).startsWith(request.folder())) {
            // The list is a program that the job runs.
            String path = request.folder().relativize(Path.of(request.source())).toString();
            catalogue.note(path, home.state(path));
            catalogue.markProgram(path);
        }
    }

    /** The caller commits. */
    public static Plan plan(JobRequest request, Journal journal, TaskList list) throws IOException {
        return plan(request, journal, list, true);
    }

    /** Plans a fresh run without reading any file's bytes, so the journal is good only for showing. */
    public static Plan preview(JobRequest request, Journal journal, TaskList list) throws IOException {
        return plan(request, journal, list, false);
    }

    private static Plan plan(JobRequest request, Journal journal, TaskList list, boolean hashing) throws IOException {
        try (var digests = new DigestCache(request.stateFolder().resolve("user/digests.db"))) {
            return new Planner(request, journal, list, digests, hashing).run();
        }
    }

    private Plan run() throws IOException {
        try {
            ShellReader.read(request.setup(), "true", name -> Optional.empty());
        } catch (ShellSyntaxException e) {
            throw new FavorException(String.valueOf(e.getMessage()), e);
        }
        journal.tasks().beginPlan();
        int total = 0;
        int kept = 0;
        boolean spooled = spool();
        for (Optional<TaskList.Line> next = next(spooled, 0);
                next.isPresent();
                next = next(spooled, next.get().number())) {
            TaskList.Line line = next.get();
            try {
                Require.that(
                        ++total <= Limits.TASKS, "the list has more than the limit of 100,000,000 tasks. Split it.");
                TaskRecord task = task(total, line);
                journal.tasks().add(task);
                kept += task.isFinal() ? 1 : 0;
            } catch (ShellSyntaxException | IllegalArgumentException e) {
                throw list.problem(line.number(), String.valueOf(e.getMessage()));
            } catch (IOException e) {
                throw list.problem(
                        line.number(),
                        "cannot read an input: " + FileTrees.describe(e) + ". Make it readable, or move it away.");
            }
        }
        if (total == 0) {
            throw new FavorException(list.label() + " holds no command. Write one shell command a line.");
        }
        journal.tasks().endPlan();
        journal.files().dropOlderThan(header.run());
        journal.planned(total, kept, asksWhereItIs || home.sawOwnPath);
        return new Plan(total, kept, resumed, List.copyOf(notes));
    }

    /** Which files count as the job's own depends on all of the list, so a job that has written any reads it through first. */
    private boolean spool() throws IOException {
        if (!journal.files().hasWrittenAnything()) {
            return false;
        }
        journal.files().beginSpool();
        for (Optional<TaskList.Line> line = list.next(); line.isPresent(); line = list.next()) {
            journal.files().spool(line.get().number(), line.get().command());
        }
        journal.files().endSpool();
        return true;
    }

    private Optional<TaskList.Line> next(boolean spooled, int afterLine) throws IOException {
        return spooled
                ? journal.files().spooled(afterLine).map(line -> new TaskList.Line(line.getKey(), line.getValue()))
                : list.next();
    }

    private TaskRecord task(int number, TaskList.Line line) throws IOException {
        String command = line.command();
        Reading reading = read(number, command);
        InputFinder.Files files = inputs.find(number, reading.mentions());
        long recipe = hash(command.getBytes(UTF_8), options);
        long key = hash(
                ByteBuffer.allocate(16).putLong(header.secret()).putLong(recipe).array(),
                Listings.encode(files.inputs()));
        Optional<TaskRecord> before = resumed
                ? journal.tasks()
                        .claimPrevious(recipe, number, !reading.variablesRead().contains("FAVOR_TASK"))
                : Optional.empty();
        boolean stands = before.isPresent() && freshness.stillStands(before.get(), files.inputs());
        return new TaskRecord(
                number,
                line.number(),
                command,
                withRealFolder(reading.script()),
                recipe,
                key,
                // What it ran on, so that a file which changes and changes back does not count.
                stands ? before.get().inputs() : files.inputs(),
                files.bytes(),
                files.bulk(),
                files.named(),
                files.appends(),
                files.logs(),
                stands ? before.get().state() : TaskRecord.State.WAITING,
                before.map(TaskRecord::attempts).orElse(0),
                stands ? before.get().result() : 0);
    }

    private Reading read(int number, String command) {
        Reading reading = ShellReader.read(request.setup(), command, name -> variables.value(name, number));
        Require.that(
                !reading.setsStateOnly(),
                "this line only sets shell state, which no other line would see, since each is a task of its own."
                        + " Use --setup COMMAND to run it before every task, or --env NAME=VALUE for a variable.");
        variables.leftAtHome(reading.variablesRead()).ifPresent(name -> {
            throw new IllegalArgumentException(
                    "the command reads $%s, which is set here but does not travel to workers. Add --env %s to send it."
                            .formatted(name, name));
        });
        if (collation.isPresent() && ORDERS_TEXT.matcher(command).find()) {
            note("workers order text by its bytes, not by your locale; --env " + collation.get() + " sends yours");
            collation = Optional.empty();
        }
        if (command.length() < 1000
                && !request.inputs().contains(".")
                && LOOKS_AROUND.matcher(command).find()
                && reading.mentions().stream().noneMatch(mention -> mention.use() == Mention.Use.CD)) {
            note("a task sees only the files that it names, and not all of the current folder; -i . sends all");
        }
        if (request.onGrid()
                && command.indexOf('>') >= 0
                && WRITES_SCRATCH.matcher(command).find()
                && !command.contains(request.folder().toString())) {
            note("on a worker, ~ and /tmp are scratch space; only files in the job folder come back");
        }
        asksWhereItIs |= reading.asksWhereItIs();
        return reading;
    }

    /** Workers know the job folder by its real path alone. */
    private String withRealFolder(String script) {
        String alias = request.folderAlias();
        return alias.equals(request.folder().toString()) || !script.contains(alias)
                ? script
                : Texts.pathMention(alias)
                        .matcher(script)
                        .replaceAll(Matcher.quoteReplacement(request.folder().toString()));
    }

    private void note(String note) {
        if (notes.size() < MOST_NOTES) {
            notes.add(note);
        }
    }

    private long hash(byte[] first, byte[] second) {
        digest.update(first);
        return ByteBuffer.wrap(digest.digest(second)).getLong();
    }
}
