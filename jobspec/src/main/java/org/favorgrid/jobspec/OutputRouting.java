package org.favorgrid.jobspec;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.favorgrid.base.Glob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;

/** Works out from a task's transfers which files its worker returns, and where they go in the job folder. */
public final class OutputRouting {
    private OutputRouting() {}

    public static OutputSelection outputs(TaskTransfers transfers) {
        if (transfers instanceof TaskTransfers.Inferred inferred) {
            return new OutputSelection(inferred.outputs(), List.of(), inferred.checkpoint());
        }
        var listed = (TaskTransfers.Listed) transfers;
        List<String> required = new ArrayList<>();
        // No path matches ".", so a task that fetches nothing does not return everything.
        List<String> optional = new ArrayList<>(listed.rest().isPresent() ? List.of("*", ".*") : List.of("."));
        for (TaskTransfers.Fetch fetch : listed.fetches()) {
            boolean needed =
                    fetch.when() == TaskTransfers.When.REQUIRED || fetch.when() == TaskTransfers.When.REQUIRED_ALWAYS;
            (needed ? required : optional).add(Glob.escape(fetch.from()));
        }
        return new OutputSelection(
                required,
                optional,
                listed.checkpoint().stream().map(Glob::escape).toList());
    }

    /** The returned files by their paths in the job folder. Deletions are left out. */
    public static NavigableMap<String, ManifestEntry> home(
            TaskTransfers.Listed listed, Collection<ManifestEntry> left, String worker, boolean succeeded) {
        NavigableMap<String, ManifestEntry> home = new TreeMap<>();
        for (ManifestEntry entry : left) {
            for (String path : entry.kind() == ManifestEntry.Kind.DELETED
                    ? List.<String>of()
                    : targets(listed, entry, succeeded)) {
                String target = path.replace(TaskTransfers.Fetch.WORKER, worker);
                if (JobPaths.isPlain(target)) {
                    home.put(target, entry.at(target));
                }
            }
        }
        return home;
    }

    /** Of fetches that cover a path, those that name it most closely count. */
    private static List<String> targets(TaskTransfers.Listed listed, ManifestEntry entry, boolean succeeded) {
        String path = entry.path();
        List<TaskTransfers.Fetch> covering = listed.fetches().stream()
                .filter(fetch -> JobPaths.isWithin(path, fetch.from()))
                .toList();
        if (covering.isEmpty()) {
            return listed.rest().stream()
                    .filter(rest -> applies(rest.when(), succeeded)
                            && (rest.deep() || (entry.kind() == ManifestEntry.Kind.FILE && !path.contains("/"))))
                    .map(rest -> JobPaths.child(rest.to(), path))
                    .toList();
        }
        int closest =
                covering.stream().mapToInt(fetch -> fetch.from().length()).max().orElseThrow();
        return covering.stream()
                .filter(fetch -> fetch.from().length() == closest && applies(fetch.when(), succeeded))
                .map(fetch ->
                        closest == path.length() ? fetch.to() : JobPaths.child(fetch.to(), path.substring(closest + 1)))
                .toList();
    }

    private static boolean applies(TaskTransfers.When when, boolean succeeded) {
        return succeeded || when == TaskTransfers.When.ALWAYS || when == TaskTransfers.When.REQUIRED_ALWAYS;
    }
}
