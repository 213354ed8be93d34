package org.favorgrid.worker.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TreeLayout;

/**
 * Decides where a sealed sandbox mounts a slot's folders. The job folder and the home folder get the paths that they
 * have on the user's machine, with the folders above them, so that the worker sees a task look outside the job folder.
 * If the system or a share already has such a path, the whole tree is mounted at another.
 */
final class SlotMountPlanner {
    private static final String ELSEWHERE = SystemMounts.PRIVATE + "/root";
    private static final String SCRATCH = SystemMounts.PRIVATE + "/tmp";

    private final SystemMounts system;
    private final SlotFolders folders;
    private final FolderAccess folder;
    private final Path work;

    /** The paths at which parts of the tree are mounted, before the shares are. */
    private final NavigableSet<String> tops = new TreeSet<>();

    private final String seenAt;
    private final String home;

    /** The work path is where the worker has the job folder. */
    SlotMountPlanner(SystemMounts system, SlotFolders folders, FolderAccess folder, Path work) {
        this.system = system;
        this.folders = folders;
        this.folder = folder;
        this.work = work;
        Optional<String> jobTop = system.hasShareWithin(folder.path()) ? Optional.empty() : topOf(folder.path(), true);
        Optional<String> homeTop = topOf(folder.home(), false);
        boolean coversAShare = system.isShared(folder.path())
                && !system.hasShareWithin(folder.path())
                && Files.isDirectory(Path.of(folder.path()));
        seenAt = jobTop.isPresent() || coversAShare ? folder.path() : elsewhere(folder.path());
        home = homeTop.isPresent() && (jobTop.isPresent() || !TreeLayout.isWithin(folder.path(), folder.home()))
                ? folder.home()
                : elsewhere(folder.home());
        jobTop.ifPresent(tops::add);
        homeTop.filter(top ->
                        home.equals(folder.home()) && tops.stream().noneMatch(other -> JobPaths.isWithin(top, other)))
                .ifPresent(tops::add);
    }

    TreeLayout layout() {
        List<String> mountPoints = system.shares().stream()
                .map(share -> share.path().toString())
                .filter(share -> tops.stream().anyMatch(top -> JobPaths.isWithin(share, top)))
                .toList();
        return new TreeLayout(
                folder, seenAt, mountPoints, place -> system.shows(place) && Files.exists(Path.of(place)));
    }

    String home() {
        return home;
    }

    /** Returns the folder for TMPDIR. That is not /tmp if the job folder lies directly in /tmp. */
    String tmp() {
        return tops.contains("/tmp") ? SCRATCH : "/tmp";
    }

    /** The names in the scratch folder that lead to a mount. */
    Set<String> mountedInTmp() {
        return Stream.concat(
                        tops.stream(),
                        system.shares().stream().map(share -> share.path().toString()))
                .filter(path -> path.startsWith("/tmp/") && tmp().equals("/tmp"))
                .map(path -> path.split("/", -1)[2])
                .collect(Collectors.toSet());
    }

    /** Returns the options that mount the scratch folder, the tree and the shares. */
    List<String> arguments() {
        List<String> mounts = new ArrayList<>(List.of("--bind", folders.tmp().toString(), tmp()));
        tops.forEach(top -> mounts.addAll(List.of("--bind", folders.inTree(top).toString(), top)));
        // The folders above a share are read-only, so that what a task leaves there cannot reach the next.
        List<String> aboveShares = mountedInTmp().stream()
                .map(name -> "/tmp/" + name)
                .filter(path -> !tops.contains(path) && !system.isShared(path))
                .toList();
        aboveShares.forEach(path -> mounts.addAll(List.of("--tmpfs", path)));
        mounts.addAll(system.sharesAndCovers());
        aboveShares.forEach(path -> mounts.addAll(List.of("--remount-ro", path)));
        boolean isInTree = work.equals(folders.inTree(folder.path()));
        if (seenAt.equals(folder.path()) && (!isInTree || system.isShared(seenAt))) {
            mounts.addAll(List.of("--bind", work.toString(), seenAt));
        }
        if (seenAt.startsWith(ELSEWHERE) || home.startsWith(ELSEWHERE)) {
            mounts.addAll(List.of("--bind", folders.tree().toString(), ELSEWHERE));
            mounts.addAll(isInTree ? List.of() : List.of("--bind", work.toString(), elsewhere(folder.path())));
        }
        return mounts;
    }

    /** The highest folder above a path, or the path itself, that the sandbox has no other use for. */
    private Optional<String> topOf(String path, boolean mayBeTmp) {
        String[] names = path.split("/", -1);
        if (path.equals("/") || system.shows(path) || SystemMounts.isReserved("/" + names[1])) {
            return Optional.empty();
        }
        if (!names[1].equals("tmp") || (mayBeTmp && names.length <= 3 && folder.mode() != FolderAccess.Mode.LISTED)) {
            return Optional.of("/" + names[1]);
        }
        return names.length == 2 ? Optional.empty() : Optional.of("/tmp/" + names[2]);
    }

    private static String elsewhere(String path) {
        return path.equals("/") ? ELSEWHERE : ELSEWHERE + path;
    }
}
