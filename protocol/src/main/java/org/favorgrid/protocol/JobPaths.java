package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Glob;

/** Helpers for paths relative to the job folder, with '/' between names. The empty path is the folder itself. */
public final class JobPaths {
    /** Python's cache differs from run to run and is never needed, so it travels in neither direction. */
    public static final String DISPOSABLE = "__pycache__";

    public static final char RAW_BYTES = '\uF700';

    /**
     * A name that no job folder has. The paths below it stand for those of the user's machine beyond the job folder, so that they are
     * plain too, and code that knows nothing of them cannot be led out of a folder.
     */
    public static final String OUTSIDE = "\uF6FE";

    private static final int NAME_BYTES = 255;

    private JobPaths() {}

    /** Whether the path is made of plain names alone, and so cannot leave the job folder except through a link. */
    public static boolean isPlain(String path) {
        if (!isStorable(path, NAME_BYTES)) {
            return false;
        }
        for (int start = 0, end; start <= path.length(); start = end + 1) {
            end = path.indexOf('/', start);
            end = end < 0 ? path.length() : end;
            // The names that are a start of ".." are the empty one, the dot and that itself.
            if (end - start <= 2 && path.regionMatches(start, "..", 0, end - start)) {
                return false;
            }
        }
        return true;
    }

    /** Whether it is "/", or that and a plain path. */
    public static boolean isAbsolute(String path) {
        return path.equals("/") || (path.startsWith("/") && isPlain(path.substring(1)));
    }

    /** Returns the plain path that stands for an absolute one beyond the job folder. */
    public static String outside(String absolute) {
        return absolute.equals("/") ? OUTSIDE : OUTSIDE + absolute;
    }

    public static boolean isOutside(String path) {
        return isWithin(path, OUTSIDE);
    }

    /** Returns a path as the user writes it, which is absolute if it is beyond the job folder. */
    public static String forUser(String path) {
        return isOutside(path) ? "/" + below(path, OUTSIDE) : path;
    }

    /** Returns where a file is kept in a folder of FavorGrid's own, such as the trash. */
    public static String forKeeping(String path) {
        return isOutside(path) ? "outside-the-job-folder" + path.substring(OUTSIDE.length()) : path;
    }

    /** Whether one of the patterns covers the path. A wildcard in the job folder covers nothing beyond that. */
    public static boolean anyCovers(List<String> patterns, String path) {
        boolean outside = isOutside(path);
        return patterns.stream().anyMatch(pattern -> isOutside(pattern) == outside && Glob.covers(pattern, path));
    }

    public static boolean isDisposable(String path) {
        return path.contains(DISPOSABLE) && ("/" + path + "/").contains("/" + DISPOSABLE + "/");
    }

    /** Whether Linux could hold this text as a path, or with no limit on names, as a link's target. */
    static boolean isStorable(String path, int maxInName) {
        int bytes = 0;
        int inName = 0;
        for (int at = 0; at < path.length(); ) {
            int c = path.codePointAt(at);
            at += Character.charCount(c);
            int size = c < 0x80 || isRawByte(c) ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
            bytes += size;
            inName = c == '/' ? 0 : inName + size;
            if (c == 0
                    || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)
                    || inName > maxInName
                    || bytes >= Limits.PATH_CHARS) {
                return false;
            }
        }
        return true;
    }

    /** A name that is not UTF-8 has each byte past ASCII as one private-use character: this one plus the byte. */
    public static boolean isRawByte(int c) {
        return c >= RAW_BYTES + 0x80 && c <= RAW_BYTES + 0xFF;
    }

    public static boolean isHidden(String path) {
        return path.startsWith(".") || path.contains("/.");
    }

    public static String parent(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    public static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public static String child(String folder, String name) {
        return folder.isEmpty() ? name : folder + "/" + name;
    }

    /** Whether the path is the folder or lies below it. */
    public static boolean isWithin(String path, String folder) {
        return folder.isEmpty()
                || (path.startsWith(folder)
                        && (path.length() == folder.length() || path.charAt(folder.length()) == '/'));
    }

    /** The part of a path that lies below a folder that it is within. */
    public static String below(String path, String folder) {
        return folder.isEmpty() ? path : path.substring(Math.min(path.length(), folder.length() + 1));
    }
}
