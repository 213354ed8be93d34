package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.favorgrid.base.Glob;
import org.favorgrid.base.LastResultCache;
import org.favorgrid.base.Require;
import org.favorgrid.broker.journal.CommandPaths;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.PathMention;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutsidePaths;

/**
 * Finds the files that one command names, and makes the manifest of its inputs. Another lab gets only what is in that
 * manifest.
 */
final class NamedFileFinder {
    /** How much of the job folder is read. */
    enum Depth {
        /** Only what the words say. The folder is not yet as the task will find it, so nothing need exist. */
        WORDS,
        /** Also the folders that outputs need, for a task that reads everything else where it is. */
        FOLDERS,
        /** Also every named file, hashed. */
        CONTENTS
    }

    private final JobRequest request;
    private final JobFolderResolver resolver;
    private final InputCatalog catalog;
    private final DeclaredInputs declared;
    private final LastResultCache<List<String>, List<String>> plainOutputs =
            new LastResultCache<>(this::plainOrOutside);
    private final LastResultCache<List<String>, List<String>> plainAppends =
            new LastResultCache<>(this::plainOrOutside);
    private final LastResultCache<List<String>, List<String>> plainCheckpoint =
            new LastResultCache<>(paths -> paths.stream().map(this::plain).toList());
    private final LastResultCache<TaskTransfers.Inferred, OutsidePaths> outsidePaths =
            new LastResultCache<>(TaskTransfers.Inferred::outside);

    NamedFileFinder(JobRequest request, JobFolderResolver resolver, InputCatalog catalog, DeclaredInputs declared) {
        this.request = request;
        this.resolver = resolver;
        this.catalog = catalog;
        this.declared = declared;
    }

    /**
     * Finds the files of one task.
     *
     * @param fresh an output that the task must find missing, or nothing
     * @param onMissing gets a message for each input of {@code -i} that does not exist
     */
    TaskFiles find(
            List<PathMention> mentions,
            TaskTransfers.Inferred transfers,
            Depth depth,
            String fresh,
            Consumer<String> onMissing)
            throws IOException {
        if (mentions.isEmpty() && transfers.equals(TaskTransfers.Inferred.NONE)) {
            return TaskFiles.NONE;
        }
        List<String> inside = new ArrayList<>(0);
        List<String> given = new ArrayList<>(0);
        for (String name : transfers.inputs()) {
            Optional<String> outside = declared.outside.outside(withHome(name));
            if (outside.isEmpty()) {
                inside.add(withHome(name));
                given.add(name);
            } else {
                given.addAll(
                        depth == Depth.WORDS
                                ? List.of(outside.get())
                                : declared.outside.showInput(outside.get(), onMissing));
            }
        }
        List<JobFolderResolver.Found> inputs =
                depth == Depth.WORDS ? List.of() : declared.find(inside, depth == Depth.CONTENTS, onMissing);
        var plain = new TaskTransfers.Inferred(
                given,
                plainOutputs.apply(transfers.outputs()),
                plainCheckpoint.apply(transfers.checkpoint()),
                plainAppends.apply(transfers.appends()));
        var search = new Search(depth, outsidePaths.apply(plain));
        for (PathMention mention : mentions) {
            search.consider(mention);
        }
        for (String pattern : plain.appends()) {
            search.consider(new PathMention(
                    pattern, Glob.isPattern(pattern) ? PathMention.Use.APPEND_PATTERN : PathMention.Use.APPEND));
            search.appendPatterns.add(pattern);
        }
        for (String output : plain.outputs()) {
            if (JobPaths.isOutside(output)) {
                search.addFolders(declared.outside.showOutput(output));
                continue;
            }
            // Only the folders on the way matter, and those are known even for a pattern that matches nothing yet.
            for (JobFolderResolver.Found found : resolver.resolve(
                    Glob.isPattern(output) ? JobPaths.child(JobPaths.parent(output), "output") : output)) {
                search.addSteps(found);
                search.addMissingFolders(found);
                search.addPlaceholder(found);
            }
        }
        return search.finish(inputs, plain, fresh);
    }

    /** A job file has no shell to expand a tilde. */
    private String withHome(String path) {
        return path.startsWith("~/") ? request.home() + path.substring(1) : path;
    }

    private List<String> plainOrOutside(List<String> outputs) {
        return outputs.stream()
                .map(this::withHome)
                .map(output -> declared.outside.outside(output).orElseGet(() -> plain(output)))
                .toList();
    }

    private String plain(String output) {
        String path = resolver.relative(output).orElse("");
        Require.that(
                JobPaths.isPlain(path) && !JobPaths.isOutside(path),
                "'" + output + "' is not a path inside the job folder. Name a file or folder below it.");
        return path;
    }

    /** Most of a command's sets are empty. */
    private static List<String> listOf(Set<String> paths) {
        return paths.isEmpty() ? List.of() : List.copyOf(paths);
    }

    /** The work on one command. */
    private final class Search {
        final Set<String> appendPatterns = new LinkedHashSet<>();

        private final Depth depth;
        private final OutsidePaths outside;
        private final ManifestBuilder gathered = new ManifestBuilder();
        private final Map<String, ManifestEntry> entries = gathered.entries;
        private final Map<String, FileInfo> wanted = new LinkedHashMap<>();
        private final Map<String, ManifestEntry> placeholders = new HashMap<>();
        private final Set<String> named = new LinkedHashSet<>();
        private final Set<String> writes = new LinkedHashSet<>();
        private final Set<String> appends = new LinkedHashSet<>();
        private final Set<String> logs = new LinkedHashSet<>();
        private final Set<String> programs = new TreeSet<>();
        private final Set<String> madeFolders = new HashSet<>();
        private final List<String> patterns = new ArrayList<>(0);
        private final List<String> reads = new ArrayList<>();
        private final JobFolderResolver.Wildcards wildcards;

        Search(Depth depth, OutsidePaths outside) {
            this.outside = outside;
            this.depth = depth;
            wildcards = new JobFolderResolver.Wildcards(patterns::add, depth == Depth.CONTENTS);
        }

        void consider(PathMention mention) throws IOException {
            Optional<String> beyond =
                    outside.isEmpty() ? Optional.empty() : declared.outside.outside(mention.pattern());
            if (beyond.isPresent()) {
                considerOutside(mention.use(), beyond.get());
                return;
            }
            if (mention.use() == PathMention.Use.APPEND_PATTERN) {
                resolver.relative(mention.pattern()).ifPresent(appendPatterns::add);
                return;
            }
            if (mention.use().mayRead() && Glob.isPattern(mention.pattern())) {
                resolver.relative(mention.pattern()).ifPresent(reads::add);
            }
            for (JobFolderResolver.Found found : resolver.resolve(mention.pattern(), wildcards)) {
                consider(mention, found);
            }
        }

        /** A word names nothing beyond the job folder. It only says how the task writes what {@code -o} names. */
        private void considerOutside(PathMention.Use use, String pattern) {
            String path = Glob.unescape(pattern);
            if (use == PathMention.Use.APPEND_PATTERN) {
                appendPatterns.add(pattern);
            } else if (use == PathMention.Use.MKDIR) {
                madeFolders.add(path);
            } else if (JobPaths.isPlain(path) && outside.isOutput(path)) {
                switch (use) {
                    case WRITE -> writes.add(path);
                    case APPEND -> appends.add(path);
                    case ERROR_LOG -> logs.add(path);
                    default -> {}
                }
            }
        }

        private void consider(PathMention mention, JobFolderResolver.Found found) {
            String path = found.path();
            PathMention.Use use = mention.use();
            boolean isTarget = use == PathMention.Use.WRITE || use == PathMention.Use.APPEND;

            addSteps(found);
            if (path.isEmpty() || found.outside() || JobPaths.isOutside(path)) {
                return;
            }
            if (found.is(FileInfo.Kind.SPECIAL) && request.mode() != FolderAccess.Mode.IN_PLACE) {
                throw new IllegalArgumentException(
                        path
                                + " is a pipe, socket or device, which a task's private folder cannot hold. Run the job with --in-place.");
            }
            if (use == PathMention.Use.ERROR_LOG) {
                logs.add(path);
            } else if (use != PathMention.Use.UNDER) {
                named.add(path);
            }
            if (isTarget) {
                (use == PathMention.Use.WRITE ? writes : appends).add(path);
                addMissingFolders(found);
                addPlaceholder(found);
            } else if (use == PathMention.Use.MKDIR) {
                madeFolders.add(path);
            } else if (use.mayRead() && !writes.contains(path)) {
                if (use != PathMention.Use.TEXT) {
                    reads.add(Glob.escape(path));
                }
                found.file().ifPresent(file -> wanted.put(path, file));
                if (use == PathMention.Use.PROGRAM) {
                    programs.add(path);
                }
            }
        }

        /** The folders and links on the way to a path are named with it, but not what else is in them. */
        void addSteps(JobFolderResolver.Found found) {
            for (ManifestEntry step : found.steps()) {
                if (step.kind() == ManifestEntry.Kind.LINK) {
                    named.add(step.path());
                }
                if (depth == Depth.CONTENTS) {
                    entries.put(step.path(), step);
                }
            }
        }

        /** An output's missing folders exist too, unless the command names one, and so probably makes it. */
        void addMissingFolders(JobFolderResolver.Found found) {
            if (found.outside() || found.file().isPresent() || request.mode() == FolderAccess.Mode.IN_PLACE) {
                return;
            }
            List<String> missing = new ArrayList<>();
            List<String> there = new ArrayList<>(found.steps().size());
            found.steps().forEach(step -> there.add(step.path()));
            for (String folder = JobPaths.parent(found.path());
                    !folder.isEmpty() && !there.contains(folder);
                    folder = JobPaths.parent(folder)) {
                missing.add(folder);
            }
            addFolders(missing);
        }

        void addFolders(List<String> missing) {
            if (!missing.isEmpty()
                    && missing.stream()
                            .noneMatch(folder -> named.contains(folder)
                                    || madeFolders.stream().anyMatch(made -> JobPaths.isWithin(made, folder)))) {
                missing.forEach(folder -> entries.put(folder, ManifestEntry.folder(folder, 0777 & ~request.umask())));
            }
        }

        /** A file that the task only writes to is shown as an empty one, so its old content need not travel. */
        void addPlaceholder(JobFolderResolver.Found found) {
            if (depth == Depth.CONTENTS && found.is(FileInfo.Kind.FILE)) {
                placeholders.put(
                        found.path(),
                        ManifestEntry.placeholder(
                                found.path(), found.file().orElseThrow().mode()));
            }
        }

        TaskFiles finish(List<JobFolderResolver.Found> inputs, TaskTransfers.Inferred transfers, String fresh)
                throws IOException {
            appends.removeAll(writes);
            Set<String> hidden = hidden(transfers.checkpoint(), fresh);
            if (depth == Depth.CONTENTS) {
                entries.putAll(placeholders);
                wanted.keySet().removeAll(hidden);
                for (FileInfo file : wanted.values()) {
                    take(file, false);
                }
                for (JobFolderResolver.Found input : inputs) {
                    input.steps().forEach(step -> entries.put(step.path(), step));
                    take(input.file().orElseThrow(), true);
                }
                programs.forEach(catalog::markProgram);
            }
            hidden.forEach(path -> entries.put(path, ManifestEntry.deleted(path)));
            var paths = new CommandPaths(
                    listOf(named),
                    listOf(writes),
                    listOf(appends),
                    listOf(appendPatterns),
                    listOf(logs),
                    patterns,
                    listOf(programs));
            return new TaskFiles(
                    gathered.manifest(catalog),
                    gathered.bytes(),
                    gathered.bulk(),
                    paths,
                    reads,
                    transfers,
                    UnaryOperator.identity());
        }

        /** The existing files that the task must not see, since they would mislead it. */
        private Set<String> hidden(List<String> checkpoint, String fresh) throws IOException {
            Set<String> hidden = new TreeSet<>();
            for (String saved : checkpoint) {
                for (JobFolderResolver.Found found : resolver.resolve(saved)) {
                    named.add(found.path());
                    // What an earlier run left there would make the task think that it has finished.
                    if (catalog.isOwnCreation(found.path())) {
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
            for (String path : listOf(hidden)) {
                if (path.isEmpty() || resolver.find(path).isEmpty()) {
                    hidden.remove(path);
                }
            }
            return hidden;
        }

        private void take(FileInfo file, boolean explicit) throws IOException {
            if (file.kind() == FileInfo.Kind.FILE) {
                entries.put(file.path(), catalog.file(file));
            } else if (file.isFolder()) {
                gathered.add(catalog.folder(file.path(), explicit));
            }
        }
    }
}
