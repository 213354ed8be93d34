package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.windows.WindowsNames;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;

/** Refuses a task for Windows whose files cannot be there as they are here. It throws IllegalArgumentException. */
final class WindowsFileCheck {
    private final FileTable files;

    /** The paths of large folders by their folded forms, since most tasks have the same ones. */
    private List<Blob> listings = List.of();

    private Map<String, String> listed = Map.of();

    WindowsFileCheck(FileTable files) {
        this.files = files;
    }

    void check(TaskFiles task) throws IOException {
        Require.that(
                task.transfers().outside().isEmpty(),
                "a task on Windows has no paths beyond the job folder. Copy the input into that folder, or give the output a path in it");
        if (!task.inputs().listings().equals(listings)) {
            Map<String, String> all = new HashMap<>();
            files.expand(new Manifest(List.of(), task.inputs().listings()))
                    .values()
                    .forEach(entry -> add(entry, all, Map.of()));
            listed = all;
            listings = task.inputs().listings();
        }
        Map<String, String> own = new HashMap<>();
        task.inputs().entries().forEach(entry -> add(entry, own, listed));
        outputs(task).forEach(path -> add(path, own, listed));
    }

    private static Stream<String> outputs(TaskFiles task) {
        if (task.transfers() instanceof TaskTransfers.Listed transfers) {
            return Stream.concat(
                    transfers.fetches().stream().map(TaskTransfers.Fetch::from), transfers.checkpoint().stream());
        }
        var transfers = (TaskTransfers.Inferred) task.transfers();
        return Stream.of(
                        Stream.of(transfers.outputs(), transfers.checkpoint(), transfers.appends())
                                .flatMap(List::stream)
                                .map(WindowsFileCheck::example),
                        task.paths().writes().stream(),
                        task.paths().appends().stream())
                .flatMap(Function.identity());
    }

    /** A path that the pattern matches. A backslash before a letter stays, since it was meant to separate folders. */
    private static String example(String pattern) {
        return pattern.replaceAll("(?<!\\\\)(?:[*?]|\\[[^]]++])", "_").replaceAll("\\\\(\\W)", "$1");
    }

    private static void add(ManifestEntry entry, Map<String, String> known, Map<String, String> others) {
        if (entry.kind() == ManifestEntry.Kind.LINK) {
            throw new IllegalArgumentException(
                    entry.path()
                            + " is a symbolic link, which a task on Windows cannot be given. Name the file that it leads to, or replace it with a copy");
        }
        add(entry.path(), known, others);
    }

    private static void add(String path, Map<String, String> known, Map<String, String> others) {
        WindowsNames.checked(path);
        for (String each = path; !each.isEmpty(); each = JobPaths.parent(each)) {
            String folded = WindowsNames.folded(each);
            String other = others.containsKey(folded) ? others.get(folded) : known.putIfAbsent(folded, each);
            if (other != null) {
                Require.that(
                        other.equals(each),
                        other + " and " + each
                                + " differ only in case, and are one name on Windows. Spell them alike, or rename one");
                return;
            }
        }
    }
}
