package org.favorgrid.broker.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.usage.ManifestLookup;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Looks at the job folder to decide what becomes of each of one task's outputs. It changes nothing. */
final class OutputPlanner {
    /**
     * An output that may be put in the job folder.
     *
     * @param output the output, with its real path in the job folder
     * @param same whether the job folder already has this content at that path
     * @param wasSeen whether the task saw the file, so that the mode which it returns is the file's own
     * @param created whether nothing was at that path before this job
     */
    record Move(ManifestEntry output, FileState state, boolean same, boolean wasSeen, boolean created) {}

    /**
     * The values that all planners of one run share.
     *
     * @param since gives, for a task's number, the time in milliseconds since 1970 after which a change in the job
     *     folder is an edit that the task did not see
     * @param redoing whether a broker that was killed may have placed the outputs already
     */
    record Context(
            JobRequest request,
            Journal journal,
            FolderView view,
            ManifestLookup inputs,
            IntToLongFunction since,
            boolean redoing) {}

    private static final int ROOM_FOR_TRASH = 256;

    final List<Move> moves = new ArrayList<>();
    final List<ManifestEntry> appends = new ArrayList<>();

    /**
     * The outputs at hidden paths that the task could not see and that nobody named. They are kept aside, and do not
     * fail the task.
     */
    final List<ManifestEntry> hidden = new ArrayList<>();

    /** The message for the first output that a task in another lab is not allowed to make. */
    private Optional<String> forbidden = Optional.empty();

    /** The first reason that fails the task. */
    Optional<String> refusal = Optional.empty();

    /** A path that another task had already written, in a job whose own rules let the last writer win. */
    Optional<String> overwritten = Optional.empty();

    private final Context context;
    private final JobRequest request;
    private final Journal journal;
    private final TaskRecord task;
    private final boolean otherLab;
    private final Function<String, Optional<ManifestEntry>> inputs;
    private final Set<String> named;
    private final List<String> declared;
    private final boolean listed;

    /**
     * Whether this planner only finds out which paths the task may write, without reading contents or planning moves.
     */
    private final boolean permissionsOnly;

    private final NavigableMap<String, ManifestEntry> outputs;
    private final OutputFolderResolver folders;
    private final Map<Path, Boolean> writableFolders = new HashMap<>();

    OutputPlanner(Context context, TaskRecord task, NavigableMap<String, ManifestEntry> outputs, boolean otherLab)
            throws IOException {
        this(context, task, outputs, otherLab, false);
    }

    private OutputPlanner(
            Context context,
            TaskRecord task,
            NavigableMap<String, ManifestEntry> outputs,
            boolean otherLab,
            boolean permissionsOnly)
            throws IOException {
        this.context = context;
        this.permissionsOnly = permissionsOnly;
        request = context.request();
        journal = context.journal();
        this.task = task;
        this.otherLab = otherLab;
        this.named = new HashSet<>(task.paths().named());
        this.outputs = outputs;
        folders = new OutputFolderResolver(
                request.storage(), outputs, path -> isNamed(path) || seesAll(path), journal.outside());
        inputs = context.inputs().of(task.inputs());
        listed = task.transfers() instanceof TaskTransfers.Listed;
        declared = task.transfers() instanceof TaskTransfers.Inferred inferred ? inferred.outputs() : List.of();
        for (ManifestEntry output : outputs.values()) {
            if (refusal.isEmpty()
                    && (isDeclared(output.path()) || (declared.isEmpty() && !JobPaths.isOutside(output.path())))) {
                refusal = inspect(output);
            }
        }
    }

    /**
     * Returns why another lab may not leave these outputs, if it may not. A full plan is made only if one of them is forbidden, to see
     * whether an earlier one fails the task anyway.
     */
    static Optional<String> forbiddenOutput(
            Context context, TaskRecord task, NavigableMap<String, ManifestEntry> outputs) throws IOException {
        return new OutputPlanner(context, task, outputs, true, true).forbidden.isEmpty()
                ? Optional.empty()
                : new OutputPlanner(context, task, outputs, true, false).forbidden;
    }

    private Optional<String> inspect(ManifestEntry returned) throws IOException {
        boolean deletion = returned.kind() == ManifestEntry.Kind.DELETED;
        Optional<String> folder = folders.of(JobPaths.parent(returned.path()));
        if (folder.isEmpty()) {
            // A deletion below a folder that the task replaced is skipped. That file goes with the old folder, and must
            // not be reached through whatever replaces the folder.
            return deletion
                    ? Optional.empty()
                    : Optional.of(JobPaths.forUser(returned.path())
                            + " is not inside the job folder: a file, or a link that leads out, is on the way to it");
        }
        String path = JobPaths.child(folder.get(), JobPaths.name(returned.path()));
        if (JobPaths.isOutside(path) && !path.equals(returned.path())) {
            // Through a link to the job folder, any name can come first.
            return Optional.of(
                    "it left a path with a name that FavorGrid reserves: " + Texts.brief(returned.path(), 100));
        }
        ManifestEntry output = returned.at(path);
        if (Stream.of(request.folder(), request.storage().root())
                .anyMatch(root -> (root + "/" + path).getBytes(UTF_8).length > Limits.PATH_CHARS - ROOM_FOR_TRASH)) {
            return Optional.of("it left a path that is too long for the job folder: " + Texts.brief(path, 100));
        }
        boolean isNamed = isNamed(path);
        if (request.isOurState(path) || (!isNamed && (listed ? JobPaths.isHidden(path) : request.isWithheld(path)))) {
            hidden.add(returned);
            return Optional.empty();
        }
        if (output.kind() == ManifestEntry.Kind.LINK
                && otherLab
                && !OtherLabOutputRules.allowsLink(request, task, output)) {
            return forbid(
                    "%s is a link to %s, outside the job folder, which another lab may make only if the command names that"
                            .formatted(JobPaths.forUser(path), output.target()));
        }
        Path file = request.storage().locate(path);
        FileState state = folders.isUnderNewFolder(returned.path()) ? FileState.MISSING : FileState.of(file);
        boolean append = output.kind() == ManifestEntry.Kind.APPENDED;
        if (otherLab && !listed) {
            Optional<String> why = OtherLabOutputRules.refusal(context, output, state, isNamed, inputs);
            if (why.isPresent()) {
                return forbid(why.get());
            }
        }
        if (output.kind() == ManifestEntry.Kind.FOLDER
                && state.type() == FileState.Type.LINK
                && !isNamed
                && !seesAll(path)
                && (Files.isDirectory(file)
                        || request.storage().linkedFolder(path).isPresent())) {
            // The task made a folder where the user has a link to one. The files that it put there are checked one by
            // one.
            return Optional.empty();
        }
        if (state.type() == FileState.Type.SPECIAL
                || (append && state.exists() && state.type() != FileState.Type.FILE)) {
            return Optional.of(JobPaths.forUser(path) + " is not a regular file at home");
        }
        if (output.kind() == ManifestEntry.Kind.FOLDER && state.type() != FileState.Type.FOLDER) {
            folders.made.add(returned.path());
        }
        return permissionsOnly ? Optional.empty() : plan(output, file, state, isNamed);
    }

    /** Plans the move or append of an output that the task may write, and returns why it fails the task, if it does. */
    private Optional<String> plan(ManifestEntry output, Path file, FileState state, boolean isNamed)
            throws IOException {
        String path = output.path();
        boolean append = output.kind() == ManifestEntry.Kind.APPENDED;
        Optional<FileTable.Written> written = journal.files().written(path);
        boolean wasSeen = seesAll(path) || (!listed && inputs.apply(path).isPresent());
        if (state.type() == FileState.Type.FOLDER) {
            return inspectFolder(output, state, isNamed || wasSeen, written);
        }
        if (!isWritable(file, state, wasSeen || written.isPresent(), append)) {
            return Optional.of("you may not write "
                    + (JobPaths.isOutside(path) ? JobPaths.forUser(path) : path + " in the job folder")
                    + "; mend its permissions, or its folder's");
        }
        String now = append && state.exists() ? "unread" : content(path, file, state, written, output);
        boolean changes = !output.content().equals(now);
        if (changes && state.exists() && path.equals(request.description())) {
            return Optional.of("it would change " + path + ", which describes the job; write to another name");
        }
        OptionalInt writer = written.map(was -> journal.tasks().decidedBy(was.attempt()))
                .filter(other -> other.isPresent()
                        && other.getAsInt() != task.number()
                        && journal.tasks().find(other.getAsInt()).orElseThrow().phase() == task.phase())
                .orElse(OptionalInt.empty());
        if (listed && writer.isPresent() && changes) {
            overwritten = Optional.of(path);
        }
        boolean ours = written.filter(was -> was.content().equals(now)).isPresent();
        boolean edited = !append && !ours && !context.redoing() && isEdited(file, state);
        var facts = new OutputRules.Facts(
                task.number(),
                output,
                now,
                isNamed || wasSeen || listed,
                edited,
                ours,
                task.paths().writes().contains(path) || isDeclared(path),
                listed
                        ? OptionalInt.empty()
                        : writer.isEmpty()
                                        && edited
                                        && !changes
                                        && context.view().isChanging()
                                ? OptionalInt.of(0)
                                : writer,
                append ? OptionalInt.empty() : journal.appends().firstAppender(path, task.phase()));
        if (append) {
            appends.add(output);
        } else {
            moves.add(new Move(
                    output,
                    state,
                    !changes,
                    wasSeen,
                    written.map(FileTable.Written::created).orElse(!state.exists())));
        }
        return OutputRules.refusal(facts);
    }

    private Optional<String> forbid(String why) {
        forbidden = Optional.of(why);
        return forbidden;
    }

    /** Returns whether the task was shown whatever is at the path, even if the path is not named. */
    private boolean seesAll(String path) {
        return JobPaths.isOutside(path)
                ? context.view().outside().shows(path)
                : request.mode() == FolderAccess.Mode.WHOLE
                        && !otherLab
                        && !request.isWithheld(path)
                        && !context.view().isIgnored(path);
    }

    /**
     * Returns whether the file has changed since the task could have seen it. The folder may be on a server whose clock
     * is ahead, so a change that seems late is compared with the time of a file that is made now.
     */
    private boolean isEdited(Path file, FileState state) throws IOException {
        long since = TimeUnit.MILLISECONDS.toNanos(context.since().applyAsLong(task.number()));
        if (state.changed() < since) {
            return false;
        }
        Path probe = file.resolveSibling(journal.folder().temporaryName());
        try {
            FileTrees.delete(probe);
            long ahead = FileState.of(Files.write(probe, new byte[0])).changed()
                    - TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
            return state.changed() >= since + Math.max(0, ahead);
        } finally {
            Files.deleteIfExists(probe);
        }
    }

    /**
     * Returns whether bash could have written the file. Unless the output is an append, the mode of the user's own file
     * is ignored if the task saw the file or the job wrote it.
     */
    private boolean isWritable(Path file, FileState state, boolean known, boolean append) throws IOException {
        return writableFolders.computeIfAbsent(requireNonNull(file.getParent()), OutputPlanner::mayWriteIn)
                && (state.type() != FileState.Type.FILE
                        || Files.isWritable(file)
                        || (known
                                && !append
                                && Files.getOwner(file)
                                        .equals(Files.getOwner(journal.folder().root()))));
    }

    /** A missing folder is made in the nearest one above it. */
    private static boolean mayWriteIn(Path folder) {
        return Files.isDirectory(folder) ? Files.isWritable(folder) : mayWriteIn(requireNonNull(folder.getParent()));
    }

    /**
     * Plans an output whose path is a folder in the job folder, and returns why it fails the task, if it does. That
     * folder stays, or is removed once it is empty.
     */
    private Optional<String> inspectFolder(
            ManifestEntry output, FileState state, boolean isKnown, Optional<FileTable.Written> written)
            throws IOException {
        boolean created = written.filter(FileTable.Written::created).isPresent();
        if (output.kind() == ManifestEntry.Kind.FOLDER || output.kind() == ManifestEntry.Kind.DELETED) {
            if (isKnown || created) {
                moves.add(new Move(output, state, output.kind() == ManifestEntry.Kind.FOLDER, isKnown, created));
            }
            return Optional.empty();
        }
        for (Path child : FileTrees.children(request.storage().locate(output.path()))) {
            if (!outputs.containsKey(JobPaths.child(output.path(), FileNames.of(child)))
                    && !FileNames.of(child).equals(JobPaths.DISPOSABLE)) {
                return Optional.of(JobPaths.forUser(output.path())
                        + " is a folder at home, but the task left a file by that name");
            }
        }
        moves.add(new Move(output, state, false, false, created));
        return Optional.empty();
    }

    /**
     * Returns a description of what is at the path now. The file is read only if its stamp differs from the one in the
     * journal, and its bytes could matter.
     */
    private static String content(
            String path, Path file, FileState state, Optional<FileTable.Written> written, ManifestEntry output)
            throws IOException {
        Optional<String> vouched =
                written.filter(was -> was.stamp().equals(state.stamp())).map(FileTable.Written::content);
        if (state.exists() && vouched.isPresent()) {
            return vouched.get();
        }
        boolean differs = output.kind() != ManifestEntry.Kind.FILE
                || state.size() != output.blob().size()
                || !Files.isReadable(file);
        return state.type() == FileState.Type.FILE && written.isEmpty() && differs
                ? "unread"
                : state.toEntry(path, file).content();
    }

    /** Returns whether the job names the path. Naming a folder also names everything in it, except for hidden paths. */
    private boolean isNamed(String path) {
        for (String at = path; !at.isEmpty(); at = JobPaths.parent(at)) {
            String candidate = at;
            String above = JobPaths.parent(at);
            if (named.contains(at)
                    || declared.stream()
                            .anyMatch(glob ->
                                    Glob.covers(glob, candidate) && (above.isEmpty() || !Glob.covers(glob, above)))) {
                return true;
            }
            if (JobPaths.name(at).startsWith(".")) {
                return false;
            }
        }
        return false;
    }

    private boolean isDeclared(String path) {
        return JobPaths.anyCovers(declared, path);
    }
}
