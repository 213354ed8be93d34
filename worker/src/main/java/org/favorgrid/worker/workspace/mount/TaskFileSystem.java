package org.favorgrid.worker.workspace.mount;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.JobFolderReader;
import org.favorgrid.worker.fuse.FuseException;
import org.favorgrid.worker.fuse.FuseFileSystem;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.TreeLayout;

/**
 * The file system that a slot's tasks run in: the job folder, with the running task's changes on top. It stays mounted from task to
 * task. Its lock guards its nodes too.
 */
final class TaskFileSystem implements FuseFileSystem {
    private interface Step<T> {
        T take() throws FuseException, IOException;
    }

    final NodeTable nodes;
    final NodeContents contents;

    private final TreeLayout layout;
    private final Path data;
    private final PythonImportDetector python = new PythonImportDetector();
    private final Set<String> changedOnce = new HashSet<>();
    private Consumer<String> onFault = cause -> {};
    private String fault = "";

    /** Set while the sandbox is being killed, when a request that fails is not a fault. */
    volatile boolean aborted;

    TaskFileSystem(TreeLayout layout, Path mountedAt, Path data) {
        this.layout = layout;
        this.data = data;
        contents = new NodeContents(data, this::openBase);
        nodes = new NodeTable(layout.folder(), layout.mountPointsIn(mountedAt).values(), contents);
    }

    synchronized List<NodeTable.Expiry> begin(TaskFolder folder, Consumer<String> faults) {
        onFault = faults;
        changedOnce.clear();
        python.forget();
        return nodes.begin(folder);
    }

    /** Throws if some request has failed, since a task may have gone on without the file. */
    synchronized void checkSound() throws IOException {
        if (!fault.isEmpty()) {
            throw new IOException(fault);
        }
    }

    @Override
    public Stat lookUp(long folder, String name) throws FuseException {
        return serve(
                () -> statOf(nodes.child(nodes.get(folder), name, true).orElseThrow(() -> FuseException.NOT_FOUND)));
    }

    @Override
    public Stat stat(long id) throws FuseException {
        return serve(() -> {
            Inode node = nodes.get(id);
            // Opening it takes one look, for its permissions. Another tells the task that the file is empty, as reading
            // it would.
            if (!node.stat().cached() && ++node.looks > 1) {
                nodes.log().opened(requireNonNull(node.base));
            }
            return statOf(node);
        });
    }

    @Override
    public Stat change(long id, OptionalLong size, OptionalInt mode, OptionalLong modified) throws FuseException {
        return serve(() -> {
            Inode node = changeable(nodes.get(id));
            nodes.edit(node);
            if (size.isPresent()) {
                resize(node, size.getAsLong());
            }
            node.mode = mode.orElse(node.mode);
            node.modified = modified.orElse(node.modified);
            node.onlyAppended &= mode.isEmpty() || node.source == Inode.Source.MADE;
            return statOf(node);
        });
    }

    @Override
    public String readLink(long id) throws FuseException {
        return serve(() -> {
            Inode link = nodes.get(id);
            if (link.base == null) {
                return link.target;
            }
            String target = layout.targetForTask(link.target);
            if (layout.dangles(link.origin, target)) {
                nodes.log().count(link.origin, FileUse.Kind.DANGLING);
            }
            return target;
        });
    }

    /**
     * The kernel has just looked the name up and found it missing, as it has before a {@link #link}. The job folder is not asked again:
     * if another task's file had landed there since, {@code >>} would fail with "File exists".
     */
    @Override
    public Stat make(long folder, String name, int mode, String target) throws FuseException {
        return serve(() -> statOf(nodes.make(folderFor(folder, name), name, mode, target)));
    }

    @Override
    public Stat link(long id, long folder, String name) throws FuseException {
        return serve(() -> {
            Inode node = changeable(nodes.get(id));
            Inode parent = folderFor(folder, name);
            nodes.charge(64 + name.length());
            nodes.edit(node);
            node.links++;
            nodes.put(parent, name, Optional.of(node));
            return statOf(node);
        });
    }

    @Override
    public void remove(long folder, String name, boolean isFolder) throws FuseException {
        serve(() -> {
            Inode parent = nodes.get(folder);
            Inode node = existing(parent, name);
            unlink(node, isFolder);
            nodes.put(parent, name, Optional.empty());
            return node;
        });
    }

    @Override
    public void rename(long folder, String name, long newFolder, String newName) throws FuseException {
        serve(() -> {
            Inode from = nodes.get(folder);
            Inode to = folderFor(newFolder, newName);
            Inode node = existing(from, name);
            Optional<Inode> replaced = nodes.child(to, newName, false);
            if (replaced.equals(Optional.of(node))) {
                return node;
            }
            if (replaced.isPresent()) {
                unlink(replaced.get(), node.isFolder());
            } else if (node.isFolder()) {
                nodes.noteTaken(to, newName);
            }
            nodes.edit(node);
            node.moved = true;
            nodes.put(from, name, Optional.empty());
            nodes.put(to, newName, Optional.of(node));
            return node;
        });
    }

    @Override
    public boolean open(long id, OpenFlags flags) throws FuseException {
        return serve(() -> {
            Inode file = flags.writes() || flags.truncates() ? changeable(nodes.get(id)) : nodes.get(id);
            if (flags.truncates()) {
                nodes.edit(file);
                resize(file, 0);
            } else if (flags.reads() && file.base != null && !file.emptied) {
                read(file, file.base);
            }
            file.onlyAppended &= !flags.writes() || flags.appends();
            file.patchable |= flags.writes() && !flags.appends();
            file.looks = -1;
            file.showsBase = (file.showsBase && (file.opens > 0 || file.edited)) || flags.reads() || !flags.appends();
            boolean dropsCache = file.padded && file.showsBase;
            // While it is open elsewhere, the kernel may still write that page back.
            file.padded &= !dropsCache || file.opens > 0;
            file.opens++;
            return !dropsCache;
        });
    }

    @Override
    public void read(long id, long offset, ByteBuffer into) throws FuseException {
        serve(() -> {
            Inode file = openFile(id);
            if (file.showsBase || offset >= file.baseBytes) {
                file.padded &= offset + into.remaining() < file.baseBytes || offset >= file.baseBytes;
                contents.read(file, offset, into);
            } else {
                // To append is not to depend on the file, nor to need it here.
                nodes.edit(file);
                file.padded = true;
                int hidden = (int) Math.min(into.remaining(), file.baseBytes - offset);
                contents.read(file, offset + hidden, into.put(new byte[hidden]));
            }
            return into;
        });
    }

    @Override
    public void write(long id, long offset, ByteBuffer bytes) throws FuseException {
        serve(() -> {
            Inode file = openFile(id);
            if (offset + bytes.remaining() > Limits.BLOB_BYTES) {
                throw FuseException.TOO_LARGE;
            }
            nodes.edit(file);
            int kept = keptBytes(file, offset, bytes);
            contents.write(file, offset + kept, bytes.position(bytes.position() + kept));
            file.written = true;
            file.touch();
            return file;
        });
    }

    @Override
    public synchronized void release(long id) {
        try {
            Optional<Inode> file = nodes.known(id);
            if (file.isPresent()) {
                file.get().opens--;
                nodes.dropIfUnreachable(file.get());
            }
        } catch (IOException e) {
            // Its data goes with the slot's folder.
        }
    }

    /** Returns whether Python opens it only to look for modules. */
    @Override
    public boolean openFolder(long id, int pid) throws FuseException {
        return serve(() -> {
            Inode folder = nodes.get(id);
            return (folder.isInJob() || folder.base != null)
                    && python.isSearch(pid, folder, () -> holdsModules(folder));
        });
    }

    @Override
    public List<FolderEntry> list(long id, boolean forModules) throws FuseException {
        return serve(() ->
                nodes.names(nodes.get(id), forModules ? FileUse.Kind.SEARCHED : FileUse.Kind.LISTED).entrySet().stream()
                        .map(name -> new FolderEntry(name.getKey(), name.getValue()))
                        .toList());
    }

    @Override
    public FileStore disk() throws FuseException {
        return serve(() -> Files.getFileStore(data));
    }

    @Override
    public synchronized void failed(RuntimeException cause) {
        fail(cause.toString());
    }

    private synchronized <T> T serve(Step<T> step) throws FuseException {
        if (aborted || !fault.isEmpty()) {
            throw FuseException.IO_ERROR;
        }
        try {
            return step.take();
        } catch (AccessDeniedException asAtHome) {
            throw FuseException.DENIED;
        } catch (IOException e) {
            fail(FileTrees.describe(e));
            throw FuseException.IO_ERROR;
        }
    }

    private void fail(String cause) {
        if (!aborted) {
            fault = cause;
            onFault.accept(cause);
        }
    }

    private Stat statOf(Inode node) {
        if (node.type == LINK && node.base != null) {
            node.size = FileNames.toBytes(layout.targetForTask(node.target)).length;
        }
        return node.stat();
    }

    private void read(Inode file, FileInfo base) throws FuseException, IOException {
        try {
            if (file.looks >= 0) {
                nodes.folder().noteOpening(base);
            }
            contents.fetch(file);
            nodes.log().opened(base);
        } catch (JobFolderReader.ChangedException e) {
            // It was only looked at before it changed, so the task may as well have the new one.
            if (file.edited || file.opens > 0 || !changedOnce.add(base.path())) {
                throw e;
            }
            nodes.forget(file);
            throw FuseException.STALE;
        }
    }

    /**
     * Counts the leading bytes of a write that only repeat the file's base, or the zeros that stood in for it. The
     * kernel sends those because it writes whole pages.
     */
    private static int keptBytes(Inode file, long offset, ByteBuffer bytes) {
        int overlap = (int) Math.max(0, Math.min(bytes.remaining(), file.baseBytes - offset));
        return !file.patchable || (file.padded && bytes.slice().limit(overlap).equals(ByteBuffer.allocate(overlap)))
                ? overlap
                : 0;
    }

    private FileChannel openBase(FileInfo base) throws IOException {
        FileChannel channel = nodes.folder().open(base);
        nodes.log().opened(base);
        return channel;
    }

    /** An engine's file may be open from an earlier task, and is then read as it was. */
    private Inode openFile(long id) throws FuseException {
        return nodes.known(id).orElseThrow(() -> FuseException.STALE);
    }

    private void resize(Inode file, long size) throws FuseException, IOException {
        if (size > Limits.BLOB_BYTES) {
            throw FuseException.TOO_LARGE;
        }
        contents.resize(file, size);
        file.emptied |= size == 0;
        file.written = true;
        file.onlyAppended = false;
        file.touch();
    }

    private Inode existing(Inode parent, String name) throws FuseException, IOException {
        Inode node = nodes.child(parent, name, true).orElseThrow(() -> FuseException.NOT_FOUND);
        if (node.source == Inode.Source.FIXED) {
            throw FuseException.BUSY;
        }
        return changeable(node);
    }

    /** What was found beyond the job folder is read-only, unless it is an output. */
    private Inode changeable(Inode node) throws FuseException {
        if (node.base != null
                && !node.isInJob()
                && !nodes.folder().state().outside().isOutput(node.origin)) {
            throw FuseException.READ_ONLY;
        }
        return node;
    }

    /** Returns a folder in which the task may make that name. */
    private Inode folderFor(long id, String name) throws FuseException, IOException {
        Inode folder = nodes.get(id);
        if (!folder.isInJob() && nodes.folder().state().outside().isReadOnly(folder.originOf(name))) {
            throw FuseException.READ_ONLY;
        }
        return folder;
    }

    /** Takes one of a node's names from it. The caller takes it from the folder. */
    private void unlink(Inode node, boolean asFolder) throws FuseException, IOException {
        if (node.isFolder() != asFolder) {
            throw asFolder ? FuseException.NOT_A_FOLDER : FuseException.IS_A_FOLDER;
        }
        if (node.source == Inode.Source.FIXED
                || (asFolder && !nodes.names(node, FileUse.Kind.LISTED).isEmpty())) {
            throw FuseException.NOT_EMPTY;
        }
        nodes.edit(changeable(node));
        node.moved = true;
        node.links = asFolder ? 0 : node.links - 1;
        nodes.dropIfUnreachable(node);
    }

    private boolean holdsModules(Inode folder) {
        try {
            return folder.edits.keySet().stream().anyMatch(FileUse::isModule)
                    || nodes.folder().list(folder.origin).keySet().stream().anyMatch(FileUse::isModule);
        } catch (IOException toldWhenItIsListed) {
            return false;
        }
    }
}
