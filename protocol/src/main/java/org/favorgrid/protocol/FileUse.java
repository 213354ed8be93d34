package org.favorgrid.protocol;

import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;

/**
 * One use of one path by an attempt, with the version that it found.
 *
 * @param path in the job folder or, as {@link JobPaths#outside} makes it, beyond it
 * @param pattern for a listing, the names that mattered; nothing for all
 * @param version what it found, as its kind says
 * @param content the start of an opened file's digest, or zero if the file was not hashed
 */
public record FileUse(String path, Kind kind, String pattern, long version, long content) {
    /** Journals store the positions. */
    public enum Kind {
        /** It looked for the name, and found nothing. */
        MISSING,
        /** It looked at the name. The version is {@link FileInfo#appearance}. */
        SEEN,
        /** It read the file. The version is {@link FileInfo#version}. */
        OPENED,
        /** It listed the folder. A worker gives how often; the broker puts a hash of the names in its place. */
        LISTED,
        /** Python listed the folder to look for modules, so other names there did not matter. */
        SEARCHED,
        /** It read a link to a place that its worker does not show. */
        DANGLING,
        /** Only in the journal: with {@code --only-inputs}, it missed a name that exists on the user's machine. */
        WITHHELD,
        /** It moved a folder to that name. Unlike making one, that would have gone otherwise had a folder been there. */
        TAKEN
    }

    public FileUse {
        Require.that(path.isEmpty() || JobPaths.isPlain(path), "a used path is not plain");
    }

    public FileUse(String path, Kind kind, long version) {
        this(path, kind, "", version, 0);
    }

    public static long contentOf(Blob blob) {
        return Long.parseUnsignedLong(blob.digest(), 0, 16, 16);
    }

    public static boolean isModule(String name) {
        return name.endsWith(".py") || name.endsWith(".so");
    }

    public boolean isMiss() {
        return kind == Kind.MISSING || kind == Kind.TAKEN;
    }

    public boolean isListing() {
        return kind == Kind.LISTED || kind == Kind.SEARCHED;
    }

    /** For a listing: whether that name's being there would have mattered. */
    public boolean covers(String name) {
        return kind == Kind.SEARCHED ? isModule(name) : pattern.isEmpty() || Glob.matchesName(pattern, name);
    }
}
