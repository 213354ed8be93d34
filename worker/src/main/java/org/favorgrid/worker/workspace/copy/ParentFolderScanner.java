package org.favorgrid.worker.workspace.copy;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.workspace.OutputList;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;

/** The home folder and the folders above a copy of the job folder. It finds the files that a task has left in them. */
final class ParentFolderScanner {
    /** Each folder is given this modification time, so that any change in it is cheap to detect. */
    private static final long UNCHANGED_MILLIS = 1_000_000_000_000L;

    private static final int MAX_LINKS = 50_000;

    private final SlotFolders folders;
    private final String job;

    /** The mount points that are files. */
    private final Set<String> files = new HashSet<>();

    /** By absolute path, so that outer ones come first, with the names that belong in each. */
    private final NavigableMap<String, Set<String>> fixed = new TreeMap<>();

    /** On the user's own machine, the folders above the copy hold links to all that is in the real ones, so that {@code ../x} means what it does in bash. */
    ParentFolderScanner(SlotFolders folders, TreeLayout layout, boolean linkToRealOnes) throws IOException {
        this.folders = folders;
        job = layout.folder().path();
        fix(ManifestEntry.Kind.FOLDER, job, "");
        if (!linkToRealOnes) {
            fix(ManifestEntry.Kind.FOLDER, layout.folder().home(), "");
        }
        for (ManifestEntry point : layout.mountPointsIn(folders.tree()).values()) {
            fix(point.kind(), "/" + point.path(), point.target());
        }
        for (var folder : fixed.entrySet()) {
            if (linkToRealOnes) {
                link(folder.getKey(), folder.getValue());
            }
            markUnchanged(folder.getKey());
        }
    }

    /** Takes out all that a task left, with the visible files as strays. No process of the slot runs. */
    void collect(OutputList outputs) throws IOException {
        for (var folder : fixed.entrySet()) {
            Path path = folders.inTree(folder.getKey());
            if (path.toFile().lastModified() == UNCHANGED_MILLIS) {
                continue;
            }
            // This comes before any look into those below, so none of them can be a link by then.
            for (String name : folder.getValue()) {
                String child = TreeLayout.child(folder.getKey(), name);
                FileState.Type type = FileState.of(folders.inTree(child)).type();
                Require.that(
                        type
                                == (fixed.containsKey(child) || child.equals(job)
                                        ? FileState.Type.FOLDER
                                        : files.contains(child) ? FileState.Type.FILE : FileState.Type.LINK),
                        "it removed or replaced " + child
                                + ", outside the job folder; run the job from the folder above");
            }
            for (Path child : FileTrees.children(path)) {
                if (!folder.getValue().contains(FileNames.of(child))) {
                    take(child, JobPaths.outside(TreeLayout.child(folder.getKey(), FileNames.of(child))), outputs);
                    FileTrees.delete(child);
                }
            }
            markUnchanged(folder.getKey());
        }
    }

    /**
     * Counts the visible files that were left here. It touches and names none, since an engine may change them at any
     * moment.
     */
    long countVisibleStrays() {
        return fixed.entrySet().stream()
                .mapToLong(folder -> Stream.of(Objects.requireNonNullElse(
                                folders.inTree(folder.getKey()).toFile().list(), new String[0]))
                        .filter(name ->
                                !name.startsWith(".") && !folder.getValue().contains(name))
                        .count())
                .sum();
    }

    private static void take(Path path, String name, OutputList outputs) throws IOException {
        FileState state = FileState.of(path);
        if (JobPaths.name(name).startsWith(".") || !JobPaths.isPlain(name)) {
            return;
        }
        if (state.type() == FileState.Type.FOLDER) {
            FileTrees.setMode(path, 0700);
            for (Path child : FileTrees.children(path)) {
                take(child, JobPaths.child(name, FileNames.of(child)), outputs);
            }
        } else if (state.type() == FileState.Type.FILE) {
            FileTrees.setMode(path, 0600);
            FileTrees.makeRemovable(path, state);
            outputs.add(ManifestEntry.file(name, outputs.keep(path), state.mode(), state.modified()));
        }
    }

    /** Makes something that is there from the start, with the folders above it. What is within the job folder is the copy's concern. */
    private void fix(ManifestEntry.Kind kind, String path, String target) throws IOException {
        if (!path.equals(job) && TreeLayout.isWithin(path, job)) {
            return;
        }
        Path place = folders.inTree(path);
        Files.createDirectories(kind == ManifestEntry.Kind.FOLDER ? place : requireNonNull(place.getParent()));
        if (kind == ManifestEntry.Kind.LINK) {
            Files.createSymbolicLink(place, Path.of(target));
        } else if (kind == ManifestEntry.Kind.FILE) {
            files.add(path);
            Files.createFile(place);
        } else if (!path.equals(job)) {
            fixed.computeIfAbsent(path, key -> new HashSet<>());
        }
        for (String at = path; !at.equals("/"); at = TreeLayout.parent(at)) {
            fixed.computeIfAbsent(TreeLayout.parent(at), key -> new HashSet<>()).add(JobPaths.name(at));
        }
    }

    private void link(String folder, Set<String> names) throws IOException {
        try (DirectoryStream<Path> real = Files.newDirectoryStream(Path.of(folder))) {
            for (Path sibling : real) {
                if (names.size() > MAX_LINKS) {
                    throw new Workspace.DeclinedException(
                            "it has no user namespaces, and " + folder + " holds too many files to show beside a copy");
                }
                if (names.add(FileNames.of(sibling))) {
                    Files.createSymbolicLink(folders.inTree(TreeLayout.child(folder, FileNames.of(sibling))), sibling);
                }
            }
        } catch (AccessDeniedException notForBashToListEither) {
            // Its names stay unknown.
        }
    }

    private void markUnchanged(String folder) throws IOException {
        Files.setLastModifiedTime(folders.inTree(folder), FileTime.fromMillis(UNCHANGED_MILLIS));
    }
}
