package org.favorgrid.broker.plan;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Require;
import org.favorgrid.broker.journal.CommandPaths;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileState;

/**
 * Finds the inputs and outputs of a task from a JDF or submit file, which lists its transfers. Inputs get the names
 * that they have in the task's own folder.
 */
final class ListedFileFinder {
    private final JobRequest request;
    private final JobFolderResolver resolver;
    private final InputCatalog catalog;
    private final Map<TaskTransfers.Send, InputCatalog.FolderEntries> folders = new LruMap<>(16);

    ListedFileFinder(JobRequest request, JobFolderResolver resolver, InputCatalog catalog) {
        this.request = request;
        this.resolver = resolver;
        this.catalog = catalog;
    }

    /** The consumer is told of what would stop a run, and may let a preview go on without it. */
    TaskFiles find(TaskTransfers.Listed listed, Consumer<String> obstacle) throws IOException {
        var gathered = new ManifestBuilder();
        Map<String, String> origins = new HashMap<>();
        Set<String> programs = new TreeSet<>();
        for (TaskTransfers.Send send : listed.sends()) {
            String from = request.shortest(send.from());
            if (!Files.exists(resolver.real(from))) {
                obstacle.accept(
                        "the input %s does not exist in %s. Check its name".formatted(send.from(), request.folder()));
                continue;
            }
            String other = origins.put(send.to(), from);
            Require.that(
                    other == null || other.equals(from) || Files.isDirectory(resolver.real(from)),
                    "%s and %s would both be %s in the task's folder. Rename one of them"
                            .formatted(other, from, send.to()));
            add(new TaskTransfers.Send(from, send.to(), send.program()), gathered);
            if (send.program()) {
                programs.add(from);
                catalog.markProgram(from);
            }
        }
        List<TaskTransfers.Fetch> fetches = listed.fetches().stream()
                .map(fetch -> new TaskTransfers.Fetch(fetch.from(), inside(fetch.to(), obstacle), fetch.when()))
                .toList();
        Optional<TaskTransfers.Rest> rest =
                listed.rest().map(all -> new TaskTransfers.Rest(inside(all.to(), obstacle), all.deep(), all.when()));
        return new TaskFiles(
                gathered.manifest(catalog),
                gathered.bytes(),
                gathered.bulk(),
                new CommandPaths(
                        fetches.stream().map(TaskTransfers.Fetch::to).toList(),
                        List.of(),
                        List.of(),
                        List.of(),
                        listed.log().isEmpty() ? List.of() : List.of(listed.log()),
                        List.of(),
                        List.copyOf(programs)),
                List.of(),
                new TaskTransfers.Listed(
                        "", List.of(), fetches, rest, "", listed.checkpoint(), listed.check(), listed.windows()),
                path -> origin(origins, path));
    }

    private static String origin(Map<String, String> origins, String path) {
        String above = path;
        while (!above.isEmpty() && !origins.containsKey(above)) {
            above = JobPaths.parent(above);
        }
        String from = origins.getOrDefault(above, "");
        return above.equals(path)
                ? from
                : JobPaths.child(from, path.substring(above.isEmpty() ? 0 : above.length() + 1));
    }

    private void add(TaskTransfers.Send send, ManifestBuilder gathered) throws IOException {
        Path real = resolver.real(send.from()).toRealPath();
        FileState state = FileState.of(real);
        Require.that(
                state.type() != FileState.Type.SPECIAL && !isOurState(real),
                "the input " + send.from()
                        + " is a pipe, a device or part of FavorGrid's own state, and cannot travel. Name a file or a folder");
        Require.that(
                JobPaths.isPlain(send.to()) || (send.to().isEmpty() && state.type() == FileState.Type.FOLDER),
                "'" + send.to() + "' is no path inside the task's folder. Give a relative one, without ..");
        boolean folder = state.type() == FileState.Type.FOLDER;
        for (String above = folder ? send.to() : JobPaths.parent(send.to());
                !above.isEmpty();
                above = JobPaths.parent(above)) {
            gathered.entries.putIfAbsent(above, ManifestEntry.folder(above, 0755));
        }
        if (folder) {
            gathered.add(contents(send));
        } else {
            gathered.entries.put(send.to(), file(send.from(), state, send.to(), send.program() ? 0111 : 0));
        }
    }

    private ManifestEntry file(String from, FileState state, String to, int addedMode) throws IOException {
        ManifestEntry entry = catalog.listedFile(from, state);
        return ManifestEntry.file(to, entry.blob(), entry.mode() | addedMode, entry.modified());
    }

    private InputCatalog.FolderEntries contents(TaskTransfers.Send send) throws IOException {
        InputCatalog.FolderEntries contents = folders.get(send);
        if (contents != null) {
            return contents;
        }
        contents = new InputCatalog.FolderEntries();
        Path top = resolver.real(send.from());
        try (Stream<Path> tree = Files.walk(top, FileVisitOption.FOLLOW_LINKS)) {
            for (Iterator<Path> paths = tree.skip(1).filter(Files::exists).iterator(); paths.hasNext(); ) {
                Path path = paths.next();
                String below = top.relativize(path).toString();
                String from = JobPaths.child(send.from(), below);
                String to = JobPaths.child(send.to(), below);
                Path real = path.toRealPath();
                FileState state = FileState.of(real);
                Require.that(contents.entries.size() < Limits.FILES, InputCatalog.tooMany(send.from()));
                // A lab keeps what lies beyond the job folder inside its copy of that.
                if (isOurState(real) || JobPaths.isOutside(from) != JobPaths.isOutside(send.from())) {
                    continue;
                }
                if (state.type() == FileState.Type.FOLDER) {
                    contents.entries.put(to, ManifestEntry.folder(to, state.mode()));
                } else if (state.type() == FileState.Type.FILE && !catalog.isOwnCreation(from)) {
                    // Without what the job itself brought back, or each run would send more than the last.
                    contents.entries.put(to, file(from, state, to, 0));
                }
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        folders.put(send, catalog.complete(contents));
        return contents;
    }

    private boolean isOurState(Path stored) throws IOException {
        return request.storage().origin(stored).startsWith(request.stateFolder());
    }

    private String inside(String target, Consumer<String> obstacle) {
        String path = request.shortest(target);
        if (path.startsWith("/") || request.isOurState(path)) {
            obstacle.accept(
                    "the output %s lies outside the job folder, %s, and only files inside can come back. Give it a path in there"
                            .formatted(target.replace(TaskTransfers.Fetch.WORKER, "*"), request.folder()));
        }
        return path;
    }
}
