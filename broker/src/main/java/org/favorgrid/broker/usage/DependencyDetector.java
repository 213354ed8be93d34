package org.favorgrid.broker.usage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.PathChangeTable;
import org.favorgrid.broker.journal.PhaseTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.broker.view.PathBloomFilter;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.JobFolderReader;

/**
 * Finds a task that used a file which an earlier task of the same phase changed, whichever of the two ends first.
 * Nearly all tasks depend on none, and Bloom filters show that without a query to the journal. For one thread.
 */
public final class DependencyDetector {
    /** A task that must fail, although its result has been placed. */
    public record Dependent(TaskRecord task, String cause) {}

    private final Journal journal;
    private final PathBloomFilter changed = new PathBloomFilter();
    private final PathBloomFilter used = new PathBloomFilter();

    public DependencyDetector(Journal journal) {
        this.journal = journal;
    }

    /** Takes in what the results that an earlier run left in this phase used and changed. */
    public void load(PhaseTable.Phase phase) throws IOException {
        PathChangeTable effects = journal.effects();
        for (var page = changed.isEmpty() ? effects.pathsAfter("") : List.<String>of();
                !page.isEmpty();
                page = effects.pathsAfter(page.get(page.size() - 1))) {
            page.forEach(this::markChanged);
        }
        for (var page = journal.tasks().succeeded(phase.firstTask() - 1, phase.lastTask());
                !page.isEmpty();
                page = journal.tasks().succeeded(page.get(page.size() - 1).number(), phase.lastTask())) {
            for (TaskRecord task : page) {
                noteUses(footprint(task));
            }
        }
    }

    /** False if no task has changed anything that it used. */
    public boolean mayDepend(FileUsage usage) {
        return !changed.isEmpty() && usage.uses().stream().anyMatch(use -> changed.mayHave(changeKey(use)));
    }

    /** Why the task must fail, if an earlier one that has been placed changed what it used. */
    public Optional<String> onEarlier(TaskRecord task, DependencyRules.Footprint footprint) {
        return onEarlier(journal, task, footprint, use -> changed.mayHave(changeKey(use)));
    }

    /** A folder that the task listed, and to which it and others add. It has yet to be placed. */
    public Optional<String> sharedFolder(TaskRecord task, DependencyRules.Footprint footprint) {
        return footprint.uses().stream()
                .filter(use -> DependencyRules.mayShare(use, footprint) && changed.mayHave(changeKey(use)))
                .map(FileUse::path)
                .filter(folder -> journal.effects().hasOtherIn(task, folder))
                .findFirst();
    }

    /** The dependency on an earlier task that may explain a failure. It needs only the journal. */
    public static Optional<String> explain(Journal journal, TaskRecord task, FileUsage usage) {
        return onEarlier(journal, task, new DependencyRules.Footprint(usage.uses(), new TreeMap<>()), use -> true);
    }

    /** The later tasks that have been placed, and should have seen these changes. */
    public List<Dependent> ofLater(TaskRecord task, List<PathChangeTable.PathEffect> effects) throws IOException {
        List<PathChangeTable.PathEffect> maybeUsed =
                effects.stream().filter(this::mayHaveBeenUsed).toList();
        List<Dependent> found = new ArrayList<>(0);
        if (maybeUsed.isEmpty()) {
            return found;
        }
        PhaseTable.Phase phase = journal.phases().current();
        Map<String, List<PathChangeTable.PathEffect>> byKey = new HashMap<>();
        for (PathChangeTable.PathEffect effect : maybeUsed) {
            byKey.computeIfAbsent(effect.path(), key -> new ArrayList<>()).add(effect);
            byKey.computeIfAbsent(JobPaths.parent(effect.path()) + "/", key -> new ArrayList<>())
                    .add(effect);
        }
        for (var page = journal.tasks().succeeded(task.number(), phase.lastTask());
                !page.isEmpty();
                page = journal.tasks().succeeded(page.get(page.size() - 1).number(), phase.lastTask())) {
            for (TaskRecord later : page) {
                DependencyRules.Footprint footprint = footprint(later);
                footprint.uses().stream()
                        .flatMap(use ->
                                byKey.getOrDefault(use.isListing() ? use.path() + "/" : use.path(), List.of()).stream()
                                        .filter(effect -> DependencyRules.depends(use, footprint, effect))
                                        .map(effect -> DependencyRules.cause(use, effect)))
                        .findFirst()
                        .ifPresent(cause -> found.add(new Dependent(later, cause)));
            }
        }
        return found;
    }

    /** What a result changes. The folder tells what its task found at each path. */
    public static List<PathChangeTable.PathEffect> effects(
            int task, DependencyRules.Footprint footprint, FolderView view) throws IOException {
        Set<String> listed = footprint.listedWhole();
        Set<String> newFolders = new HashSet<>();
        Map<String, PathChangeTable.PathEffect> effects = new LinkedHashMap<>();
        for (ManifestEntry output : footprint.outputs().values()) {
            Optional<FileInfo> was =
                    newFolders.contains(JobPaths.parent(output.path())) ? Optional.empty() : view.find(output.path());
            if (was.isEmpty() && output.kind() == ManifestEntry.Kind.FOLDER) {
                newFolders.add(output.path());
            }
            // A listing shows each name's type too.
            boolean renames = output.kind() == ManifestEntry.Kind.DELETED
                    ? was.isPresent()
                    : was.filter(file -> file.kind() == output.fileKind()).isEmpty();
            if (renames || (was.isPresent() && differs(output, was.get(), view))) {
                effects.put(
                        output.path(),
                        new PathChangeTable.PathEffect(
                                task, output.path(), renames, listed.contains(JobPaths.parent(output.path()))));
            }
            for (String folder = JobPaths.parent(output.path());
                    was.isEmpty()
                            && !folder.isEmpty()
                            && !effects.containsKey(folder)
                            && view.find(folder).isEmpty();
                    folder = JobPaths.parent(folder)) {
                effects.put(
                        folder,
                        new PathChangeTable.PathEffect(task, folder, true, listed.contains(JobPaths.parent(folder))));
            }
        }
        return List.copyOf(effects.values());
    }

    /** Records what a result used and changed, once it has been placed. */
    public void add(long attempt, DependencyRules.Footprint footprint, List<PathChangeTable.PathEffect> effects) {
        noteUses(footprint);
        for (PathChangeTable.PathEffect effect : effects) {
            markChanged(effect.path());
            journal.effects().add(attempt, effect);
        }
    }

    private static Optional<String> onEarlier(
            Journal journal, TaskRecord task, DependencyRules.Footprint footprint, Predicate<FileUse> worthAsking) {
        for (FileUse use : footprint.uses()) {
            if (!worthAsking.test(use) || !(use.isListing() || DependencyRules.watchesPath(use, footprint))) {
                continue;
            }
            Stream<PathChangeTable.PathEffect> candidates = !use.isListing()
                    ? journal.effects().before(task, use.path()).stream()
                    : (use.kind() == FileUse.Kind.SEARCHED ? Stream.of("*.py", "*.so") : Stream.of(use.pattern()))
                            .flatMap(pattern -> journal
                                    .effects()
                                    .namesBefore(
                                            task,
                                            use.path(),
                                            !DependencyRules.mayShare(use, footprint),
                                            Glob.literalStart(pattern),
                                            Glob.literalEnd(pattern))
                                    .stream());
            Optional<PathChangeTable.PathEffect> earlier = candidates
                    .filter(effect -> DependencyRules.depends(use, footprint, effect))
                    .findFirst();
            if (earlier.isPresent()) {
                return Optional.of(DependencyRules.cause(use, earlier.get()));
            }
        }
        return Optional.empty();
    }

    /** Writing the bytes that were there changes nothing for a reader. */
    private static boolean differs(ManifestEntry output, FileInfo was, FolderView view) throws IOException {
        try {
            return switch (output.kind()) {
                case DELETED -> true;
                case APPENDED -> output.blob().size() > 0;
                case FOLDER -> !was.isFolder() || was.mode() != output.mode();
                case LINK -> !was.target().equals(output.target());
                case FILE ->
                    was.kind() != FileInfo.Kind.FILE
                            || was.mode() != output.mode()
                            || was.size() != output.blob().size()
                            || !view.withDigest(was).blob().equals(output.blob());
            };
        } catch (JobFolderReader.ChangedException | AccessDeniedException e) {
            return true;
        }
    }

    private DependencyRules.Footprint footprint(TaskRecord task) throws IOException {
        AttemptRecord attempt = journal.attempts().find(task.result()).orElseThrow();
        NavigableMap<String, ManifestEntry> outputs = new TreeMap<>();
        attempt.outputs().entries().forEach(entry -> outputs.put(entry.path(), entry));
        return new DependencyRules.Footprint(attempt.used().uses(), outputs);
    }

    private void noteUses(DependencyRules.Footprint footprint) {
        for (FileUse use : footprint.uses()) {
            if (use.isListing() || DependencyRules.watchesPath(use, footprint)) {
                used.add(
                        use.isListing() && DependencyRules.mayShare(use, footprint)
                                ? use.path() + "/\0shared"
                                : changeKey(use));
            }
        }
    }

    private boolean mayHaveBeenUsed(PathChangeTable.PathEffect effect) {
        String folder = JobPaths.parent(effect.path());
        return used.mayHave(effect.path())
                || (effect.renames()
                        && (used.mayHave(folder + "/")
                                || (!effect.shared() && used.mayHave(folder + "/\0shared"))
                                || (FileUse.isModule(effect.path()) && used.mayHave(folder + "/\0modules"))));
    }

    private void markChanged(String path) {
        changed.add(path);
        changed.add(JobPaths.parent(path) + "/");
        if (FileUse.isModule(path)) {
            changed.add(JobPaths.parent(path) + "/\0modules");
        }
    }

    /** No path ends in a slash or holds a NUL, so these keys are no path's. */
    private static String changeKey(FileUse use) {
        return use.kind() == FileUse.Kind.SEARCHED
                ? use.path() + "/\0modules"
                : use.isListing() ? use.path() + "/" : use.path();
    }
}
