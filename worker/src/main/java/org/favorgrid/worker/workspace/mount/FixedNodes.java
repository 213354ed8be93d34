package org.favorgrid.worker.workspace.mount;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileNames;
import org.favorgrid.worker.fuse.FuseFileSystem;
import org.favorgrid.worker.workspace.TreeLayout;

/** Makes the nodes that a {@link TaskFileSystem} has from the start: the job folder, the home folder, the mount points, and the folders above those. */
final class FixedNodes {
    private final Inode root;
    private final String jobFolder;
    private final LongSupplier ids;
    private final List<Inode> all = new ArrayList<>();

    FixedNodes(Inode root, String jobFolder, LongSupplier ids) {
        this.root = root;
        this.jobFolder = jobFolder;
        this.ids = ids;
        start(root);
    }

    List<Inode> all() {
        return all;
    }

    Inode folder(String absolute) {
        return node(absolute, FuseFileSystem.FOLDER);
    }

    /** Adds a mount point, whose path is absolute but for the first slash. */
    void add(ManifestEntry point) {
        Inode node = node("/" + point.path(), Inode.typeOf(point.fileKind()));
        node.target = point.target();
        node.size = node.isFolder() ? node.size : FileNames.toBytes(point.target()).length;
    }

    private Inode node(String absolute, int type) {
        if (absolute.equals("/")) {
            return root;
        }
        Inode parent = folder(TreeLayout.parent(absolute));
        String name = JobPaths.name(absolute);
        Inode node = parent.found.get(name);
        if (node == null) {
            node = new Inode(
                    ids.getAsLong(),
                    type,
                    absolute.equals(jobFolder) ? "" : parent.originOf(name),
                    Inode.Source.FIXED,
                    parent,
                    name);
            parent.found.put(name, node);
            start(node);
        }
        return node;
    }

    private void start(Inode node) {
        node.mode = 0755;
        node.size = 4096;
        node.touch();
        all.add(node);
    }
}
