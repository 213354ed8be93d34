package org.favorgrid.protocol;

/** Paths relative to the job folder, with '/' between names. The empty path is the folder itself. */
public final class JobPaths {
    /** Python's cache differs from run to run and is never needed, so it travels in neither direction. */
    public static final String DISPOSABLE = "__pycache__";

    private JobPaths() {}

    /** Whether the path is made of plain names alone, and so cannot leave the job folder except through a link. */
    public static boolean isPlain(String path) {
        if (path.length() > Limits.PATH_CHARS || path.indexOf('\0') >= 0) {
            return false;
        }
        String framed = "/" + path + "/";
        return !framed.contains("//") && !framed.contains("/./") && !framed.contains("/../");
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
}
