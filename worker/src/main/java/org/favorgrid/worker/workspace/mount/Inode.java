package org.favorgrid.worker.workspace.mount;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.worker.fuse.FuseFileSystem;
import org.jspecify.annotations.Nullable;

/** One file, folder or link in the mounted file system, a {@link TaskFileSystem}. */
final class Inode {
    /** Where it comes from, which decides what outlasts a task. */
    enum Source {
        /** The job folder itself, the home folder, a mount point, or a folder above one of those. */
        FIXED,
        /** It was found in the job folder. */
        FOUND,
        /** The running task made it. */
        MADE,
        /** An engine made or changed it as it started. */
        ENGINE
    }

    private static final byte[] NO_BYTES = {};

    final long id;
    final int type;

    /** The path at which it was found or made: in the job folder or, as {@link JobPaths#outside} makes it, beyond it. */
    final String origin;

    Source source;

    /** The file of the job folder that it stands for, if any. */
    @Nullable
    FileInfo base;

    /** Its folder and its name there, before the running task moved anything. */
    @Nullable
    Inode parent;

    String name;

    int mode;
    int links = 1;
    long size;
    long modified;
    long changed;
    String target = "";

    /** The last task for which its base was compared with the folder. */
    long checkedFor;

    /** The running task has changed it or something below it, so a chain of edits leads to it. */
    boolean edited;

    /** That task has renamed or removed it. */
    boolean moved;

    // A folder's names. An edit overrides what an engine left, and that what was found. An empty value is a removed
    // name.
    final Map<String, Optional<Inode>> edits;
    final Map<String, Optional<Inode>> fromEngine;
    final Map<String, Inode> found;

    /** A folder that was made where the task had removed something, so that nothing at home has a part in it. */
    boolean replacement;

    // A file is so many bytes of its base, and then its private data.
    long baseBytes;
    boolean hasData;

    /** All of its bytes, if they are held in memory. It then has neither base bytes nor data on disk. */
    byte[] held = NO_BYTES;

    boolean written;
    boolean emptied;
    boolean onlyAppended = true;
    int opens;

    /** It has been opened for more than appending, so what is read of its base matters. */
    boolean showsBase;

    /** It has been opened for writing at any place. */
    boolean patchable;

    /** The kernel holds a page with zeros in place of the end of its base, which it asked for only to append to that. */
    boolean padded;

    /** How often the running task asked for its attributes before it first opened it; negative after that. */
    int looks;

    Inode(long id, int type, String origin, Source source, @Nullable Inode parent, String name) {
        this.id = id;
        this.type = type;
        this.origin = origin;
        this.source = source;
        this.parent = parent;
        this.name = name;
        edits = isFolder() ? new TreeMap<>() : Map.of();
        fromEngine = isFolder() ? new HashMap<>() : Map.of();
        found = isFolder() ? new HashMap<>() : Map.of();
    }

    /** A pipe or device at home is of no use in a private tree. As a socket it at least refuses to open, where a pipe would hang. */
    static int typeOf(FileInfo.Kind kind) {
        return switch (kind) {
            case FILE -> FuseFileSystem.FILE;
            case FOLDER -> FuseFileSystem.FOLDER;
            case LINK -> FuseFileSystem.LINK;
            case SPECIAL -> FuseFileSystem.SOCKET;
            case UNKNOWN -> 0;
        };
    }

    boolean isFolder() {
        return type == FuseFileSystem.FOLDER;
    }

    boolean isFile() {
        return type == FuseFileSystem.FILE;
    }

    boolean isInJob() {
        return !JobPaths.isOutside(origin);
    }

    /** Whether it is where it was when the task began. */
    boolean isInPlace() {
        return source != Source.MADE && !moved;
    }

    String originOf(String child) {
        return JobPaths.child(origin, child);
    }

    void startAs(FileInfo info) {
        base = info;
        mode = info.mode();
        links = info.links();
        size = info.size();
        baseBytes = isFile() ? size : 0;
        modified = info.modified();
        changed = info.isOfManifest() ? info.modified() : info.changed();
        target = info.target();
    }

    void touch() {
        Instant now = Instant.now();
        modified = now.getEpochSecond() * 1_000_000_000 + now.getNano();
        changed = modified;
    }

    /** An empty file's attributes are not cached, so that {@code [ -s log ]} can be told from opening it. */
    FuseFileSystem.Stat stat() {
        boolean watched = isFile() && source == Source.FOUND && size == 0 && looks >= 0;
        return new FuseFileSystem.Stat(
                id,
                base == null ? Long.MAX_VALUE - id : base.inode(),
                type | mode,
                links,
                size,
                modified,
                changed,
                !watched);
    }
}
