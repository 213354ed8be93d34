package org.favorgrid.worker.workspace;

import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;

/**
 * The layout of a slot's file tree, which mirrors the absolute paths of the user's machine. The tree has the job
 * folder, an empty home folder, and the folders above those.
 *
 * @param seenAt the job folder's path as tasks name it
 * @param mountPoints what the sandbox's mounts need in the slot's folders
 * @param hasSystemPath whether an absolute path outside the tree leads to something for tasks
 */
public record TreeLayout(
        FolderAccess folder, String seenAt, List<MountPoint> mountPoints, Predicate<String> hasSystemPath) {

    /**
     * A folder or file on which something is mounted, or a link that belongs to the job's software. Tasks cannot change it.
     *
     * @param place its path on the worker's disk
     */
    public record MountPoint(Path place, ManifestEntry.Kind kind, String target) {}

    /** Returns the mount points below one of the slot's folders, by their paths from there, the outer ones first. */
    public NavigableMap<String, ManifestEntry> mountPointsIn(Path root) {
        NavigableMap<String, ManifestEntry> points = new TreeMap<>();
        for (MountPoint point : mountPoints) {
            if (point.place().startsWith(root) && !point.place().equals(root)) {
                String path = root.relativize(point.place()).toString();
                points.put(path, new ManifestEntry(path, point.kind(), Blob.EMPTY, 0755, 1, point.target()));
            }
        }
        return points;
    }

    /**
     * Says whether a path beyond the job folder is hidden, apart from the folders that are there from the start. Programs keep their settings
     * and caches under such names, and nobody misses those.
     */
    public boolean isSetting(String outsidePath) {
        for (String at = JobPaths.forUser(outsidePath);
                !isWithin(folder.path(), at) && !isWithin(folder.home(), at);
                at = parent(at)) {
            if (JobPaths.name(at).startsWith(".")) {
                return true;
            }
        }
        return false;
    }

    /** A link's target as a task must see it. */
    public String targetForTask(String atHome) {
        return move(atHome, folder.path(), seenAt);
    }

    public String targetAtHome(String seen) {
        return move(seen, seenAt, folder.path());
    }

    /** Whether a link in the job folder leads out of it, to a place that tasks cannot reach. */
    public boolean dangles(String link, String target) {
        String place = (JobPaths.isOutside(link)
                        ? Path.of(JobPaths.forUser(JobPaths.parent(link)))
                        : Path.of(seenAt, JobPaths.parent(link)))
                .resolve(target)
                .normalize()
                .toString();
        return !isWithin(place, seenAt) && !hasSystemPath.test(place);
    }

    /** Says whether one absolute path is another, or lies below it. */
    public static boolean isWithin(String path, String folder) {
        return folder.equals("/") || JobPaths.isWithin(path, folder);
    }

    /** Returns the folder above an absolute path. That of "/" is itself. */
    public static String parent(String absolute) {
        String parent = JobPaths.parent(absolute);
        return parent.isEmpty() ? "/" : parent;
    }

    /** Joins a name to a folder's path, which may be absolute or relative to the job folder. */
    public static String child(String folder, String name) {
        return folder.equals("/") ? "/" + name : JobPaths.child(folder, name);
    }

    private static String move(String target, String from, String to) {
        return JobPaths.isWithin(target, from) ? to + target.substring(from.length()) : target;
    }
}
