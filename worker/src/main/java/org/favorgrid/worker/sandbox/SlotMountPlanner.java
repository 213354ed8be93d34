package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.sandbox.MountTable.Kind;
import org.favorgrid.worker.sandbox.MountTable.Mount;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;

/**
 * Decides where a sandbox mounts a slot's folders, the job's software and the paths that it names beyond its folder. Each gets the path
 * that it has on the user's machine, on top of the system that the table already has.
 */
final class SlotMountPlanner {
    private static final String ELSEWHERE = SystemMounts.PRIVATE + "/root";
    private static final String SCRATCH = SystemMounts.PRIVATE + "/tmp";

    private final MountTable table;
    private final SandboxRequest request;
    private final SlotFolders folders;
    private final FolderAccess folder;
    private final boolean isCopy;

    /** The folders that were bound again on top of the workspace, by the paths that tasks know. */
    private final List<String> uncovered = new ArrayList<>();

    private final List<String> outsideFolders = new ArrayList<>();

    /** The paths at which tasks see the software's files and folders, leaving out its links. */
    private final List<String> softwarePaths = new ArrayList<>();

    private String seenAt;
    private String home;
    private String tmp = "/tmp";
    private boolean changesSystem;

    SlotMountPlanner(MountTable table, SandboxRequest request, boolean isCopy) {
        this.table = table;
        this.request = request;
        this.isCopy = isCopy;
        folders = request.folders();
        folder = request.folder();
        seenAt = folder.path();
        home = folder.home();
    }

    /**
     * Mounts the job folder and the home folder of a sealed sandbox, with the folders above them, so that the worker sees a task look
     * outside the job folder. If the system or a share already has such a path, the whole tree is mounted at another.
     *
     * @param work where the worker has the job folder
     */
    void addSealedFolders(SystemMounts system, Path work) throws IOException {
        Optional<String> jobTop =
                system.hasShareWithin(folder.path()) ? Optional.empty() : topOf(system, folder.path(), true);
        Optional<String> homeTop = topOf(system, folder.home(), false);
        boolean coversAShare = system.isShared(folder.path())
                && !system.hasShareWithin(folder.path())
                && Files.isDirectory(Path.of(folder.path()));
        seenAt = jobTop.isPresent() || coversAShare ? folder.path() : elsewhere(folder.path());
        home = homeTop.isPresent() && (jobTop.isPresent() || !TreeLayout.isWithin(folder.path(), folder.home()))
                ? folder.home()
                : elsewhere(folder.home());
        table.put("/tmp", new Mount(Kind.SCRATCH, folders.tmp()));
        for (String top : Stream.concat(jobTop.stream(), homeTop.filter(any -> home.equals(folder.home())).stream())
                .sorted()
                .toList()) {
            addWorkspace(top, folders.inTree(top));
        }
        if (seenAt.startsWith(ELSEWHERE) || home.startsWith(ELSEWHERE)) {
            table.put(ELSEWHERE, new Mount(Kind.WORKSPACE, folders.tree()));
            addWorkspace(elsewhere(folder.path()), work, isCopy);
        }
        if (seenAt.equals(folder.path())) {
            addWorkspace(seenAt, work, isCopy);
        }
    }

    /** Tells it where an unconfined task finds its folders, which are the slot's own unless they were mounted at the user's paths. */
    void setUnconfinedFolders(String jobPath, String homePath) {
        seenAt = jobPath;
        home = homePath;
    }

    /** Mounts the job's software. What lies in the job folder or the home is also where tasks see those, if that is another path. */
    void addSoftware() throws IOException {
        Path root = request.software().files().orElse(null);
        if (root == null) {
            return;
        }
        var files = new MountTable(List.of());
        files.put("/", new Mount(Kind.READ_ONLY, root));
        List<String> paths = request.software().description().mounts();
        List<String> named = request.outside().folders();
        for (String path : paths) {
            Mount mount = find(files, path);
            if (mount.kind() != Kind.LINK
                    || named.stream().noneMatch(wanted -> JobPaths.isWithin(wanted, JobPaths.outside(path)))) {
                addSoftwareAt(path, mount);
                continue;
            }
            // The link would lead away from the named files, so it becomes a folder with both those and the software.
            String target = files.resolve(path, true);
            for (String other : paths) {
                if (JobPaths.isWithin(other, target)) {
                    addSoftwareAt(path + other.substring(target.length()), find(files, other));
                } else if (JobPaths.isWithin(target, other)) {
                    addSoftwareAt(path, find(files, target));
                }
            }
        }
    }

    private static Mount find(MountTable files, String path) throws IOException {
        return files.find(path)
                .orElseThrow(() -> new IOException("the job's software lacks " + Texts.brief(path, 200)));
    }

    private void addSoftwareAt(String path, Mount mount) throws IOException {
        table.put(placeFor(path, mount.isFolder()), mount);
        for (String moved : elsewhereToo(path)) {
            table.put(moved, mount);
        }
        if (mount.kind() != Kind.LINK) {
            softwarePaths.add(path);
        }
    }

    /**
     * Mounts the workspace wherever the attempt names paths beyond the job folder.
     *
     * @param coversExisting to cover the deepest folder that exists, where rebuilding it would take it from tasks that may write there
     */
    void addOutside(boolean coversExisting) throws IOException {
        for (String wanted : request.outside().folders()) {
            String path = JobPaths.forUser(wanted);
            if (isInSoftware(path)) {
                continue;
            }
            String fixed = path;
            while (!fixed.equals("/") && !isOccupied(fixed)) {
                fixed = TreeLayout.parent(fixed);
            }
            String top = isCopy
                    ? path
                    : fixed.equals(path) || (coversExisting && !fixed.equals("/"))
                            ? fixed
                            : TreeLayout.child(fixed, MountTable.nameTowards(fixed, path));
            boolean isServed = isCopy
                    ? outsideFolders.stream().anyMatch(outer -> JobPaths.isWithin(path, outer))
                    : table.kindAt(table.resolve(path, true)) == Kind.WORKSPACE;
            if (!isServed) {
                cover(top);
            }
            outsideFolders.add(path);
        }
    }

    /** Whether the sandbox shows an attempt these paths as a new one would. */
    Predicate<OutsidePaths> serves() {
        return next -> next.equals(request.outside())
                || (next.isEmpty()
                        ? outsideFolders.isEmpty() || !isCopy
                        : !isCopy
                                && uncovered.stream().noneMatch(path -> next.touches(JobPaths.outside(path)))
                                && next.folders().stream()
                                        .map(JobPaths::forUser)
                                        .allMatch(path -> isInSoftware(path) || table.kindAt(path) == Kind.WORKSPACE));
    }

    /** Ends the planning. The sandbox has the folders that had to be rebuilt, as they were, below the given path. */
    TreeLayout finish(String originals, Predicate<String> hasSystemPath) throws IOException {
        table.makeRoom(Files.createDirectories(folders.root().resolve("rebuilt")), originals);
        return new TreeLayout(
                folder,
                seenAt,
                table.mountPoints(),
                place -> hasSystemPath.test(place)
                        || request.software().description().mounts().stream()
                                .anyMatch(mount -> JobPaths.isWithin(place, mount))
                        || outsideFolders.stream().anyMatch(named -> JobPaths.isWithin(place, named)));
    }

    String home() {
        return home;
    }

    /** Returns the folder for TMPDIR. That is not /tmp if the workspace is mounted there. */
    String tmp() {
        return tmp;
    }

    /** Whether the job has put files of its own among the system's, which the launcher must then not load. */
    boolean changesSystem() {
        return changesSystem || request.software().image().isPresent();
    }

    /** The names in the scratch folder that lead to a mount. */
    Set<String> mountedInTmp() {
        return tmp.equals("/tmp") ? table.namesIn("/tmp") : Set.of();
    }

    /** Mounts the workspace on a folder. The subfolders that were there stay in sight, unless the attempt names them. */
    private void cover(String top) throws IOException {
        String place = placeFor(top, true);
        Optional<Mount> old = table.find(place)
                .filter(mount -> mount.isFixed() && mount.isFolder() && Files.isReadable(mount.source()));
        Map<String, Mount> kept = new TreeMap<>();
        for (Path entry : old.isPresent() ? FileTrees.children(old.get().source()) : List.<Path>of()) {
            String name = FileNames.of(entry);
            if (!request.outside().touches(JobPaths.outside(TreeLayout.child(top, name)))) {
                table.find(TreeLayout.child(place, name))
                        .filter(Mount::isFolder)
                        .ifPresent(mount -> kept.put(name, mount));
            }
        }
        Path source = isCopy ? FileNames.resolve(folders.outsideCopy(), JobPaths.outside(top)) : folders.inTree(top);
        addWorkspace(place, source, true);
        for (String moved : isCopy ? elsewhereToo(top) : List.<String>of()) {
            addWorkspace(moved, source, true);
        }
        if (kept.size() <= MountTable.MAX_BOUND_ENTRIES) {
            kept.forEach((name, mount) -> {
                table.put(TreeLayout.child(place, name), mount);
                uncovered.add(TreeLayout.child(top, name));
            });
        }
    }

    private void addWorkspace(String path, Path source) {
        addWorkspace(path, source, false);
    }

    /** Unless the source is apart from the tree, a mount of the tree above the path shows it already. */
    private void addWorkspace(String path, Path source, boolean isApart) {
        if (path.equals("/tmp") && table.kindAt(path) == Kind.SCRATCH) {
            tmp = SCRATCH;
            table.put(SCRATCH, new Mount(Kind.SCRATCH, folders.tmp()));
        }
        if (isApart || table.kindAt(path) != Kind.WORKSPACE) {
            table.put(path, new Mount(Kind.WORKSPACE, source));
        }
    }

    /** Returns where a path that the job chose leads, and refuses one that is the sandbox's own. */
    private String placeFor(String path, boolean isFolder) throws IOException {
        String place = table.resolve(path, isFolder);
        if (place.equals("/") || SystemMounts.isSandboxes(place) || JobPaths.isWithin(place, "/sys")) {
            throw new Workspace.DeclinedException(
                    "the job needs " + Texts.brief(path, 200) + ", which is the sandbox's own");
        }
        changesSystem |= SystemMounts.isSystem(place) || JobPaths.isWithin(place, "/etc");
        return place;
    }

    private List<String> elsewhereToo(String path) {
        boolean inJob = TreeLayout.isWithin(path, folder.path());
        String from = inJob ? folder.path() : folder.home();
        String to = inJob ? seenAt : home;
        return TreeLayout.isWithin(path, from) && !from.equals(to)
                ? List.of(Path.of(to, path.substring(from.length())).toString())
                : List.of();
    }

    private boolean isInSoftware(String path) {
        return softwarePaths.stream().anyMatch(mount -> JobPaths.isWithin(path, mount));
    }

    /** Whether the system, an image or a share has something at the path that mounting the tree there would hide. */
    private boolean isOccupied(String path) throws IOException {
        return table.find(table.resolve(path, true))
                .filter(mount -> mount.kind() == Kind.SCRATCH
                        || mount.kind() == Kind.MACHINE
                        || (mount.isFixed()
                                && mount.isFolder()
                                && ArrayUtils.isNotEmpty(mount.source().toFile().list())))
                .isPresent();
    }

    /** The highest folder above a path, or the path itself, that the sandbox has no other use for. */
    private Optional<String> topOf(SystemMounts system, String path, boolean mayBeTmp) throws IOException {
        String[] names = path.split("/", -1);
        if (path.equals("/") || system.shows(path) || SystemMounts.isReserved("/" + names[1])) {
            return Optional.empty();
        }
        if (names[1].equals("tmp")) {
            boolean takesTmp = mayBeTmp && names.length <= 3 && folder.mode() != FolderAccess.Mode.LISTED;
            return takesTmp
                    ? Optional.of("/tmp")
                    : names.length == 2 ? Optional.empty() : Optional.of("/tmp/" + names[2]);
        }
        String top = "/" + names[1];
        for (int next = 2;
                next < names.length
                        && isOccupied(top)
                        && table.resolve(top, true).equals(top);
                next++) {
            top += "/" + names[next];
        }
        return Optional.of(top);
    }

    private static String elsewhere(String path) {
        return path.equals("/") ? ELSEWHERE : ELSEWHERE + path;
    }
}
