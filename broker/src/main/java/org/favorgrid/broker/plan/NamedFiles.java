package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.favorgrid.broker.describe.Transfers;
import org.favorgrid.broker.journal.CommandPaths;
import org.favorgrid.broker.shell.Mention;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Glob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Memo;
import org.favorgrid.protocol.Require;

/** Works out which paths one command names, and makes the manifest that other labs get. */
final class NamedFiles {
    /** How much is wanted. */
    enum Depth {
        /** Only what the words say. The folder is not yet as the task will find it, so nothing need exist. */
        WORDS,
        /** Also the folders that outputs need, for a task that reads everything else where it is. */
        FOLDERS,
        /** Also every named file, hashed. */
        CONTENTS
    }

    private final JobRequest request;
    private final HomeFolder home;
    private final Catalogue catalogue;
    private final Declared declared;
    private final Memo<List<String>, List<String>> plainOutputs = new Memo<>(this::plain);

    NamedFiles(JobRequest request, HomeFolder home, Catalogue catalogue, Declared declared) {
        this.request = request;
        this.home = home;
        this.catalogue = catalogue;
        this.declared = declared;
    }

    /** The fresh path, if there is one, is an output that the task must find missing. */
    TaskFiles find(List<Mention> mentions, Transfers.Inferred transfers, Depth depth, String fresh) throws IOException {
        if (mentions.isEmpty() && transfers.equals(Transfers.Inferred.NONE)) {
            return TaskFiles.NONE;
        }
        List<HomeFolder.Found> inputs =
                depth == Depth.WORDS ? List.of() : declared.find(transfers.inputs(), depth == Depth.CONTENTS);
        var plain = new Transfers.Inferred(
                transfers.inputs(),
                plainOutputs.apply(transfers.outputs()),
                plain(transfers.checkpoint()),
                plain(transfers.appends()));
        var search = new Search(depth);
        for (Mention mention : mentions) {
            search.consider(mention);
        }
        for (String pattern : plain.appends()) {
            search.consider(
                    new Mention(pattern, Glob.isPattern(pattern) ? Mention.Use.APPEND_PATTERN : Mention.Use.APPEND));
            search.appendPatterns.add(pattern);
        }
        for (String output : plain.outputs()) {
            // Only the folders on the way matter, and those are known even for a pattern that matches nothing yet.
            for (HomeFolder.Found found :
                    home.resolve(Glob.isPattern(output) ? JobPaths.child(JobPaths.parent(output), "output") : output)) {
                search.pass(found);
                search.makeWay(found);
                search.standIn(found);
            }
        }
        return search.finish(inputs, plain, fresh);
    }

    private List<String> plain(List<String> outputs) {
        List<String> paths = new ArrayList<>(outputs.size());
        for (String output : outputs) {
            String path = home.relative(output).orElse("");
            Require.that(
                    JobPaths.isPlain(path),
                    "the output '" + output
                            + "' is not a path inside the job folder. Only files below it can come back.");
            paths.add(path);
        }
        return paths;
    }

    /** The work on one command. */
    private final class Search {
        final Set<String> appendPatterns = new LinkedHashSet<>();

        private final Depth depth;
        private final Parcel parcel = new Parcel();
        private final Map<String, Entry> entries = parcel.entries;
        private final Map<String, FileInfo> wanted = new LinkedHashMap<>();
        private final Map<String, Entry> standIns = new HashMap<>();
        private final Set<String> named = new LinkedHashSet<>();
        private final Set<String> writes = new LinkedHashSet<>();
        private final Set<String> appends = new LinkedHashSet<>();
        private final Set<String> logs = new LinkedHashSet<>();
        private final Set<String> programs = new TreeSet<>();
        private final Set<String> madeFolders = new HashSet<>();
        private final List<String> patterns = new ArrayList<>(0);
        private final List<String> reads = new ArrayList<>();
        private final HomeFolder.Wildcards wildcards;

        Search(Depth depth) {
            this.depth = depth;
            wildcards = new HomeFolder.Wildcards(patterns::add, depth == Depth.CONTENTS);
        }

        void consider(Mention mention) throws IOException {
            if (mention.use() == Mention.Use.APPEND_PATTERN) {
                home.relative(mention.pattern()).ifPresent(appendPatterns::add);
                return;
            }
            if (mention.use().mayRead() && Glob.isPattern(mention.pattern())) {
                home.relative(mention.pattern()).ifPresent(reads::add);
            }
            for (HomeFolder.Found found : home.resolve(mention.pattern(), wildcards)) {
                consider(mention, found);
            }
        }

        private void consider(Mention mention, HomeFolder.Found found) {
            String path = found.path();
            Mention.Use use = mention.use();
            boolean isTarget = use == Mention.Use.WRITE || use == Mention.Use.APPEND;
            Require.that(
                    !isTarget
                            || !found.outside()
                            || !request.onGrid()
                            || !mention.pattern().contains("../"),
                    "it writes outside the job folder, and only files inside come back. Run the job from the folder above.");
            pass(found);
            if (path.isEmpty() || found.outside()) {
                return;
            }
            Require.that(
                    !found.is(FileInfo.Kind.SPECIAL) || request.mode() == FolderAccess.Mode.IN_PLACE,
                    path
                            + " is a pipe, socket or device, which a task's private folder cannot hold. Run the job with --in-place.");
            if (use == Mention.Use.ERROR_LOG) {
                logs.add(path);
            } else if (use != Mention.Use.UNDER) {
                named.add(path);
            }
            if (isTarget) {
                (use == Mention.Use.WRITE ? writes : appends).add(path);
                makeWay(found);
                standIn(found);
            } else if (use == Mention.Use.MKDIR) {
                madeFolders.add(path);
            } else if (use.mayRead() && !writes.contains(path)) {
                if (use != Mention.Use.TEXT) {
                    reads.add(Glob.escape(path));
                }
                found.file().ifPresent(file -> wanted.put(path, file));
                if (use == Mention.Use.PROGRAM) {
                    programs.add(path);
                }
            }
        }

        /** The folders and links on the way to a path are named with it, but not what else is in them. */
        void pass(HomeFolder.Found found) {
            for (Entry step : found.way()) {
                if (step.kind() == Entry.Kind.LINK) {
                    named.add(step.path());
                }
                if (depth == Depth.CONTENTS) {
                    entries.put(step.path(), step);
                }
            }
        }

        /** An output's missing folders exist too, unless the command names one, and so probably makes it. */
        void makeWay(HomeFolder.Found found) {
            if (found.outside() || found.file().isPresent() || request.mode() == FolderAccess.Mode.IN_PLACE) {
                return;
            }
            List<String> missing = new ArrayList<>();
            Set<String> there = found.way().stream().map(Entry::path).collect(Collectors.toSet());
            for (String folder = JobPaths.parent(found.path());
                    !folder.isEmpty() && !there.contains(folder);
                    folder = JobPaths.parent(folder)) {
                missing.add(folder);
            }
            if (missing.stream()
                    .noneMatch(folder -> named.contains(folder)
                            || madeFolders.stream().anyMatch(made -> JobPaths.isWithin(made, folder)))) {
                missing.forEach(folder -> entries.put(folder, Entry.folder(folder, 0777 & ~request.umask())));
            }
        }

        /** A file that the task only writes to is shown as an empty one, so its old content need not travel. */
        void standIn(HomeFolder.Found found) {
            if (depth == Depth.CONTENTS && found.is(FileInfo.Kind.FILE)) {
                standIns.put(
                        found.path(),
                        Entry.placeholder(
                                found.path(), found.file().orElseThrow().mode()));
            }
        }

        TaskFiles finish(List<HomeFolder.Found> inputs, Transfers.Inferred transfers, String fresh) throws IOException {
            appends.removeAll(writes);
            Set<String> hidden = hidden(transfers.checkpoint(), fresh);
            if (depth == Depth.CONTENTS) {
                entries.putAll(standIns);
                wanted.keySet().removeAll(hidden);
                for (FileInfo file : wanted.values()) {
                    take(file, false);
                }
                for (HomeFolder.Found input : inputs) {
                    input.way().forEach(step -> entries.put(step.path(), step));
                    take(input.file().orElseThrow(), true);
                }
                programs.forEach(catalogue::markProgram);
            }
            hidden.forEach(path -> entries.put(path, Entry.deleted(path)));
            var paths = new CommandPaths(
                    List.copyOf(named),
                    List.copyOf(writes),
                    List.copyOf(appends),
                    List.copyOf(appendPatterns),
                    List.copyOf(logs),
                    patterns,
                    List.copyOf(programs));
            return new TaskFiles(
                    parcel.manifest(catalogue),
                    parcel.bytes(),
                    parcel.bulk(),
                    paths,
                    reads,
                    transfers,
                    UnaryOperator.identity());
        }

        /** What exists, and would mislead the task. */
        private Set<String> hidden(List<String> checkpoint, String fresh) throws IOException {
            Set<String> hidden = new TreeSet<>();
            for (String saved : checkpoint) {
                for (HomeFolder.Found found : home.resolve(saved)) {
                    named.add(found.path());
                    // What an earlier run left there would make the task think that it has finished.
                    if (catalogue.isOwnCreation(found.path())) {
                        hidden.add(found.path());
                    }
                }
            }
            for (String target : writes) {
                // With checkpoints, the line's > has become >>.
                if (target.equals(fresh) || (!checkpoint.isEmpty() && !wanted.containsKey(target))) {
                    hidden.add(target);
                }
            }
            for (String path : List.copyOf(hidden)) {
                if (path.isEmpty() || home.find(path).isEmpty()) {
                    hidden.remove(path);
                }
            }
            return hidden;
        }

        private void take(FileInfo file, boolean explicit) throws IOException {
            if (file.kind() == FileInfo.Kind.FILE) {
                entries.put(file.path(), catalogue.file(file));
            } else if (file.isFolder()) {
                parcel.add(catalogue.folder(file.path(), explicit));
            }
        }
    }
}
