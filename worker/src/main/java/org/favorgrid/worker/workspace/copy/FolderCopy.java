package org.favorgrid.worker.workspace.copy;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.favorgrid.base.Require;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.workspace.FileRangeCopy;
import org.favorgrid.worker.workspace.FileUseLog;
import org.favorgrid.worker.workspace.OutputList;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * A slot's private copy of the job folder. A file that one task left alone stays for the next. This class follows no
 * link, and no task can change a folder while it works: either none runs, or an {@link EngineFileExchange} stands
 * between.
 *
 * <p>Every file and folder starts with an access time of zero, so one that has another has been read.
 */
final class FolderCopy {
    /** The kernel's clock for files ticks this slowly at worst, so a write soon after ours may leave the same times. */
    private static final long CLOCK_TICK_NANOS = 20_000_000;

    /** Nothing larger can be rewritten within one tick. */
    private static final long REWRITABLE_BYTES = 16 << 20;

    /** A file's times are reset after each read. Only one this small is then hashed again, to rule out a write. */
    private static final long RECHECKED_BYTES = 256 << 10;

    private static final FileTime NEVER_READ = FileTime.fromMillis(0);

    private final Path root;
    private final Path scratch;
    private final TreeLayout layout;
    private final NavigableMap<String, StagedFile> staged = new TreeMap<>();
    private @Nullable TaskFolder source;
    private @Nullable NavigableMap<String, FileInfo> intact;
    private long preparedAt;
    private volatile long inputBytes;

    /** The scratch path is free for a file on its way out. */
    FolderCopy(Path root, Path scratch, TreeLayout layout) {
        this.root = root;
        this.scratch = scratch;
        this.layout = layout;
    }

    /** Whether reading a file in this folder shows in its access time. */
    static boolean showsReads(Path folder) throws IOException {
        Path probe = Files.writeString(folder.resolve("probe"), "x");
        setTimes(probe, 1);
        Files.readAllBytes(probe);
        boolean shows = FileState.of(probe).accessed() != 0;
        Files.delete(probe);
        return shows;
    }

    /** Makes what the sandbox needs in order to start. All that is wanted later must include it. */
    void addMountPoints(NavigableMap<String, FileInfo> mountPoints) throws IOException {
        for (FileInfo point : mountPoints.values()) {
            stage(point, file -> {
                throw new IOException("a mount point has no content");
            });
        }
    }

    /** Makes the folder hold exactly these files. */
    @SuppressWarnings("ReferenceEquality") // only a short cut
    void prepare(NavigableMap<String, FileInfo> wanted, TaskFolder from) throws IOException {
        source = from;
        if (wanted != intact) {
            removeAllBut(wanted);
            List<FileInfo> missing = wanted.values().stream()
                    .filter(file -> !staged.containsKey(file.path()))
                    .toList();
            from.fetch(missing.stream()
                    .filter(file -> file.kind() == FileInfo.Kind.FILE && file.size() <= FolderQuery.SMALL_FILE_BYTES)
                    .toList());
            for (FileInfo file : missing) {
                stage(file, from::open);
            }
            inputBytes = wanted.values().stream()
                    .mapToLong(file -> SlotFolders.onDisk(file.size()))
                    .sum();
            for (FileInfo file : wanted.values()) {
                if (file.isFolder() && file.mode() != 0) {
                    setTimes(FileNames.resolve(root, file.path()), file.modified());
                }
            }
            setTimes(root, 0);
            intact = wanted;
        }
        preparedAt = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
    }

    /** A new hard link to a file moves its change time, which would pass for a task's write. */
    void noteLinked(String name) throws IOException {
        StagedFile held = requireNonNull(staged.get(name));
        staged.put(
                name,
                new StagedFile(
                        held.file(), FileState.of(FileNames.resolve(root, name)), held.content(), held.recheck()));
    }

    /** What the copy took of the disk when it was prepared. Any thread may ask. */
    long inputBytes() {
        return inputBytes;
    }

    /** The files that have been read since it was prepared. */
    List<FileInfo> read() throws IOException {
        List<FileInfo> read = new ArrayList<>();
        for (StagedFile held : staged.values()) {
            if (held.file().kind() == FileInfo.Kind.FILE
                    && FileState.of(FileNames.resolve(root, held.file().path())).accessed() != 0) {
                read.add(held.file());
            }
        }
        return read;
    }

    /** Takes out all that the task made or changed, and notes what it read. */
    void collect(OutputSelection rules, OutputList outputs, FileUseLog log) throws IOException {
        var pass = new Pass(rules, outputs, log);
        pass.walk(root, "", FileState.of(root));
        if (pass.kept < staged.size()) {
            intact = null;
            for (String gone : staged.keySet().stream()
                    .filter(path -> !pass.seen.contains(path))
                    .toList()) {
                StagedFile was = requireNonNull(staged.remove(gone));
                // Whether it was read before it went cannot be told.
                if (was.file().kind() == FileInfo.Kind.FILE) {
                    log.opened(was.file());
                }
                outputs.add(ManifestEntry.deleted(gone));
            }
        }
    }

    private void removeAllBut(NavigableMap<String, FileInfo> wanted) throws IOException {
        for (var held = staged.descendingMap().values().iterator(); held.hasNext(); ) {
            FileInfo file = held.next().file();
            FileInfo next = wanted.get(file.path());
            if (next == null || next.kind() != file.kind() || (!file.isFolder() && next.version() != file.version())) {
                FileTrees.delete(FileNames.resolve(root, file.path()));
                held.remove();
            }
        }
    }

    private void stage(FileInfo file, IOFunction<FileInfo, FileChannel> from) throws IOException {
        String parent = JobPaths.parent(file.path());
        StagedFile above = staged.get(parent);
        if (!parent.isEmpty() && (above == null || !above.file().isFolder())) {
            throw new IOException("the input " + file.path() + " is not inside a folder of the job");
        }
        Path path = FileNames.resolve(root, file.path());
        Optional<Blob> content = Optional.empty();
        if (file.isFolder()) {
            FileTrees.setMode(Files.createDirectories(path), file.mode() == 0 ? 0 : file.mode() | 0700);
        } else if (file.kind() == FileInfo.Kind.LINK) {
            if (ThisSystem.IS_WINDOWS) {
                throw new Workspace.DeclinedException(
                        "it runs Windows, and so cannot make the symbolic link " + file.path());
            }
            Files.createSymbolicLink(path, Path.of(layout.targetForTask(file.target())));
            setTimes(path, file.modified());
        } else {
            boolean readable = fill(path, file, from);
            content = readable && file.size() <= REWRITABLE_BYTES
                    ? Optional.of(file.digest().isEmpty() ? Blobs.hash(path) : file.blob())
                    : content;
            setTimes(path, Math.max(1, file.modified()));
            FileTrees.setMode(path, readable ? file.mode() | 0400 : 0);
        }
        staged.put(file.path(), new StagedFile(file, FileState.of(path), content, true));
    }

    private static boolean fill(Path path, FileInfo file, IOFunction<FileInfo, FileChannel> from) throws IOException {
        try (FileChannel out = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            if (file.size() > 0) {
                try (FileChannel in = from.apply(file)) {
                    FileRangeCopy.copy(in, file.size(), out, file.path());
                } catch (AccessDeniedException asAtHome) {
                    return false;
                } catch (IOException e) {
                    Files.delete(path);
                    throw e;
                }
            }
        }
        return true;
    }

    /** A time of zero leaves the modification time as it is. */
    private static void setTimes(Path path, long modified) throws IOException {
        Files.getFileAttributeView(path, BasicFileAttributeView.class, NOFOLLOW_LINKS)
                .setTimes(modified == 0 ? null : FileTime.from(modified, TimeUnit.NANOSECONDS), NEVER_READ, null);
    }

    /** One walk over the copy after a task. */
    private final class Pass {
        final Set<String> seen = new HashSet<>();

        /** How many of the staged paths are still there. */
        int kept;

        private final Map<String, String> inAnyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        private final OutputSelection rules;
        private final OutputList outputs;
        private final FileUseLog log;

        Pass(OutputSelection rules, OutputList outputs, FileUseLog log) {
            this.rules = rules;
            this.outputs = outputs;
            this.log = log;
            if (ThisSystem.IS_WINDOWS) {
                staged.keySet().forEach(name -> inAnyCase.put(name, name));
            }
        }

        void walk(Path folder, String name, FileState state) throws IOException {
            boolean holdsModules = false;
            for (Path path : FileTrees.children(folder)) {
                String child = asStaged(JobPaths.child(name, FileNames.of(path)));
                holdsModules |= FileUse.isModule(child);
                visit(path, child, FileState.of(path));
            }
            StagedFile held = staged.get(name);
            if (name.isEmpty() || held != null) {
                if (state.accessed() != 0) {
                    // Here nothing tells Python's search for modules from a script's listing.
                    log.count(name, holdsModules ? FileUse.Kind.SEARCHED : FileUse.Kind.LISTED);
                }
                setTimes(folder, held == null ? 0 : held.file().modified());
            }
        }

        /** On Windows, a task that writes IN.TXT has replaced in.txt. */
        private String asStaged(String name) {
            return staged.containsKey(name) ? name : inAnyCase.getOrDefault(name, name);
        }

        private void visit(Path path, String name, FileState state) throws IOException {
            StagedFile before = staged.get(name);
            if (state.type() == FileState.Type.SPECIAL
                    || (before == null && JobPaths.name(name).equals(JobPaths.DISPOSABLE))) {
                FileTrees.delete(path);
                return;
            }
            Require.that(state.exists(), "it left a path longer than the limit of 4096 characters");
            seen.add(name);
            boolean sameFile = before != null
                    && before.state().inode() == state.inode()
                    && before.state().type() == state.type();
            boolean read = sameFile && state.type() == FileState.Type.FILE && state.accessed() != 0;
            if (read) {
                log.opened(requireNonNull(before).file());
            }
            if (state.type() == FileState.Type.FOLDER) {
                visitFolder(path, name, state, before);
            } else if (before != null
                    && (isUntouched(path, state, before) || (sameFile && takeAppended(path, name, state, before)))) {
                handOn(path, name, before, read || !state.isSameAs(before.state()));
            } else {
                intact = null;
                staged.remove(name);
                if (before != null && !sameFile && before.file().kind() == FileInfo.Kind.FILE) {
                    // As with `sed -i`, the file that it replaced was probably read.
                    log.opened(before.file());
                }
                if (sameFile
                        && state.type() == FileState.Type.FILE
                        && state.modified() != requireNonNull(before).state().modified()) {
                    outputs.changedInPlace(before.file());
                }
                take(path, name, state, before == null);
            }
        }

        private void visitFolder(Path path, String name, FileState state, @Nullable StagedFile before)
                throws IOException {
            FileState was = before == null ? FileState.MISSING : before.state();
            boolean made = was.type() != FileState.Type.FOLDER;
            if (!made && was.mode() == 0 && state.mode() == 0) {
                kept++;
                return;
            }
            if (made || was.mode() != state.mode()) {
                outputs.written(name);
                outputs.add(ManifestEntry.folder(name, state.mode()));
                FileTrees.setMode(path, made ? 0700 : was.mode() | 0700);
            }
            if (made && before != null) {
                intact = null;
                staged.remove(name);
            }
            walk(path, name, state);
            if (made) {
                FileTrees.makeRemovable(path, state);
                Files.delete(path);
            } else {
                kept++;
            }
        }

        private void handOn(Path path, String name, StagedFile before, boolean used) throws IOException {
            kept++;
            if (before.file().kind() == FileInfo.Kind.FILE && (used || isInDoubt(before))) {
                setTimes(path, Math.max(1, before.file().modified()));
                // A file that was only checked gets its access time back, and must not stay in doubt for that.
                boolean checkAgain = used && before.file().size() <= RECHECKED_BYTES;
                staged.put(name, new StagedFile(before.file(), FileState.of(path), before.content(), checkAgain));
            }
        }

        private boolean isInDoubt(StagedFile before) {
            return before.recheck()
                    && before.content().isPresent()
                    && preparedAt - before.state().changed() < CLOCK_TICK_NANOS;
        }

        private boolean isUntouched(Path path, FileState state, StagedFile before) throws IOException {
            if (state.type() == FileState.Type.LINK) {
                return Files.readSymbolicLink(path)
                        .toString()
                        .equals(layout.targetForTask(before.file().target()));
            }
            return state.isSameAs(before.state())
                    && (!isInDoubt(before) || before.content().equals(Optional.of(Blobs.hash(path))));
        }

        /** If the task only added to the file, takes that off again. An empty file may as well have been written over. */
        private boolean takeAppended(Path path, String name, FileState state, StagedFile before) throws IOException {
            long old = before.file().size();
            if (state.type() != FileState.Type.FILE
                    || state.size() <= old
                    || state.mode() != before.state().mode()
                    || state.links() != before.state().links()
                    || (old == 0 ? !rules.isAppendedTo(name) : !startsAsBefore(path, before))) {
                return false;
            }
            try (FileChannel file =
                    FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE, NOFOLLOW_LINKS)) {
                if (outputs.written(name)) {
                    Files.copy(
                            Channels.newInputStream(file.position(old)), scratch, StandardCopyOption.REPLACE_EXISTING);
                    outputs.changedInPlace(before.file());
                    outputs.add(ManifestEntry.appended(name, outputs.keep(scratch), state.mode()));
                }
                file.truncate(old);
            }
            return true;
        }

        private boolean startsAsBefore(Path path, StagedFile before) throws IOException {
            long size = before.file().size();
            try (InputStream now = Blobs.first(size, Files.newInputStream(path, NOFOLLOW_LINKS))) {
                if (before.content().isPresent()) {
                    return Blobs.hash(now, size).equals(before.content().get());
                }
                try (InputStream then =
                        Channels.newInputStream(requireNonNull(source).open(before.file()))) {
                    return IOUtils.contentEquals(now, Blobs.first(size, then));
                }
            }
        }

        private void take(Path path, String name, FileState state, boolean isNew) throws IOException {
            FileTrees.makeRemovable(path, state);
            if (!outputs.written(name)) {
                Files.delete(path);
            } else if (state.type() == FileState.Type.LINK) {
                outputs.add(ManifestEntry.link(
                        name, layout.targetAtHome(Files.readSymbolicLink(path).toString())));
                Files.delete(path);
            } else {
                if ((state.mode() & 0400) == 0) {
                    FileTrees.setMode(path, 0400);
                }
                Blob blob = outputs.keep(path);
                outputs.add(
                        isNew && rules.isAppendedTo(name)
                                ? ManifestEntry.appended(name, blob, state.mode())
                                : ManifestEntry.file(name, blob, state.mode(), state.modified()));
            }
        }
    }
}
