package org.favorgrid.worker.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;

/**
 * The mounts of one sandbox, by path, which become options for bubblewrap.
 *
 * <p>Bubblewrap cannot make a mount point in a read-only folder, and must not make one on the machine's own disk. So such a folder is
 * rebuilt from its entries, with room for the new one. Images and software come from strangers, so no path that bubblewrap is given
 * passes through a link of theirs: links are resolved here, within the sandbox's own paths.
 */
final class MountTable {
    enum Kind {
        /** A file or folder that tasks cannot change. */
        READ_ONLY,
        /** A file or folder of the machine, as its user has it. */
        MACHINE,
        /** A part of the slot's workspace, which makes the mount points in it. */
        WORKSPACE,
        /** A folder of the slot that tasks may write. */
        SCRATCH,
        /** An empty folder that tasks cannot change. */
        EMPTY,
        /** A folder of the slot that tasks cannot change, with links to the entries of one that had to be rebuilt. */
        REBUILT,
        /** A link, whose source is its target. */
        LINK,
        PROCESSES
    }

    record Mount(Kind kind, Path source) {
        static final Mount EMPTY = new Mount(Kind.EMPTY, Path.of("/"));

        /** Shows what is at a path, which is not followed if it is a link. */
        static Mount of(Kind kind, Path source) throws IOException {
            return Files.isSymbolicLink(source)
                    ? new Mount(Kind.LINK, Files.readSymbolicLink(source))
                    : new Mount(kind, source);
        }

        boolean isFolder() {
            return kind != Kind.LINK && (kind == Kind.WORKSPACE || Files.isDirectory(source));
        }

        /** Whether it shows files that were there before the sandbox, among which nothing may be made. */
        boolean isFixed() {
            return kind == Kind.READ_ONLY || kind == Kind.MACHINE;
        }
    }

    /** Bubblewrap's time grows with the square of its mounts, so a folder with more entries is rebuilt from links. */
    static final int MAX_BOUND_ENTRIES = 200;

    private static final int MAX_LINKS = 40;

    private final NavigableMap<String, Mount> mounts = new TreeMap<>();
    private final List<Path> hidden;

    /** The hidden paths are real ones, which stay out of sight in whatever folder is mounted above them. */
    MountTable(List<Path> hidden) {
        this.hidden = hidden;
    }

    /** Mounts at exactly this path, in place of any link on the way. What is mounted deeper stays on top. */
    void put(String path, Mount mount) {
        mounts.put(path, mount);
        for (Path secret : mount.kind() == Kind.READ_ONLY ? hidden : List.<Path>of()) {
            if (secret.startsWith(mount.source()) && Files.exists(secret)) {
                mounts.put(
                        Path.of(path).resolve(mount.source().relativize(secret)).toString(),
                        Files.isDirectory(secret) ? Mount.EMPTY : new Mount(Kind.READ_ONLY, Path.of("/dev/null")));
            }
        }
    }

    /** Mounts what no job may change, and drops whatever a job has mounted below it. */
    void replace(String path, Mount mount) {
        mounts.subMap(path + "/", path + "0").clear();
        mounts.keySet()
                .removeIf(above -> TreeLayout.isWithin(path, above)
                        && !requireNonNull(mounts.get(above)).isFolder());
        put(path, mount);
    }

    /** Returns the path with the links among its folders resolved, and its last name too if that is asked for. */
    String resolve(String path, boolean followLast) throws IOException {
        Deque<String> rest = new ArrayDeque<>(List.of(path.split("/", -1)));
        String at = "/";
        for (int links = 0; !rest.isEmpty(); ) {
            String name = rest.pop();
            if (name.equals("..")) {
                at = TreeLayout.parent(at);
            } else if (!name.isEmpty() && !name.equals(".")) {
                Optional<Mount> link = find(TreeLayout.child(at, name))
                        .filter(found -> found.kind() == Kind.LINK && (followLast || !rest.isEmpty()));
                if (link.isEmpty()) {
                    at = TreeLayout.child(at, name);
                    continue;
                }
                if (++links > MAX_LINKS) {
                    throw new Workspace.DeclinedException(
                            "the job's software has a loop of links at " + Texts.brief(path, 200));
                }
                new ArrayDeque<>(List.of(link.get().source().toString().split("/", -1)))
                        .descendingIterator()
                        .forEachRemaining(rest::push);
                at = link.get().source().isAbsolute() ? "/" : at;
            }
        }
        return at;
    }

    /** Returns what the path shows, if that is mounted there or lies in a fixed folder. It follows no link. */
    Optional<Mount> find(String path) throws IOException {
        Mount own = mounts.get(path);
        if (own != null || path.equals("/")) {
            return Optional.ofNullable(own);
        }
        Optional<Mount> folder = find(TreeLayout.parent(path)).filter(above -> above.isFixed() && above.isFolder());
        Optional<Path> source = folder.map(above -> FileNames.resolve(above.source(), JobPaths.name(path)))
                .filter(file -> Files.exists(file, NOFOLLOW_LINKS));
        return source.isEmpty()
                ? Optional.empty()
                : Optional.of(Mount.of(folder.orElseThrow().kind(), source.get()));
    }

    /** Returns the kind of the nearest mount at or above the path. */
    Kind kindAt(String path) {
        return mounts.getOrDefault(nearest(path), Mount.EMPTY).kind();
    }

    /** Returns the names in a folder that are mounted or lead to a mount. */
    Set<String> namesIn(String folder) {
        String prefix = TreeLayout.child(folder, "");
        return mounts.tailMap(prefix, false).keySet().stream()
                .takeWhile(path -> path.startsWith(prefix))
                .map(path -> nameTowards(folder, path))
                .collect(Collectors.toSet());
    }

    /** Returns the name in a folder through which a path below it leads. */
    static String nameTowards(String folder, String path) {
        return path.substring(TreeLayout.child(folder, "").length()).split("/", -1)[0];
    }

    /**
     * Rebuilds every fixed folder that lacks a mount point. Call it once, when all has been mounted.
     *
     * @param scratch a folder for those that are rebuilt from links
     * @param originals where, in the sandbox, such links find the folders as they were
     */
    void makeRoom(Path scratch, String originals) throws IOException {
        var before = new MountTable(hidden);
        before.mounts.putAll(mounts);
        for (String path : before.mounts.keySet()) {
            Mount wanted = requireNonNull(mounts.remove(path));
            Optional<Mount> there = find(path);
            boolean isThere = wanted.kind() == Kind.LINK && there.equals(Optional.of(wanted));
            boolean fits = wanted.kind() != Kind.LINK
                    && there.filter(old -> old.kind() != Kind.LINK && old.isFolder() == wanted.isFolder())
                            .isPresent();
            if (isThere) {
                continue;
            }
            mounts.put(path, wanted);
            if (fits || path.equals("/")) {
                continue;
            }
            String above = nearest(TreeLayout.parent(path));
            Mount outer = mounts.getOrDefault(above, Mount.EMPTY);
            if (!outer.isFolder()) {
                mounts.put(above, Mount.EMPTY);
            } else if (outer.isFixed()) {
                String folder = TreeLayout.parent(path);
                while (find(folder).filter(Mount::isFolder).isEmpty()) {
                    folder = TreeLayout.parent(folder);
                }
                rebuild(folder, before, scratch, originals);
            } else if (outer.kind() == Kind.SCRATCH && !TreeLayout.parent(path).equals(above)) {
                // Read-only, so that what a task leaves there cannot reach the next.
                mounts.put(TreeLayout.child(above, nameTowards(above, path)), Mount.EMPTY);
            }
        }
        for (var mount : mounts.entrySet()) {
            makePoint(mount.getKey(), mount.getValue());
        }
    }

    /** Returns what the workspace must hold for these mounts to work. */
    List<TreeLayout.MountPoint> mountPoints() throws IOException {
        List<TreeLayout.MountPoint> points = new ArrayList<>();
        mounts.forEach((path, mount) -> {
            if (mount.kind() == Kind.WORKSPACE) {
                points.add(new TreeLayout.MountPoint(mount.source(), ManifestEntry.Kind.FOLDER, ""));
            }
            pointIn(Kind.WORKSPACE, path)
                    .ifPresent(place -> points.add(
                            mount.kind() == Kind.LINK
                                    ? new TreeLayout.MountPoint(
                                            place,
                                            ManifestEntry.Kind.LINK,
                                            mount.source().toString())
                                    : new TreeLayout.MountPoint(
                                            place,
                                            mount.isFolder() ? ManifestEntry.Kind.FOLDER : ManifestEntry.Kind.FILE,
                                            "")));
        });
        // A part of the workspace may be mounted at two paths, so a link that is made for one may be in the way of the
        // other.
        for (TreeLayout.MountPoint link : points) {
            if (link.kind() == ManifestEntry.Kind.LINK
                    && points.stream()
                            .anyMatch(other -> other.place().startsWith(link.place()) && !other.equals(link))) {
                throw new Workspace.DeclinedException("the job's software has a link where the sandbox needs a folder");
            }
        }
        return points;
    }

    List<String> arguments() {
        List<String> arguments = new ArrayList<>();
        List<String> last = new ArrayList<>();
        mounts.forEach((path, mount) -> {
            String source = mount.source().toString();
            arguments.addAll(
                    switch (mount.kind()) {
                        case READ_ONLY, REBUILT -> List.of("--ro-bind-try", source, path);
                        case MACHINE -> List.of("--dev-bind-try", source, path);
                        case WORKSPACE, SCRATCH -> List.of("--bind", source, path);
                        case EMPTY -> path.equals("/") ? List.of() : List.of("--tmpfs", path);
                        case LINK ->
                            pointIn(Kind.WORKSPACE, path)
                                            .or(() -> pointIn(Kind.REBUILT, path))
                                            .isPresent()
                                    ? List.of()
                                    : List.of("--symlink", source, path);
                        case PROCESSES -> List.of("--proc", path);
                    });
            last.addAll(mount.kind() == Kind.EMPTY && !path.equals("/") ? List.of("--remount-ro", path) : List.of());
        });
        arguments.addAll(last);
        return arguments;
    }

    /** Returns where a mount's point is in the slot's folders, if the mount around it is of that kind. */
    private Optional<Path> pointIn(Kind kind, String path) {
        String above = nearest(TreeLayout.parent(path));
        return Optional.ofNullable(mounts.get(above))
                .filter(outer -> outer.kind() == kind && !path.equals("/"))
                .map(outer -> FileNames.resolve(outer.source(), JobPaths.below(path, above)));
    }

    private void makePoint(String path, Mount mount) throws IOException {
        Path point = pointIn(Kind.REBUILT, path).orElse(null);
        if (point == null) {
            return;
        }
        Files.createDirectories(mount.isFolder() ? point : requireNonNull(point.getParent()));
        if (mount.kind() == Kind.LINK) {
            Files.createSymbolicLink(point, mount.source());
        } else if (!mount.isFolder()) {
            Files.createFile(point);
        }
    }

    private String nearest(String path) {
        return path.equals("/") || mounts.containsKey(path) ? path : nearest(TreeLayout.parent(path));
    }

    /** Puts a new folder in place of a fixed one, with the same entries except where something else is to be mounted. */
    private void rebuild(String folder, MountTable before, Path scratch, String originals) throws IOException {
        Mount old = find(folder).orElseThrow();
        List<Path> entries = Files.isReadable(old.source()) ? FileTrees.children(old.source()) : List.of();
        Set<String> needed = namesIn(folder);
        boolean byLinks = entries.size() > MAX_BOUND_ENTRIES;
        if (byLinks && folder.equals("/")) {
            throw new Workspace.DeclinedException(
                    "the job's image has more than the limit of 200 entries in its top folder");
        }
        Path links = byLinks ? Files.createTempDirectory(scratch, "folder") : scratch;
        // Each has a place of its own, or the way to one could pass through a link in another.
        Path original = Path.of(originals, FileNames.of(links));
        for (Path entry : entries) {
            String name = FileNames.of(entry);
            String path = TreeLayout.child(folder, name);
            Mount same = Mount.of(old.kind(), entry);
            if (needed.contains(name)) {
                if (same.isFolder()) {
                    mounts.putIfAbsent(path, same);
                }
            } else if (byLinks) {
                Files.createSymbolicLink(
                        links.resolve(entry.getFileName()),
                        same.kind() == Kind.LINK ? same.source() : FileNames.resolve(original, path.substring(1)));
            } else {
                mounts.put(path, same);
            }
        }
        mounts.put(folder, byLinks ? new Mount(Kind.REBUILT, links) : Mount.EMPTY);
        if (byLinks) { // With the folder above it, so that a program which looks beside its real path finds its files.
            Optional<Mount> beside = before.find(TreeLayout.parent(folder))
                    .filter(above -> above.isFixed()
                            && above.source().equals(old.source().getParent()));
            put(
                    Path.of(original.toString(), beside.isPresent() ? TreeLayout.parent(folder) : folder)
                            .toString(),
                    beside.orElse(old));
        }
    }
}
