package org.favorgrid.worker.workspace.mount;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Blobs;
import org.favorgrid.worker.fuse.FuseException;
import org.favorgrid.worker.fuse.FuseFileSystem;
import org.favorgrid.worker.workspace.TreeLayout;

/**
 * Restores a checkpoint in a {@link TaskFileSystem}, by repeating the changes that its task made. The caller holds the
 * tree's lock.
 */
final class CheckpointReplay {
    private final TaskFileSystem tree;
    private final TreeLayout layout;
    private final List<NodeTable.Expiry> expired = new ArrayList<>();

    CheckpointReplay(TaskFileSystem tree, TreeLayout layout) {
        this.tree = tree;
        this.layout = layout;
    }

    /** Returns what the kernel, which has not seen these requests, must drop. */
    List<NodeTable.Expiry> apply(NavigableMap<String, ManifestEntry> changes, Blobs.Source source) throws IOException {
        try {
            for (ManifestEntry change : changes.values()) {
                apply(change, source);
            }
        } catch (FuseException e) {
            tree.checkSound();
            throw new IOException("the checkpoint does not fit the job folder: " + e.getMessage(), e);
        }
        return expired;
    }

    private void apply(ManifestEntry change, Blobs.Source source) throws FuseException, IOException {
        Optional<Inode> parent = folderAt(JobPaths.parent(change.path()), change.kind() != ManifestEntry.Kind.DELETED);
        if (parent.isEmpty()) {
            return;
        }
        String name = JobPaths.name(change.path());
        // The kernel would not believe a new size of a file that it knows.
        tree.nodes
                .child(parent.get(), name, false)
                .filter(node -> node.isFile() && !node.edited)
                .ifPresent(tree.nodes::forget);
        Optional<Inode> there = tree.nodes.child(parent.get(), name, false);
        boolean stays = there.filter(node -> change.kind() == ManifestEntry.Kind.FOLDER
                        ? node.isFolder()
                        : change.kind() == ManifestEntry.Kind.APPENDED && node.isFile())
                .isPresent();
        if (there.isPresent() && !stays) {
            tree.nodes.edit(there.get());
            there.get().moved = true;
            tree.nodes.put(parent.get(), name, Optional.empty());
        }
        expired.add(new NodeTable.Expiry(parent.get().id, name));
        switch (change.kind()) {
            case DELETED -> {}
            case LINK ->
                tree.nodes.make(parent.get(), name, FuseFileSystem.LINK | 0777, layout.targetForTask(change.target()));
            case FOLDER -> {
                Inode folder = stays ? there.get() : tree.nodes.make(parent.get(), name, FuseFileSystem.FOLDER, "");
                tree.nodes.edit(folder);
                folder.mode = change.mode();
            }
            case FILE, APPENDED ->
                fill(
                        stays
                                ? there.get()
                                : tree.nodes.make(parent.get(), name, FuseFileSystem.FILE | change.mode(), ""),
                        change,
                        source);
        }
    }

    private void fill(Inode file, ManifestEntry change, Blobs.Source source) throws IOException {
        tree.nodes.edit(file);
        file.written = true;
        file.onlyAppended = change.kind() == ManifestEntry.Kind.APPENDED;
        file.modified = file.onlyAppended ? file.modified : change.modified();
        Blobs.copy(source, change.blob(), new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                tree.contents.write(file, file.size, ByteBuffer.wrap(bytes, offset, length));
            }
        });
    }

    /** With {@code -o}, a checkpoint need not name the folders above its files. */
    private Optional<Inode> folderAt(String path, boolean make) throws FuseException, IOException {
        if (path.isEmpty() || path.equals(JobPaths.OUTSIDE)) {
            return Optional.of(tree.nodes.get((path.isEmpty() ? tree.nodes.jobRoot : tree.nodes.root).id));
        }
        Optional<Inode> parent = folderAt(JobPaths.parent(path), make);
        if (parent.isEmpty()) {
            return parent;
        }
        Optional<Inode> there = tree.nodes.child(parent.get(), JobPaths.name(path), false);
        if (there.isPresent() && !there.get().isFolder() && make) {
            throw FuseException.NOT_A_FOLDER;
        }
        return there.isEmpty() && make
                ? Optional.of(tree.nodes.make(parent.get(), JobPaths.name(path), FuseFileSystem.FOLDER | 0755, ""))
                : there.filter(Inode::isFolder);
    }
}
