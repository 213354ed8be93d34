package org.favorgrid.worker.workspace.mount;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.store.Blobs;
import org.favorgrid.worker.fuse.FuseDevice;
import org.favorgrid.worker.fuse.FuseServer;
import org.favorgrid.worker.workspace.OutputList;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * A workspace that mounts the job folder through FUSE, in the sandbox's own namespace. A {@link TaskFileSystem} serves the
 * mount.
 */
public final class MountedWorkspace implements Workspace {
    private final SlotFolders folders;
    private final TreeLayout layout;
    private final boolean isRoot;
    private final boolean hasEngine;
    private final TaskFileSystem tree;
    private volatile @Nullable FuseServer server;
    private OutputSelection rules = OutputSelection.ALL;
    private Optional<FileUsage> usedByEngine = Optional.empty();
    private List<FileInfo> loadedByEngine = List.of();

    public MountedWorkspace(SlotFolders folders, TreeLayout layout, boolean isRoot, boolean hasEngine) {
        this.hasEngine = hasEngine;
        this.folders = folders;
        this.layout = layout;
        this.isRoot = isRoot;
        tree = new TaskFileSystem(layout, folders.tree(), folders.data());
    }

    @Override
    public List<String> commandPrefix() {
        return FuseDevice.mountCommand(folders.tree(), isRoot);
    }

    @Override
    public void attach(Process sandbox) throws IOException {
        // An engine may keep a file open, and its buffered writes would count as a later task's.
        server = FuseServer.start(FuseDevice.takeFrom(sandbox), tree, !hasEngine);
    }

    @Override
    public boolean prepare(TaskFolder folder, OutputSelection outputs, Consumer<String> onFault) throws IOException {
        if (folder.differsIn(loadedByEngine)) {
            return false;
        }
        rules = outputs;
        expire(tree.begin(folder, onFault));
        return true;
    }

    @Override
    public void restore(NavigableMap<String, ManifestEntry> changes, Blobs.Source source) throws IOException {
        List<NodeTable.Expiry> expired;
        synchronized (tree) {
            expired = new CheckpointReplay(tree, layout).apply(changes, source);
        }
        expire(expired);
    }

    @Override
    public void engineStarted() throws IOException {
        List<NodeTable.Expiry> expired;
        synchronized (tree) {
            FileUsage usage = tree.nodes.log().usage(path -> false);
            usedByEngine = Optional.of(usage);
            loadedByEngine = tree.nodes.folder().opened(usage);
            tree.nodes.keepForEngine(tree.nodes.root, true);
            expired = tree.nodes.nextTask();
        }
        expire(expired);
    }

    @Override
    public Changes collect(Predicate<String> wanted, BlobSink blobs) throws IOException {
        var outputs = new OutputList(
                wanted, blobs, layout, tree.nodes.folder().state().outside());
        FileUsage usage;
        List<NodeTable.Expiry> expired;
        synchronized (tree) {
            tree.checkSound();
            if (tree.nodes.root.edited) {
                new ChangeCollector(tree, layout, rules, outputs).collect();
            }
            usage = tree.nodes.log().usage(outputs::hasWritten);
            if (usedByEngine.isPresent()) {
                usage = usedByEngine.get().plus(usage);
                tree.nodes.keepForEngine(tree.nodes.root, false);
            }
            expired = tree.nodes.reset();
        }
        expire(expired);
        return outputs.changes(usage);
    }

    @Override
    public boolean hasUnchanged(String pattern, Changes changes) {
        synchronized (tree) {
            return OutputList.isNamedOrUsed(pattern, tree.nodes.folder(), changes.usage());
        }
    }

    /** An empty file takes no room here, but counts as it would on a disk. */
    @Override
    public long writtenBytes(long onDisk) {
        return Math.max(onDisk + tree.contents.heldBytes(), tree.nodes.madeNodes() * SlotFolders.onDisk(0));
    }

    @Override
    public void showChanges() {
        List<NodeTable.Expiry> expired;
        synchronized (tree) {
            expired = tree.nodes.checkAgain();
        }
        expire(expired);
    }

    @Override
    public void abort() {
        tree.aborted = true;
        FuseServer running = server;
        if (running != null) {
            running.interrupt();
        }
    }

    @Override
    public void close() {
        synchronized (tree) {
            try {
                tree.contents.closeAll();
            } catch (IOException e) {
                // Nothing in those files is wanted any more.
            }
        }
    }

    /**
     * Tells the kernel to drop what it has cached. The tree's lock must not be held, since the kernel may first wait
     * for a request.
     */
    private void expire(List<NodeTable.Expiry> expired) {
        FuseServer running = requireNonNull(server);
        for (NodeTable.Expiry each : expired) {
            if (each.name().isEmpty()) {
                running.expireAttributes(each.node());
            } else {
                running.expireName(each.node(), each.name());
            }
        }
    }
}
