package org.favorgrid.broker.software;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.LastResultCache;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.PathMention;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.FileNames;

/** Finds the paths of the user's beyond the job folder that a command names, and that a sealed task would lack. */
final class OutsidePathFinder {
    private static final Pattern SYSTEM =
            Pattern.compile("/(usr|bin|sbin|lib|lib32|lib64|libx32|etc|dev|proc|sys)(/|$)");

    /** A missing name with other characters is more likely a list, a region or a command than a file to be made. */
    private static final Pattern FILE_NAME = Pattern.compile("[\\p{L}\\p{N}_.+@%-]+");

    private static final Path TMP = Path.of("/tmp");
    private static final int MAX_LISTED = 10_000;

    private final JobRequest request;
    private final Path escapedFolder;
    private final List<String> jobFolder;
    private final LastResultCache<List<String>, List<String>> inputs = new LastResultCache<>(this::absolute);
    private final LastResultCache<List<String>, List<String>> outputs = new LastResultCache<>(this::absolute);
    private final Map<Path, NavigableSet<String>> listings = new LruMap<>(64);

    OutsidePathFinder(JobRequest request) {
        this.request = request;
        escapedFolder = Path.of(Glob.escape(request.folder().toString()));
        jobFolder = List.of(escapedFolder.toString(), Glob.escape(request.folderAlias()));
    }

    static boolean isSystem(String path) {
        return SYSTEM.matcher(path).lookingAt();
    }

    /** Unless they are words of bash, the mentions are guesses, and count only if they exist. */
    List<OutsidePath> find(TaskSpec task, List<PathMention> mentions, boolean isBash) {
        Search search = null;
        for (PathMention mention : mentions) {
            if (mention.pattern().startsWith("/") || mention.pattern().contains("..")) {
                search = search == null ? new Search(task, isBash) : search;
                search.consider(mention);
            }
        }
        return search == null ? List.of() : search.found;
    }

    private List<String> absolute(List<String> patterns) {
        return patterns.stream().flatMap(pattern -> absolute(pattern).stream()).toList();
    }

    private Optional<String> absolute(String pattern) {
        try {
            return pattern.length() >= Limits.PATH_CHARS
                    ? Optional.empty()
                    : Optional.of(escapedFolder
                            .resolve(pattern.startsWith("~/") ? request.home() + pattern.substring(1) : pattern)
                            .normalize()
                            .toString());
        } catch (InvalidPathException noPath) {
            return Optional.empty();
        }
    }

    private NavigableSet<String> names(Path folder) {
        return listings.computeIfAbsent(folder, key -> {
            try (Stream<Path> files = Files.list(folder)) {
                return files.limit(MAX_LISTED).map(FileNames::of).collect(Collectors.toCollection(TreeSet::new));
            } catch (IOException | UncheckedIOException notForBashEither) {
                return new TreeSet<>();
            }
        });
    }

    /** The work on one command. */
    private final class Search {
        final List<OutsidePath> found = new ArrayList<>(0);
        private final TaskSpec task;
        private final boolean isBash;
        private final TaskTransfers.Inferred transfers;

        /** What the command has made for itself, or has been found to write. */
        private final List<Path> made = new ArrayList<>(0);

        Search(TaskSpec task, boolean isBash) {
            this.task = task;
            this.isBash = isBash;
            transfers = (TaskTransfers.Inferred) task.transfers();
        }

        void consider(PathMention mention) {
            PathMention.Use use = mention.use();
            String pattern = absolute(mention.pattern()).orElse("/");
            if (use == PathMention.Use.TEXT
                    || use == PathMention.Use.ERROR_LOG
                    || use == PathMention.Use.APPEND_PATTERN
                    || pattern.equals("/")
                    || isSystem(pattern)
                    || jobFolder.stream().anyMatch(own -> own.equals("/") || JobPaths.isWithin(pattern, own))) {
                return;
            }
            Path path = Path.of(Glob.unescape(pattern));
            if (made.stream().anyMatch(path::startsWith)
                    || isAboveOwnFolder(path)
                    || gives(outputs.apply(transfers.outputs()), pattern)) {
                return;
            }
            if (use == PathMention.Use.WRITE || use == PathMention.Use.APPEND) {
                written(pattern, path, OutsidePath.Use.WRITTEN);
            } else if (use == PathMention.Use.MKDIR) {
                made.addAll(path.startsWith(TMP) ? List.of(path) : List.of());
            } else if (!gives(inputs.apply(transfers.inputs()), pattern)) {
                named(use, pattern, path);
            }
        }

        private void named(PathMention.Use use, String pattern, Path path) {
            Path folder = requireNonNull(path.getParent());
            String name = FileNames.of(path);
            if (Glob.isPattern(pattern)) {
                matched(pattern);
            } else if (path.toFile().exists()) {
                // An image may well have a program at the path where this machine has one.
                if (!request.inImage() || use != PathMention.Use.PROGRAM || Files.isWritable(path)) {
                    add(
                            pattern,
                            path,
                            use == PathMention.Use.DESTINATION ? OutsidePath.Use.WRITTEN : OutsidePath.Use.READ);
                }
            } else if (isBash
                    && (use == PathMention.Use.WORD || use == PathMention.Use.DESTINATION)
                    && folder.getParent() != null
                    && !folder.equals(TMP)
                    && FILE_NAME.matcher(name).matches()) {
                // An aligner is given the start that the names of its index's files share.
                if (use == PathMention.Use.WORD
                        && String.valueOf(names(folder).ceiling(name + ".")).startsWith(name + ".")) {
                    if (!gives(inputs.apply(transfers.inputs()), pattern + ".*")
                            && inputs.apply(transfers.inputs()).stream()
                                    .noneMatch(input -> input.startsWith(pattern))) {
                        add(pattern + ".*", folder, OutsidePath.Use.READ);
                    }
                } else if (Files.isDirectory(folder) && Files.isWritable(folder)) {
                    written(
                            pattern,
                            path,
                            use == PathMention.Use.WORD ? OutsidePath.Use.MISSING : OutsidePath.Use.WRITTEN);
                }
            }
        }

        private void matched(String pattern) {
            String above = pattern;
            String wildcard = "";
            while (Glob.isPattern(above)) {
                wildcard = JobPaths.name(above);
                above = JobPaths.parent(above);
            }
            String first = wildcard;
            Path folder = Path.of(Glob.unescape(above));
            if (!above.isEmpty()
                    && !folder.equals(TMP)
                    && names(folder).stream().anyMatch(name -> Glob.matchesName(first, name))) {
                add(pattern, folder, OutsidePath.Use.READ);
            }
        }

        private void written(String pattern, Path path, OutsidePath.Use use) {
            Path folder = requireNonNull(path.getParent());
            if (use == OutsidePath.Use.WRITTEN) {
                made.add(path);
            }
            if (!path.startsWith(TMP) || (!folder.equals(TMP) && Files.isDirectory(folder))) {
                add(pattern, path, use);
            }
        }

        private void add(String pattern, Path existing, OutsidePath.Use use) {
            found.add(new OutsidePath(pattern, existing.toString(), use, task.line(), found.size(), task.parameters()));
        }

        private boolean isAboveOwnFolder(Path path) {
            return path.equals(TMP)
                    || request.home().startsWith(path)
                    || request.folder().startsWith(path)
                    || Path.of(request.folderAlias()).startsWith(path);
        }

        /** Whether one of the options' patterns covers the path, or leads through it. */
        private boolean gives(List<String> given, String pattern) {
            String path = Glob.unescape(pattern);
            for (String option : given) {
                if (JobPaths.isWithin(option, pattern)
                        || JobPaths.isWithin(path, option)
                        || Glob.covers(option, path)
                        || Glob.covers(pattern, Glob.unescape(option))) {
                    return true;
                }
            }
            return false;
        }
    }
}
