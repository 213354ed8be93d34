package org.favorgrid.worker.workspace.copy;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.Workspace;

/** Lists all the files that a copy of the job folder must hold, and declines a folder that is too large to copy. */
final class FolderScan {
    static final int MAX_FILES = 20_000;
    static final long MAX_BYTES = 2L << 30;

    private final TaskFolder folder;
    private final String whyCopied;
    private final NavigableMap<String, FileInfo> files = new TreeMap<>();
    private int unnamedFiles;
    private long unnamedBytes;

    private FolderScan(TaskFolder folder, String whyCopied) {
        this.folder = folder;
        this.whyCopied = whyCopied;
    }

    /** Returns the files by path. A folder that the user may not read comes with no permissions, and nothing in it. */
    static NavigableMap<String, FileInfo> of(TaskFolder folder, String whyCopied) throws IOException {
        var scan = new FolderScan(folder, whyCopied);
        scan.add("");
        return scan.files;
    }

    private void add(String parent) throws IOException {

        for (String name : folder.listShown(parent).keySet()) {
            FileInfo file = name.equals(JobPaths.DISPOSABLE)
                    ? null
                    : folder.find(JobPaths.child(parent, name)).orElse(null);
            if (file == null || file.kind() == FileInfo.Kind.SPECIAL) {
                continue;
            }
            files.put(file.path(), file);
            unnamedFiles += file.isOfManifest() ? 0 : 1;
            unnamedBytes += file.isOfManifest() ? 0 : file.size();
            if (unnamedFiles > MAX_FILES || unnamedBytes > MAX_BYTES) {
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
