package org.favorgrid.worker.workspace.mount;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.worker.fuse.FuseException;
import org.favorgrid.worker.fuse.FuseFileSystem;
import org.favorgrid.worker.workspace.FileUseLog;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.TreeLayout;
import org.jspecify.annotations.Nullable;

/**
 * Holds the nodes of a {@link TaskFileSystem}. It finds them, records their use, and restores them after each task.
 *
 * <p>A found node outlasts its task, so that the kernel keeps its contents cached. Its attributes are expired, though, which makes the
 * next task's first use of it a request. That is where the use is noted, and the node compared with that task's folder.
 */
final class NodeTable {
    /** What the kernel must be told to drop. An empty name stands for the node's attributes. */
    record Expiry(long node, String name) {}

    /** Past this many, nodes that can be found again are dropped. */
    private static final int MAX_NODES = 100_000;

    /** The most memory that the nodes which one task makes may take. */
    private static final long MAX_MADE_BYTES = 160 << 20;

    private static final int NODE_BYTES = 256;

    /** A file of this size keeps its cached contents across a {@code wait}. */
    private static final long LARGE_BYTES = 1 << 20;

    final Inode root;
    final Inode jobRoot;

    private final NodeContents contents;
    private final Map<Long, Inode> nodes = new HashMap<>();
    private final List<Inode> used = new ArrayList<>();
    private final List<Inode> edited = new ArrayList<>();
    private @Nullable TaskFolder folder;
    private FileUseLog log = new FileUseLog();
    private long lastId;
    private long task = 1;
    private long madeBytes;
    private volatile int madeNodes;
    private int sweepAt = MAX_NODES;

    /** The mount points are by their absolute paths, less the first slash. */
    NodeTable(FolderAccess access, Collection<ManifestEntry> mountPoints, NodeContents contents) {
        this.contents = contents;
        root = new Inode(
                ++lastId,
                FuseFileSystem.FOLDER,
                access.path().equals("/") ? "" : JobPaths.OUTSIDE,
                Inode.Source.FIXED,
                null,
                "");
        var fixed = new FixedNodes(root, access.path(), () -> ++lastId);
        jobRoot = fixed.folder(access.path());
        if (!TreeLayout.isWithin(access.home(), access.path())) {
            fixed.folder(access.home());
        }
        mountPoints.forEach(fixed::add);
        fixed.all().forEach(node -> nodes.put(node.id, node));
    }

    /** About how many the running task has made. Any thread may ask. */
    int madeNodes() {
        return madeNodes;
    }

    FileUseLog log() {
        return log;
    }

    TaskFolder folder() {
        return requireNonNull(folder);
    }

    List<Expiry> begin(TaskFolder next) {
        List<Expiry> expired = new ArrayList<>(0);
        long version = next.state().version();
        if (folder == null || version == 0 || version != folder.state().version()) {
            jobRoot.checkedFor = 0;
            expired.add(new Expiry(jobRoot.id, ""));
            // A file may have become a folder, and the kernel would refuse a path through it without asking.
            for (Inode node : version == 0 ? List.<Inode>of() : List.copyOf(nodes.values())) {
                if (isSpare(node) && node.size < LARGE_BYTES) {
                    expired.add(new Expiry(requireNonNull(node.parent).id, node.name));
                    forget(node);
                }
            }
        }
        folder = next;
        return expired;
    }

    /** The node as the running task is to find it. */
    Inode get(long id) throws FuseException, IOException {
        Inode node = nodes.get(id);
        if (node == null || !check(node)) {
            throw FuseException.STALE;
        }
        return node;
    }

    /** Finds a node without recording a use. */
    Optional<Inode> known(long id) {
        return Optional.ofNullable(nodes.get(id));
    }

    /** What a folder has under a name. Finding nothing is noted too, if it is a miss and not the check before a name is made. */
    Optional<Inode> child(Inode parent, String name, boolean isMiss) throws IOException {
        Optional<Inode> own = ownEntry(parent, name);
        if (own != null) {
            return own;
        }
        Inode known = parent.found.get(name);
        if (known != null && check(known)) {
            return Optional.of(known);
        }
        String path = parent.originOf(name);
        boolean plain = JobPaths.isPlain(path) && !path.equals(JobPaths.OUTSIDE);
        Optional<FileInfo> info = showsBase(parent) && plain ? folder().find(path) : Optional.empty();
        if (info.isEmpty()) {
            if (isMiss
                    && plain
                    && isWatched(parent)
                    && (parent.isInJob()
                            || !name.startsWith(".")
                            || folder().state().outside().isInput(path))) {
                log.count(path, FileUse.Kind.MISSING);
            }
            return Optional.empty();
        }
        sweepIfFull();
        var node = new Inode(++lastId, Inode.typeOf(info.get().kind()), path, Inode.Source.FOUND, parent, name);
        nodes.put(node.id, node);
        parent.found.put(name, node);
        adopt(node, info.get());
        return Optional.of(node);
    }

    /** Records that a folder moves to a name that is vacant here, but may be taken on the user's machine. */
    void noteTaken(Inode parent, String name) {
        String path = parent.originOf(name);
        if (parent.isInJob() && isWatched(parent) && ownEntry(parent, name) == null && JobPaths.isPlain(path)) {
            log.count(path, FileUse.Kind.TAKEN);
        }
    }

    /** A folder's names with their file types. The kind says how the listing is noted. */
    NavigableMap<String, Integer> names(Inode parent, FileUse.Kind kind) throws IOException {
        NavigableMap<String, Integer> names = new TreeMap<>();
        if (isWatched(parent)) {
            log.count(parent.origin, kind);
        }
        if (showsBase(parent)) {
            folder().list(parent.origin).forEach((name, found) -> names.put(name, Inode.typeOf(found)));
        }
        parent.found.values().stream()
                .filter(node -> node.source == Inode.Source.FIXED)
                .forEach(node -> names.put(node.name, node.type));
        for (var own : List.of(parent.fromEngine, parent.edits)) {
            own.forEach((name, node) -> names.compute(
                    name, (key, old) -> node.map(each -> each.type).orElse(null)));
        }
        return names;
    }

    Inode make(Inode parent, String name, int mode, String target) throws FuseException {
        var node = new Inode(
                ++lastId, mode & FuseFileSystem.TYPE_BITS, parent.originOf(name), Inode.Source.MADE, parent, name);
        charge(NODE_BYTES + node.origin.length() + target.length());
        node.mode = mode & 07777;
        node.target = target;
        node.size = node.isFolder() ? 4096 : FileNames.toBytes(target).length;
        node.replacement = parent.replacement || (parent.edits.containsKey(name) && parent.found.containsKey(name));
        node.edited = true;
        node.touch();
        madeNodes = edited.size();
        nodes.put(node.id, node);
        edited.add(node);
        put(parent, name, Optional.of(node));
        return node;
    }

    void charge(int bytes) throws FuseException {
        madeBytes += bytes;
        if (madeBytes > MAX_MADE_BYTES) {
            throw FuseException.NO_SPACE;
        }
    }

    /** Gives a folder a name, or takes one away. */
    void put(Inode parent, String name, Optional<Inode> node) {
        edit(parent);
        parent.touch();
        // A scratch file that has come and gone leaves nothing to remember.
        if (node.isEmpty() && !parent.found.containsKey(name) && !parent.fromEngine.containsKey(name)) {
            parent.edits.remove(name);
        } else {
            parent.edits.put(name, node);
        }
    }

    /** Marks a node and the folders above it as edited. Call it before the task changes the node or anything in it. */
    void edit(Inode node) {
        for (Inode at = node; at != null && !at.edited; at = at.parent) {
            at.edited = true;
            edited.add(at);
            if (at.parent != null) {
                at.parent.edits.putIfAbsent(at.name, Optional.of(at));
            }
        }
    }

    /** Frees a node that has neither a name nor an open file. */
    void dropIfUnreachable(Inode node) throws IOException {
        if (node.links > 0 || node.opens > 0 || node.isFolder()) {
            return;
        }
        contents.discard(node);
        nodes.remove(node.id);
        if (node.source == Inode.Source.MADE
                && !edited.isEmpty()
                && edited.get(edited.size() - 1).equals(node)) {
            edited.remove(edited.size() - 1);
            madeBytes -= NODE_BYTES + node.origin.length() + node.target.length();
        }
    }

    /** Drops a node, so that the kernel looks its path up again. */
    void forget(Inode node) {
        nodes.remove(node.id);
        if (node.parent != null) {
            node.parent.found.remove(node.name, node);
            node.parent.fromEngine.remove(node.name, Optional.of(node));
        }
        List.copyOf(node.found.values()).forEach(this::forget);
    }

    private boolean holdsOutputs(Inode node) {
        return node.equals(jobRoot)
                || folder().state().outside().outputs().stream()
                        .map(OutsidePaths::folderOf)
                        .anyMatch(node.origin::equals);
    }

    /** Makes the edits so far outlast the task: all of them, or only those in folders that hold no outputs. */
    void keepForEngine(Inode parent, boolean inJobToo) {
        if (!inJobToo && holdsOutputs(parent)) {
            return;
        }
        for (var edit : List.copyOf(parent.edits.entrySet())) {
            Inode node = edit.getValue().orElse(null);
            if (node == null || !node.isFolder() || !node.isInPlace()) {
                parent.fromEngine.put(edit.getKey(), edit.getValue());
            }
            if (node != null) {
                keepForEngine(node, inJobToo);
                if (!node.isFolder() || !node.isInPlace()) {
                    node.source = Inode.Source.ENGINE;
                    node.parent = parent;
                    node.name = edit.getKey();
                    node.moved = false;
                    node.written = false;
                }
                node.edited &= !inJobToo && holdsOutputs(node);
            }
        }
        if (parent.isFolder()) {
            parent.edits.clear();
        }
        parent.edited = false;
    }

    /** Starts the record of uses afresh for the next task, without undoing any change. */
    List<Expiry> nextTask() {
        List<Expiry> expired = new ArrayList<>(used.size());
        used.forEach(node -> expired.add(new Expiry(node.id, "")));
        used.clear();
        log = new FileUseLog();
        task++;
        return expired;
    }

    /** Has the next use of each node compare it with the folder again, unless the running task has changed it or has it open. */
    List<Expiry> checkAgain() {
        Predicate<Inode> isIdle = node -> !node.edited && node.opens == 0;
        List<Inode> idle = used.stream().filter(isIdle).toList();
        used.removeIf(isIdle);
        idle.forEach(node -> node.checkedFor = 0);
        return idle.stream().map(node -> new Expiry(node.id, "")).toList();
    }

    /** Undoes all that the task has changed. */
    List<Expiry> reset() throws IOException {
        List<Expiry> expired = nextTask();
        for (Inode node : edited) {
            if (!node.edited) {
                continue;
            }
            node.edited = false;
            if (node.isFolder() && node.isInPlace()) {
                node.edits.forEach((name, child) -> {
                    if (child.filter(each -> each.isFolder() && each.isInPlace())
                            .isEmpty()) {
                        expired.add(new Expiry(node.id, name));
                        node.fromEngine.remove(name);
                    }
                });
                node.edits.clear();
                node.checkedFor = 0;
                node.mode = node.source == Inode.Source.FIXED ? 0755 : node.mode;
                expired.add(new Expiry(node.id, ""));
            } else {
                forget(node);
                if (node.links == 0 && node.opens > 0) {
                    // An engine's scratch file, which has no name and goes when it is closed.
                    node.source = Inode.Source.ENGINE;
                    node.parent = null;
                    nodes.put(node.id, node);
                } else {
                    contents.discard(node);
                }
            }
        }
        edited.clear();
        madeBytes = 0;
        madeNodes = 0;
        contents.closeAll();
        return expired;
    }

    @SuppressWarnings("NullableOptional") // null is no entry, and empty a removed name
    private static @Nullable Optional<Inode> ownEntry(Inode parent, String name) {
        return parent.edits.getOrDefault(name, parent.fromEngine.get(name));
    }

    private boolean showsBase(Inode parent) {
        return folder != null && (parent.base != null || parent.source == Inode.Source.FIXED);
    }

    /** Says whether a name that is missing from this folder might exist on the user's machine. */
    private boolean isWatched(Inode parent) {
        return folder != null && (parent.isInJob() ? !parent.replacement : showsBase(parent));
    }

    /** Returns false if the running task's folder has something else at that path. */
    private boolean check(Inode node) throws IOException {
        if (node.equals(jobRoot) && node.checkedFor == 0 && folder != null) {
            // Every task uses this one, so it is not expired after each.
            node.checkedFor = task;
            folder.find("").ifPresent(node::startAs);
            node.mode |= 0700;
        }
        if (node.source != Inode.Source.FOUND || node.checkedFor == task) {
            return true;
        }
        FileInfo was = requireNonNull(node.base);
        Optional<FileInfo> now = folder().find(node.origin)
                .filter(info -> info.kind() == was.kind() && (info.isFolder() || info.version() == was.version()));
        if (now.isEmpty()) {
            forget(node);
            return false;
        }
        adopt(node, now.get());
        return true;
    }

    private void adopt(Inode node, FileInfo info) {
        node.startAs(info);
        if (node.modified == 0) {
            node.touch();
        }
        node.checkedFor = task;
        node.looks = 0;
        node.patchable &= node.opens > 0;
        used.add(node);
        log.seen(info);
    }

    private void sweepIfFull() {
        if (nodes.size() > sweepAt) {
            nodes.values().stream().filter(NodeTable::isSpare).toList().forEach(this::forget);
            used.removeIf(node -> !nodes.containsKey(node.id));
            sweepAt = Math.max(MAX_NODES, 2 * nodes.size());
        }
    }

    private static boolean isSpare(Inode node) {
        return node.source == Inode.Source.FOUND && !node.isFolder() && !node.edited && node.opens == 0;
    }
}
