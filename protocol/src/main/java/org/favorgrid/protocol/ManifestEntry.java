package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/**
 * One path of a task's inputs or outputs.
 *
 * @param modified nanoseconds since 1970. It travels because gzip, tar and make read it.
 * @param target where a link points
 */
public record ManifestEntry(String path, Kind kind, Blob blob, int mode, long modified, String target) {

    public enum Kind {
        FILE,
        FOLDER,
        LINK,
        DELETED,
        /** Only as an output: its blob was added to the end of the file. */
        APPENDED
    }

    public ManifestEntry {
        Require.that(JobPaths.isPlain(path), "a path leaves the job folder or is too long");
        Require.that((mode & ~0777) == 0, "a file has a special mode");
        Require.that(kind == Kind.FILE || kind == Kind.APPENDED || blob.equals(Blob.EMPTY), "only a file has content");
        Require.that((kind == Kind.LINK) != target.isEmpty(), "only a link has a target");
        Require.that(JobPaths.isStorable(target, Limits.PATH_CHARS), "a link has a bad target");
    }

    public static ManifestEntry file(String path, Blob blob, int mode, long modified) {
        return new ManifestEntry(path, Kind.FILE, blob, mode, modified, "");
    }

    public static ManifestEntry folder(String path, int mode) {
        return new ManifestEntry(path, Kind.FOLDER, Blob.EMPTY, mode, 0, "");
    }

    public static ManifestEntry link(String path, String target) {
        return new ManifestEntry(path, Kind.LINK, Blob.EMPTY, 0, 0, target);
    }

    public static ManifestEntry deleted(String path) {
        return new ManifestEntry(path, Kind.DELETED, Blob.EMPTY, 0, 0, "");
    }

    /** Stands for a file that a task only writes to, where its content is not to be shown. */
    public static ManifestEntry placeholder(String path, int mode) {
        return file(path, Blob.EMPTY, mode, 0);
    }

    public boolean isPlaceholder() {
        return kind == Kind.FILE && blob.size() == 0 && modified == 0;
    }

    public static ManifestEntry appended(String path, Blob blob, int mode) {
        return new ManifestEntry(path, Kind.APPENDED, blob, mode, 0, "");
    }

    /** Returns what is at the path, for an entry that is not a deletion. */
    public FileInfo.Kind fileKind() {
        return switch (kind) {
            case FOLDER -> FileInfo.Kind.FOLDER;
            case LINK -> FileInfo.Kind.LINK;
            default -> FileInfo.Kind.FILE;
        };
    }

    public ManifestEntry at(String other) {
        return new ManifestEntry(other, kind, blob, mode, modified, target);
    }

    /** What a reader of this path would find, times and modes aside. Equal for equal content. */
    public String content() {
        return switch (kind) {
            case FILE -> blob.digest();
            case APPENDED -> "+ " + blob.digest();
            case LINK -> "-> " + target;
            case FOLDER -> "folder";
            case DELETED -> "nothing";
        };
    }
}
