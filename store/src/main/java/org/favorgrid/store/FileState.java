package org.favorgrid.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.WindowsFileStatus;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.ManifestEntry;

/**
 * The metadata of a path at one moment, as {@code lstat} gives it. A link is not followed.
 *
 * @param modified nanoseconds since 1970
 * @param changed the time of its last change, in the same unit; only the kernel sets it, so it moves even when a program restores the other
 */
public record FileState(
        Type type, long size, int mode, long modified, long changed, long inode, int links, long accessed) {
    public enum Type {
        MISSING,
        FILE,
        FOLDER,
        LINK,
        SPECIAL
    }

    public static final FileState MISSING = new FileState(Type.MISSING, 0, 0, 0, 0, 0, 0, 0);

    public static FileState of(Path path) throws IOException {
        if (ThisSystem.IS_WINDOWS) {
            return WindowsFileStatus.of(path)
                    .map(status -> onWindows(path, status))
                    .orElse(MISSING);
        }
        Map<String, Object> stat;
        try {
            stat = Files.readAttributes(
                    path, "unix:mode,size,lastModifiedTime,ctime,ino,nlink,lastAccessTime", NOFOLLOW_LINKS);
        } catch (AccessDeniedException e) {
            throw e;
        } catch (FileSystemException e) {
            // Also a name that is too long, or a path through a file.
            return MISSING;
        }
        int mode = (Integer) requireNonNull(stat.get("mode"));
        Type type = switch (mode & 0170000) {
            case 0100000 -> Type.FILE;
            case 0040000 -> Type.FOLDER;
            case 0120000 -> Type.LINK;
            default -> Type.SPECIAL;
        };
        return new FileState(
                type,
                (Long) requireNonNull(stat.get("size")),
                mode & 0777,
                ((FileTime) requireNonNull(stat.get("lastModifiedTime"))).to(TimeUnit.NANOSECONDS),
                ((FileTime) requireNonNull(stat.get("ctime"))).to(TimeUnit.NANOSECONDS),
                (Long) requireNonNull(stat.get("ino")),
                (Integer) requireNonNull(stat.get("nlink")),
                ((FileTime) requireNonNull(stat.get("lastAccessTime"))).to(TimeUnit.NANOSECONDS));
    }

    /** It gets the usual mode, and no access time, since Windows records reads late or not at all. A junction counts as special. */
    private static FileState onWindows(Path path, WindowsFileStatus status) {
        Type type = status.isReparsePoint()
                ? (Files.isSymbolicLink(path) ? Type.LINK : Type.SPECIAL)
                : (status.isFolder() ? Type.FOLDER : Type.FILE);
        int mode = (status.isFolder() ? 0555 : 0444) | (status.isReadOnly() ? 0 : 0200);
        return new FileState(
                type, status.size(), mode, status.modified(), status.changed(), status.number(), status.links(), 0);
    }

    public static FileState of(FileInfo info) {
        return new FileState(
                Type.valueOf(info.kind().name()),
                info.size(),
                info.mode(),
                info.modified(),
                info.changed(),
                info.inode(),
                info.links(),
                0);
    }

    public boolean exists() {
        return type != Type.MISSING;
    }

    /** Whether nothing but a read lies between the two looks. */
    public boolean isSameAs(FileState other) {
        return type == other.type
                && size == other.size
                && mode == other.mode
                && modified == other.modified
                && changed == other.changed
                && inode == other.inode;
    }

    /** Differs once the file has been written to or replaced. */
    public String stamp() {
        return size + ":" + modified + ":" + changed + ":" + inode;
    }

    /** Empty if nothing is there. */
    public Optional<FileInfo> toInfo(String name, Path path) throws IOException {
        if (!exists()) {
            return Optional.empty();
        }
        String target = type == Type.LINK ? InertLinks.target(path) : "";
        // Some file systems keep no change time, and zero would mean a file of a manifest.
        return Optional.of(new FileInfo(
                name,
                FileInfo.Kind.valueOf(type.name()),
                size,
                mode,
                modified,
                Math.max(1, changed),
                inode,
                links,
                target,
                ""));
    }

    /** Reads what is at the path. A special file counts as nothing, since it cannot travel. */
    public ManifestEntry toEntry(String name, Path path) throws IOException {
        return switch (type) {
            case FILE -> ManifestEntry.file(name, size == 0 ? Blob.EMPTY : Blobs.hash(path), mode, modified);
            case FOLDER -> ManifestEntry.folder(name, mode);
            case LINK -> ManifestEntry.link(name, InertLinks.target(path));
            case MISSING, SPECIAL -> ManifestEntry.deleted(name);
        };
    }
}
