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

/** Gathers the files of a task that lists its transfers, under the names that they have in its own folder. */
final class ListedFiles {
    private final JobRequest request;
    private final JobFolderResolver home;
    private final InputCatalog catalogue;
    private final Map<TaskTransfers.Send, InputCatalog.Bundle> folders = new LruMap<>(16);

    ListedFiles(JobRequest request, JobFolderResolver home, InputCatalog catalogue) {
        this.request = request;
        this.home = home;
        this.catalogue = catalogue;
    }

    /** The consumer is told of what would stop a run, and may let a preview go on without it. */
    TaskFiles find(TaskTransfers.Listed listed, Consumer<String> obstacle) throws IOException {
        var parcel = new ManifestBuilder();
        Map<String, String> origins = new HashMap<>();
        Set<String> programs = new TreeSet<>();
        for (TaskTransfers.Send send : listed.sends()) {
            String from = shortest(send.from());
            if (!Files.exists(home.real(from))) {
                obstacle.accept(
                        "the input %s does not exist in %s. Check its name".formatted(send.from(), request.folder()));
                continue;
            }
            String other = origins.put(send.to(), from);
            Require.that(
                    other == null || other.equals(from) || Files.isDirectory(home.real(from)),
                    "%s and %s would both be %s in the task's folder. Rename one of them"
                            .formatted(other, from, send.to()));
            add(new TaskTransfers.Send(from, send.to(), send.program()), parcel);
            if (send.program()) {
                programs.add(from);
                catalogue.markProgram(from);
            }
        }
        List<TaskTransfers.Fetch> fetches = listed.fetches().stream()
                .map(fetch -> new TaskTransfers.Fetch(fetch.from(), inside(fetch.to(), obstacle), fetch.when()))
                .toList();
        Optional<TaskTransfers.Rest> rest =
                listed.rest().map(all -> new TaskTransfers.Rest(inside(all.to(), obstacle), all.deep(), all.when()));
        return new TaskFiles(
                parcel.manifest(catalogue),
                parcel.bytes(),
                parcel.bulk(),
                new CommandPaths(
                        fetches.stream().map(TaskTransfers.Fetch::to).toList(),
                        List.of(),
                        List.of(),
                        List.of(),
                        listed.log().isEmpty() ? List.of() : List.of(listed.log()),
                        List.of(),
                        List.copyOf(programs)),
                List.of(),
                new TaskTransfers.Listed("", List.of(), fetches, rest, "", listed.checkpoint(), listed.check()),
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

    private void add(TaskTransfers.Send send, ManifestBuilder parcel) throws IOException {
        Path real = home.real(send.from()).toRealPath();
        FileState state = FileState.of(real);
        Require.that(
                state.type() != FileState.Type.SPECIAL && !real.startsWith(request.stateFolder()),
                "the input " + send.from()
                        + " is a pipe, a device or part of FavorGrid's own state, and cannot travel. Name a file or a folder");
        Require.that(
                JobPaths.isPlain(send.to()) || (send.to().isEmpty() && state.type() == FileState.Type.FOLDER),
                "'" + send.to() + "' is no path inside the task's folder. Give a relative one, without ..");
        boolean folder = state.type() == FileState.Type.FOLDER;
        for (String above = folder ? send.to() : JobPaths.parent(send.to());
                !above.isEmpty();
                above = JobPaths.parent(above)) {
            parcel.entries.putIfAbsent(above, ManifestEntry.folder(above, 0755));
        }
        if (folder) {
            parcel.add(bundle(send));
        } else {
            parcel.entries.put(send.to(), file(send.from(), state, send.to(), send.program() ? 0111 : 0));
        }
    }

    private ManifestEntry file(String from, FileState state, String to, int addedMode) throws IOException {
        ManifestEntry entry = catalogue.listedFile(from, state);
        return ManifestEntry.file(to, entry.blob(), entry.mode() | addedMode, entry.modified());
    }

    private InputCatalog.Bundle bundle(TaskTransfers.Send send) throws IOException {
        InputCatalog.Bundle bundle = folders.get(send);
        if (bundle != null) {
            return bundle;
        }
        bundle = new InputCatalog.Bundle();
        Path top = home.real(send.from());
        try (Stream<Path> tree = Files.walk(top, FileVisitOption.FOLLOW_LINKS)) {
            for (Iterator<Path> paths = tree.skip(1).filter(Files::exists).iterator(); paths.hasNext(); ) {
                Path path = paths.next();
                String below = top.relativize(path).toString();
                String from = JobPaths.child(send.from(), below);
                String to = JobPaths.child(send.to(), below);
                Path real = path.toRealPath();
                FileState state = FileState.of(real);
                Require.that(bundle.entries.size() < Limits.FILES, InputCatalog.tooMany(send.from()));
                if (real.startsWith(request.stateFolder())) {
                    continue;
                }
                if (state.type() == FileState.Type.FOLDER) {
                    bundle.entries.put(to, ManifestEntry.folder(to, state.mode()));
                } else if (state.type() == FileState.Type.FILE && !catalogue.isOwnCreation(from)) {
                    // Without what the job itself brought back, or each run would send more than the last.
                    bundle.entries.put(to, file(from, state, to, 0));
                }
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        folders.put(send, catalogue.seal(bundle));
        return bundle;
    }

    /** Relative to the job folder if it is in there, and absolute otherwise. */
    private String shortest(String path) {
        Path absolute = request.folder().resolve(path).normalize();
        return Stream.of(request.folder(), Path.of(request.folderAlias()))
                .filter(absolute::startsWith)
                .map(folder -> folder.relativize(absolute))
                .findFirst()
                .orElse(absolute)
                .toString();
    }

    private String inside(String target, Consumer<String> obstacle) {
        String path = shortest(target);
        if (path.startsWith("/") || request.isOurState(path)) {
            obstacle.accept(
                    "the output %s lies outside the job folder, %s, and only files inside can come back. Give it a path in there"
                            .formatted(target.replace(TaskTransfers.Fetch.WORKER, "*"), request.folder()));
        }
        return path;
    }
}
