package org.favorgrid.worker.workspace;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;

/**
 * The layout of a slot's file tree, which mirrors the absolute paths of the user's machine. The tree has the job
 * folder, an empty home folder, and the folders above those.
 *
 * @param seenAt the job folder's path as tasks name it
 * @param mountPoints further folders, on which the sandbox mounts shares
 * @param hasSystemPath whether an absolute path outside the tree leads to something for tasks
 */
public record TreeLayout(
        FolderAccess folder, String seenAt, List<String> mountPoints, Predicate<String> hasSystemPath) {
    /** The absolute paths of the folders that are there from the start, leaving out those above them. */
    public List<String> fixedFolders() {
        return Stream.concat(Stream.of(folder.home()), mountPoints.stream())
                .filter(path -> !isWithin(path, folder.path()))
                .toList();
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
        String place = Path.of(seenAt, JobPaths.parent(link))
                .resolve(target)
                .normalize()
                .toString();
        return !isWithin(place, seenAt) && !hasSystemPath.test(place);
    }

    /** Says whether one absolute path is another, or lies below it. */
    public static boolean isWithin(String path, String folder) {
        return folder.equals("/") || JobPaths.isWithin(path, folder);
    }

    /** Joins a name to a folder's path, which may be absolute or relative to the job folder. */
    public static String child(String folder, String name) {
        return folder.equals("/") ? "/" + name : JobPaths.child(folder, name);
    }

    private static String move(String target, String from, String to) {
        return JobPaths.isWithin(target, from) ? to + target.substring(from.length()) : target;
    }
}
