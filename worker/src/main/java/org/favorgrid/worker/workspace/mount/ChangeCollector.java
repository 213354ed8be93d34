package org.favorgrid.worker.workspace.mount;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.worker.fuse.FuseFileSystem;
import org.favorgrid.worker.workspace.OutputList;
import org.favorgrid.worker.workspace.TreeLayout;

/** Turns the edits of a {@link TaskFileSystem} into one attempt's outputs. It visits only what the task changed. */
final class ChangeCollector {
    private final NodeTable nodes;
    private final NodeContents contents;
    private final TreeLayout layout;
    private final OutputSelection rules;
    private final OutputList outputs;

    /** A file with several names gives up its data once. */
    private final Map<Inode, Blob> taken = new HashMap<>();

    ChangeCollector(TaskFileSystem tree, TreeLayout layout, OutputSelection rules, OutputList outputs) {
        nodes = tree.nodes;
        contents = tree.contents;
        this.layout = layout;
        this.rules = rules;
        this.outputs = outputs;
    }

    void collect() throws IOException {
        collectEdits(nodes.root, nodes.root.origin);
    }

    /** Collects the edits in a folder that the task has not moved. */
    private void collectEdits(Inode folder, String path) throws IOException {
        for (var edit : List.copyOf(folder.edits.entrySet())) {
            Inode was = folder.found.get(edit.getKey());
            Optional<FileInfo> base = Optional.ofNullable(was == null ? null : was.base);
            String child = nodes.jobRoot.equals(was) ? "" : JobPaths.child(path, edit.getKey());
            Inode inner = edit.getValue()
                    .filter(node -> node.isFolder() && node.isInPlace())
                    .orElse(null);
            if (inner == null) {
                collect(child, edit.getValue(), base);
            } else if (inner.source == Inode.Source.FIXED || !edit.getKey().equals(JobPaths.DISPOSABLE)) {
                if (inner.source != Inode.Source.FIXED
                        && base.filter(before -> before.mode() == (inner.mode & 0777))
                                .isEmpty()) {
                    outputs.written(child);
                    outputs.add(ManifestEntry.folder(child, inner.mode & 0777));
                }
                collectEdits(inner, child);
            }
        }
    }

    /** Collects a path whose node is new or gone, by comparing all below it with what was there before. */
    private void collect(String path, Optional<Inode> now, Optional<FileInfo> was) throws IOException {
        if (JobPaths.name(path).equals(JobPaths.DISPOSABLE) || outputs.ignores(path)) {
            return;
        }
        Inode node = now.filter(each -> each.isFile() || each.isFolder() || each.type == FuseFileSystem.LINK)
                .orElse(null);
        Set<String> oldNames = was.filter(FileInfo::isFolder).isPresent()
                ? nodes.folder().listShown(path).keySet()
                : Set.of();
        Set<String> names = new TreeSet<>(oldNames);
        if (node == null) {
            was.filter(gone -> gone.kind() != FileInfo.Kind.SPECIAL)
                    .ifPresent(gone -> outputs.add(ManifestEntry.deleted(path)));
        } else if (node.isFolder()) {
            outputs.written(path);
            outputs.add(ManifestEntry.folder(path, node.mode & 0777));
            // What a task made itself needs no listing, and noting one would pass for a look at other tasks' files.
            names.addAll(
                    node.base == null
                            ? node.edits.keySet()
                            : nodes.names(node, FileUse.Kind.LISTED).keySet());
        } else if (!isUnchanged(node, path) && outputs.written(path)) {
            outputs.add(entryOf(node, path));
        }
        for (String name : names) {
            String child = JobPaths.child(path, name);
            collect(
                    child,
                    node != null && node.isFolder() ? nodes.child(node, name, false) : Optional.empty(),
                    oldNames.contains(name) ? nodes.folder().find(child) : Optional.empty());
        }
    }

    /** A new hard link, or a chmod to the mode that it has, changes nothing. */
    private static boolean isUnchanged(Inode node, String path) {
        FileInfo base = node.base;
        return base != null
                && base.path().equals(path)
                && !node.written
                && (node.mode & 0777) == base.mode()
                && (node.modified == base.modified() || !node.isFile());
    }

    private ManifestEntry entryOf(Inode node, String path) throws IOException {
        if (!node.isFile()) {
            return ManifestEntry.link(path, node.base == null ? layout.targetAtHome(node.target) : node.target);
        }
        FileInfo base = node.base;
        if (base != null && node.written) {
            outputs.changedInPlace(base);
        }
        boolean appended = node.onlyAppended
                && node.links == 1
                && !node.moved
                && (base == null
                        ? rules.isAppendedTo(path)
                        : node.source == Inode.Source.FOUND
                                && node.written
                                && base.path().equals(path)
                                && node.baseBytes == base.size());
        if (base != null && !appended && !node.emptied) {
            nodes.log().opened(base);
        }
        return appended
                ? ManifestEntry.appended(path, contents.take(node, false, outputs), node.mode & 0777)
                : ManifestEntry.file(path, blobOf(node), node.mode & 0777, node.modified);
    }

    private Blob blobOf(Inode file) throws IOException {
        Blob blob = taken.get(file);
        if (blob == null) {
            blob = file.size == 0 ? Blob.EMPTY : contents.take(file, true, outputs);
            taken.put(file, blob);
        }
        return blob;
    }
}
