package org.favorgrid.protocol;

import org.favorgrid.base.Hashes;
import org.favorgrid.base.Require;

/**
 * The metadata of one path in the job folder, as {@code lstat} gives it. The empty path is the folder itself.
 *
 * @param modified nanoseconds since 1970, as is {@code changed}
 * @param changed zero for a file of a manifest, which its digest identifies
 * @param target where a link points
 * @param digest of a file's content, or nothing if that has not been read
 */
public record FileInfo(
        String path,
        Kind kind,
        long size,
        int mode,
        long modified,
        long changed,
        long inode,
        int links,
        String target,
        String digest) {
    public enum Kind {
        FILE,
        FOLDER,
        LINK,
        /** A pipe, socket or device. */
        SPECIAL,
        /** Only in the listing of a folder so large that its names were not looked at one by one. */
        UNKNOWN
    }

    public FileInfo {
        Require.that(path.isEmpty() || JobPaths.isPlain(path), "a path leaves the job folder or is too long");
        Require.that(size >= 0 && (mode & ~0777) == 0, "a file has a bad size or mode");
        Require.that(JobPaths.isStorable(target, Limits.PATH_CHARS), "a link has a bad target");
        if (!digest.isEmpty()) {
            Require.hex(digest, 64, "not a digest");
        }
    }

    /** The entry is a file, a folder or a link. */
    public static FileInfo of(ManifestEntry entry) {
        Kind kind = entry.fileKind();
        return new FileInfo(
                entry.path(),
                kind,
                kind == Kind.FILE
                        ? entry.blob().size()
                        : kind == Kind.LINK ? entry.target().length() : 4096,
                kind == Kind.LINK ? 0777 : entry.mode(),
                entry.modified(),
                0,
                Hashes.of(entry.path()) >>> 1,
                1,
                entry.target(),
                kind == Kind.FILE ? entry.blob().digest() : "");
    }

    /** A name of which nothing but its kind is told. */
    public static FileInfo nameOnly(String path, Kind kind) {
        return new FileInfo(path, kind, 0, 0, 0, 0, 0, 0, "", "");
    }

    public boolean isFolder() {
        return kind == Kind.FOLDER;
    }

    public boolean isOfManifest() {
        return changed == 0;
    }

    /** For a file whose digest is known. */
    public Blob blob() {
        return new Blob(digest, size);
    }

    public FileInfo withDigest(String known) {
        return new FileInfo(path, kind, size, mode, modified, changed, inode, links, target, known);
    }

    public FileInfo withModified(long time) {
        return new FileInfo(path, kind, size, mode, time, changed, inode, links, target, digest);
    }

    /** Differs once the file has been written to or replaced. */
    public String stamp() {
        return size + ":" + modified + ":" + changed + ":" + inode;
    }

    /** The stamp as a number. */
    public long version() {
        return Hashes.of(isOfManifest() ? stamp() + mode + digest + target : stamp());
    }

    /** Differs when a look at the name would. A folder's time is left out, since every file made in it moves that. */
    public long appearance() {
        return Hashes.of(kind + " " + mode + " " + target + (kind == Kind.FILE ? size + " " + modified : ""));
    }
}
