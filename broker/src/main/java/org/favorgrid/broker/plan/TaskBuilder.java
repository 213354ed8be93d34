package org.favorgrid.broker.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Glob;
import org.favorgrid.base.LastResultCache;
import org.favorgrid.base.Require;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.SoftwarePlanner;
import org.favorgrid.jobspec.OutputRouting;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.PathMention;
import org.favorgrid.jobspec.shell.ShellAnalysis;
import org.favorgrid.jobspec.shell.ShellReader;
import org.favorgrid.jobspec.shell.ShellSyntaxException;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.store.ManifestCodec;
import org.jspecify.annotations.Nullable;

/**
 * Builds the script, the files and the identity of one task from its description. It throws IllegalArgumentException or
 * ShellSyntaxException for a bad task.
 */
final class TaskBuilder {
    /**
     * A task before it is written to the journal. Its recipe is a hash of its command, transfers, image and options, by which
     * a later run recognizes it.
     *
     * @param mayMove it would do the same under another number
     */
    record Draft(String script, TaskFiles files, long recipe, boolean mayMove) {
        Draft with(String otherScript) {
            return new Draft(otherScript, files, recipe, mayMove);
        }
    }

    /** Finds the files among a command's words. */
    interface Finder {
        TaskFiles find(List<PathMention> mentions, TaskTransfers.Inferred transfers) throws IOException;
    }

    /** The analysis of a command. The task is zero if the analysis holds for any task. */
    private record Read(String command, int task, ShellAnalysis analysis) {}

    private final JobRequest request;
    private final BinaryRequirements binaries;
    final TaskVariables variables;
    private final Optional<SoftwarePlanner> software;
    private final ArrayIndexCheck arrayIndexes;

    private final byte[] options;
    private final MessageDigest digest = Blob.newDigest();
    private final LastResultCache<Manifest, byte[]> storedInputs = new LastResultCache<>(ManifestCodec::encode);
    private final LastResultCache<TaskTransfers, String> storedTransfers =
            new LastResultCache<>(TaskBuilder::checkAndStore);

    /** An engine's command, or a line that is repeated, is read once, unless it depends on its task's number. */
    private @Nullable Read last;

    TaskBuilder(
            JobRequest request,
            JobFolderResolver resolver,
            ScriptWords scripts,
            Optional<SoftwarePlanner> software,
            Consumer<String> notes) {
        this.software = software;
        this.request = request;
        binaries = new BinaryRequirements(resolver);
        variables = new TaskVariables(request, scripts);
        arrayIndexes = new ArrayIndexCheck(request, scripts, notes);
        options = ("\0" + request.setup() + "\0" + request.environment()).getBytes(UTF_8);
        try {
            ShellReader.read(request.setup(), "true", name -> Optional.empty());
        } catch (ShellSyntaxException e) {
            throw new FavorException(String.valueOf(e.getMessage()), e);
        }
    }

    Draft listed(TaskSpec spec, TaskTransfers.Listed transfers, TaskFiles files) {
        software.ifPresent(planner -> planner.addListed(spec, transfers));
        String script = request.setup().isBlank()
                ? transfers.script()
                : "{ " + request.setup() + "\n} || exit\n" + transfers.script();
        return draft(spec, transfers.script(), script, files, false);
    }

    Draft forWindows(TaskSpec spec, TaskFiles files) {
        return draft(spec, spec.profile().shell() + "\n" + spec.command(), spec.command(), files, false);
    }

    Draft inferred(int number, TaskSpec spec, Finder finder) throws IOException {
        var transfers = (TaskTransfers.Inferred) spec.transfers();
        if (spec.profile().hasEngine()) {
            return forEngine(number, spec, transfers, finder);
        }
        if (!spec.script().isEmpty()) {
            return unchecked(number, spec, transfers, finder);
        }
        ShellAnalysis analysis = read(number, spec.line(), spec.command());
        software.ifPresent(planner -> planner.addCommand(spec, spec.command(), analysis));
        return draft(
                spec,
                spec.command(),
                request.withRealFolder(
                        transfers.checkpoint().isEmpty()
                                ? analysis.script()
                                : restartable(number, spec.command(), transfers.checkpoint())),
                checked(spec.line(), spec.command(), finder.find(analysis.mentions(), transfers)),
                !analysis.variablesRead().contains("FAVOR_TASK"));
    }

    /** What a task's line does in its own shell, if it is a line of bash. */
    Optional<ShellAnalysis.Conduct> conduct(int number, TaskSpec spec) {
        return spec.transfers() instanceof TaskTransfers.Inferred inferred
                        && inferred.checkpoint().isEmpty()
                        && spec.script().isEmpty()
                        && spec.profile().isBash()
                ? Optional.of(read(number, spec.line(), spec.command()).conduct())
                : Optional.empty();
    }

    /** The task's script, with bash of our own before its line. */
    String scriptWith(String prelude, int number, TaskSpec spec) {
        return request.withRealFolder(
                ShellReader.read(request.setup(), prelude, spec.command(), name -> variables.value(name, number))
                        .script());
    }

    private TaskFiles checked(int line, String command, TaskFiles files) throws IOException {
        variables.checkScripts(line, files.paths());
        arrayIndexes.checkScripts(command, files.paths());
        return files;
    }

    /** A script that runs as it stands is read only to learn what must travel with it, which in place is nothing. */
    private Draft unchecked(int number, TaskSpec spec, TaskTransfers.Inferred transfers, Finder finder)
            throws IOException {
        String text = spec.script().replace(TaskSpec.SLOT, "1");
        Optional<ShellAnalysis> analysis =
                request.mode() == FolderAccess.Mode.IN_PLACE ? Optional.empty() : analyzeIfValid(number, text);
        if (analysis.isPresent()) {
            variables.checkCommand(spec.line(), text, analysis.get());
            software.ifPresent(planner -> planner.addCommand(spec, text, analysis.get()));
        }
        TaskFiles files = finder.find(analysis.map(ShellAnalysis::mentions).orElse(List.of()), transfers);
        variables.checkScripts(spec.line(), files.paths());
        return draft(spec, spec.command(), request.withRealFolder(spec.script()), files, false);
    }

    /** Bash reports a mistake in such a script when it runs, and only that task fails. */
    private Optional<ShellAnalysis> analyzeIfValid(int number, String script) {
        try {
            return Optional.of(ShellReader.read("", script, name -> variables.value(name, number)));
        } catch (ShellSyntaxException e) {
            return Optional.empty();
        }
    }

    /** What the engine's command names is named for each of its tasks. */
    private Draft forEngine(int number, TaskSpec spec, TaskTransfers.Inferred transfers, Finder finder)
            throws IOException {
        String engine = spec.profile().engine();
        ShellAnalysis analysis = read(number, spec.line(), engine);
        List<PathMention> inLine =
                EngineLinePaths.mentions(spec.command(), spec.parameters().values());
        software.ifPresent(planner -> {
            planner.addCommand(spec, engine, analysis);
            planner.addEngineLine(spec, inLine);
        });
        List<PathMention> mentions = new ArrayList<>(analysis.mentions());
        mentions.addAll(inLine);
        return draft(
                spec,
                engine + "\n" + spec.command(),
                request.withRealFolder(spec.command()),
                checked(spec.line(), engine, finder.find(mentions, transfers)),
                true);
    }

    long key(long secret, Draft draft) {
        return hash(
                ByteBuffer.allocate(16).putLong(secret).putLong(draft.recipe()).array(),
                storedInputs.apply(draft.files().inputs()));
    }

    /** The task's profile, with what its compiled programs need of a worker. */
    TaskProfile profile(TaskProfile described, TaskFiles files) {
        return request.onGrid()
                        && !request.isSubmitted()
                        && !(files.inputs().entries().isEmpty()
                                && files.paths().programs().isEmpty())
                ? binaries.add(described, files)
                : described;
    }

    /** A task that waits to run, with nothing of an earlier run. */
    static TaskRecord record(int number, int part, int phase, TaskSpec spec, Draft draft, long key) {
        TaskFiles files = draft.files();
        return new TaskRecord(
                number,
                spec.line(),
                part,
                phase,
                spec.command(),
                draft.script(),
                spec.parameters(),
                draft.recipe(),
                key,
                files.inputs(),
                files.bytes(),
                files.bulk(),
                files.paths(),
                files.transfers(),
                TaskRecord.State.WAITING,
                0,
                0,
                0);
    }

    private Draft draft(TaskSpec spec, String identity, String script, TaskFiles files, boolean mayMove) {
        Require.that(
                identity.indexOf('\0') < 0
                        && (identity.length() < Limits.COMMAND_BYTES / 3
                                || identity.getBytes(UTF_8).length <= Limits.COMMAND_BYTES),
                "the command holds a NUL, or is longer than the limit of 100 KiB. Move it into a script, or its data into a file.");

        return new Draft(
                script,
                files,
                hash(
                        (identity
                                        + storedTransfers.apply(files.transfers())
                                        + spec.profile().image())
                                .getBytes(UTF_8),
                        options),
                mayMove);
    }

    private static String checkAndStore(TaskTransfers transfers) {
        // It throws past the limit on outputs, which is best learnt now.
        OutputRouting.outputs(transfers);
        // Naming more files, to send or to append to, makes it no other task.
        return TaskRecord.stored(
                transfers instanceof TaskTransfers.Inferred inferred
                        ? new TaskTransfers.Inferred(List.of(), inferred.outputs(), inferred.checkpoint(), List.of())
                        : transfers);
    }

    private ShellAnalysis read(int number, int line, String command) {
        if (last != null && last.command().equals(command) && (last.task() == 0 || last.task() == number)) {
            return last.analysis();
        }
        Set<String> looked = new HashSet<>();
        ShellAnalysis analysis = ShellReader.read(request.setup(), command, name -> {
            looked.add(name);
            return variables.value(name, number);
        });
        Require.that(
                !analysis.conduct().setsStateOnly(),
                "this line only sets shell state, which no other line would see, since each is a task of its own."
                        + " Use --setup COMMAND to run it before every task, or --env NAME=VALUE for a variable. If it is a task as it stands, put it in ( ).");
        variables.checkCommand(line, command, analysis);
        arrayIndexes.checkCommand(command);
        last = looked.contains("FAVOR_TASK") && number == 0
                ? null
                : new Read(command, looked.contains("FAVOR_TASK") ? number : 0, analysis);
        return analysis;
    }

    /**
     * The script for a task with checkpoints. Only the script differs: a file that the line opens with {@code >} is
     * still replaced in the job folder.
     */
    private String restartable(int number, String command, List<String> checkpoint) {
        String line = ShellReader.restartable(
                command,
                target -> checkpoint.stream().anyMatch(glob -> Glob.covers(glob, target.replaceFirst("^\\./", ""))));
        return ShellReader.read(request.setup(), line, name -> variables.value(name, number))
                .script();
    }

    private long hash(byte[] first, byte[] second) {
        digest.update(first);
        return ByteBuffer.wrap(digest.digest(second)).getLong();
    }
}
