package org.favorgrid.jobspec.condor;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.JobPaths;

/** Works out from a submit file which files come back from a job, and where they go. */
final class SubmitOutputs {
    private final List<TaskTransfers.Fetch> fetches = new ArrayList<>();
    private final String initialDir;
    private final TaskTransfers.When optional;
    private Optional<TaskTransfers.Rest> rest = Optional.empty();

    /** What is listed, by the names that it has before any remap. */
    private final List<TaskTransfers.Fetch> listed = new ArrayList<>();

    SubmitOutputs(
            SubmitCommandLookup job, String initialDir, boolean keepPaths, boolean everything, SubmitWarnings notes) {
        this.initialDir = initialDir;
        boolean always = !job.choice(SubmitCommand.WHEN_TO_TRANSFER_OUTPUT, "ON_EXIT", "ON_EXIT_OR_EVICT", "ON_SUCCESS")
                .equals("ON_SUCCESS");
        optional = always ? TaskTransfers.When.ALWAYS : TaskTransfers.When.ON_SUCCESS;
        Optional<MacroDefinition> named = job.get(SubmitCommand.TRANSFER_OUTPUT_FILES);
        if (named.isEmpty() || everything) {
            rest = Optional.of(new TaskTransfers.Rest(initialDir, everything, optional));
        }
        for (String entry : named.map(definition -> SubmitWordSplitter.files(definition.text()))
                .orElse(List.of())) {
            String from = named.orElseThrow().read(unused -> inside(entry));
            if (from.isEmpty()) {
                rest = Optional.of(new TaskTransfers.Rest(initialDir, true, optional));
            } else {
                String name = keepPaths || everything ? from : entry.endsWith("/") ? "" : JobPaths.name(from);
                listed.add(new TaskTransfers.Fetch(
                        from, name, always ? TaskTransfers.When.REQUIRED_ALWAYS : TaskTransfers.When.REQUIRED));
            }
        }
        Optional<MacroDefinition> remaps = job.get(SubmitCommand.TRANSFER_OUTPUT_REMAPS);
        Map<String, String> renamed =
                remaps.map(definition -> definition.read(this::remaps)).orElse(Map.of());
        for (TaskTransfers.Fetch fetch : listed) {
            fetches.add(new TaskTransfers.Fetch(fetch.from(), target(fetch.to(), renamed), fetch.when()));
        }
        renamed.forEach((name, to) -> {
            if (!renameWithin(name, to)) {
                notes.add(SubmitWarnings.Kind.IDLE_REMAP, remaps.orElseThrow().location(), name);
            }
        });
    }

    /** A path in the task's folder, which is empty for that folder itself. */
    static String inside(String entry) {
        String path = SubmitInputs.resolve("", entry);
        Require.that(
                path.isEmpty() || JobPaths.isPlain(path),
                "'" + Texts.brief(entry, 200)
                        + "' is no path inside the task's folder. Give a relative one, without ..");
        return path;
    }

    List<TaskTransfers.Fetch> fetches() {
        return fetches;
    }

    Optional<TaskTransfers.Rest> rest() {
        return rest;
    }

    /** The paths in the task's folder that have to come back. */
    List<String> required() {
        return listed.stream().map(TaskTransfers.Fetch::from).toList();
    }

    private Map<String, String> remaps(String text) {
        Map<String, String> remaps = new LinkedHashMap<>();
        SubmitWordSplitter.remaps(text)
                .forEach((name, to) -> remaps.put(
                        SubmitInputs.resolve("", name),
                        SubmitInputs.resolve(initialDir, to.endsWith("/") ? to + JobPaths.name(name) : to)));
        return remaps;
    }

    /** A remap of a folder moves what is in it too. */
    private String target(String name, Map<String, String> remaps) {
        for (String above = name; !above.isEmpty(); above = JobPaths.parent(above)) {
            String to = remaps.get(above);
            if (to != null) {
                return Path.of(to, name.substring(above.length())).toString();
            }
        }
        return Path.of(initialDir, name).toString();
    }

    /** Renames a file that is not itself listed, and tells whether anything can come back under the name. */
    private boolean renameWithin(String name, String to) {
        if (name.isEmpty() || !JobPaths.isPlain(name)) {
            return false;
        }
        if (listed.stream().anyMatch(fetch -> JobPaths.isWithin(fetch.to(), name))) {
            return true;
        }
        int before = fetches.size();
        for (TaskTransfers.Fetch folder : listed) {
            if (JobPaths.isWithin(name, folder.to())) {
                fetches.add(new TaskTransfers.Fetch(
                        Path.of(folder.from(), name.substring(folder.to().length()))
                                .toString(),
                        to,
                        optional));
            }
        }
        if (rest.isPresent() && (rest.get().deep() || !name.contains("/"))) {
            fetches.add(new TaskTransfers.Fetch(name, to, optional));
        }
        return fetches.size() > before;
    }
}
