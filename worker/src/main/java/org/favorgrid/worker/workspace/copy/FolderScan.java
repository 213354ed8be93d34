package org.favorgrid.worker.workspace.copy;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.Workspace;

/** Lists all the files that a copy of the job folder must hold, and declines a folder that is too large to copy. */
final class FolderScan {
    static final int MAX_FILES = 20_000;
    static final long MAX_BYTES = 2L << 30;

    private final TaskFolder folder;
    private final NavigableMap<String, FileInfo> mountPoints;
    private final String whyCopied;
    private final NavigableMap<String, FileInfo> files = new TreeMap<>();
    private int unnamedFiles;
    private long unnamedBytes;

    private FolderScan(TaskFolder folder, NavigableMap<String, FileInfo> mountPoints, String whyCopied) {
        this.mountPoints = mountPoints;
        this.folder = folder;
        this.whyCopied = whyCopied;
    }

    /**
     * Returns the files by path. A folder that the user may not read comes with no permissions, and nothing in it.
     *
     * @param top the empty path for the job folder, or else {@link JobPaths#OUTSIDE}
     * @param mountPoints what the copy must hold in any case, as {@link #withFolders} gives it
     */
    static NavigableMap<String, FileInfo> of(
            TaskFolder folder, String top, NavigableMap<String, FileInfo> mountPoints, String whyCopied)
            throws IOException {
        var scan = new FolderScan(folder, mountPoints, whyCopied);
        scan.files.putAll(mountPoints);
        if (top.isEmpty() || !mountPoints.isEmpty()) {
            scan.add(top);
        }
        return scan.files;
    }

    /** Returns the mount points with the folders above them. */
    static NavigableMap<String, FileInfo> withFolders(Collection<ManifestEntry> mountPoints) {
        NavigableMap<String, FileInfo> all = new TreeMap<>();
        for (ManifestEntry point : mountPoints) {
            all.put(point.path(), FileInfo.of(point));
            for (String at = JobPaths.parent(point.path()); !at.isEmpty(); at = JobPaths.parent(at)) {
                all.putIfAbsent(at, FileInfo.of(ManifestEntry.folder(at, 0755)));
            }
        }
        return all;
    }

    /** Whether something is mounted on the path. Beyond the job folder, the copy itself is mounted where the attempt names files. */
    private boolean isCovered(String path) {
        String below = mountPoints.ceilingKey(path + "/");
        return mountPoints.containsKey(path)
                && (below == null || !JobPaths.isWithin(below, path))
                && !folder.state().outside().touches(path);
    }

    private void add(String parent) throws IOException {

        for (String name : folder.listShown(parent).keySet()) {
            String path = JobPaths.child(parent, name);
            boolean isWanted = !name.equals(JobPaths.DISPOSABLE)
                    && !isCovered(path)
                    && (!JobPaths.isOutside(path) || folder.state().outside().touches(path));
            FileInfo file = isWanted ? folder.find(path).orElse(null) : null;
            if (file == null || file.kind() == FileInfo.Kind.SPECIAL) {
                continue;
            }
            if (mountPoints.containsKey(file.path()) && !file.isFolder()) {
                continue;
            }
            files.put(file.path(), file);
            boolean isNamed = file.isOfManifest() || JobPaths.isOutside(file.path());
            unnamedFiles += isNamed ? 0 : 1;
            unnamedBytes += isNamed ? 0 : file.size();
            if (files.size() > Limits.FILES + MAX_FILES || unnamedFiles > MAX_FILES || unnamedBytes > MAX_BYTES) {
                throw tooLarge();
            }
            try {
                if (file.isFolder()) {
                    add(file.path());
                }
            } catch (AccessDeniedException e) {
                files.put(file.path(), FileInfo.nameOnly(file.path(), FileInfo.Kind.FOLDER));
            }
        }
    }

    private Workspace.DeclinedException tooLarge() {
        return new Workspace.DeclinedException("it cannot mount the job folder (" + whyCopied
                + "), and that holds more than the 20,000 files or 2 GiB that it would copy");
    }
}
