package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/**
 * Where the job folder is on the user's machine, and how much of it tasks see.
 *
 * @param path the job folder's absolute path
 * @param home the absolute path of the user's home folder
 */
public record FolderAccess(String path, String home, Mode mode) {
    public enum Mode {
        /** All of it; in another lab, only what is named, and a look for more voids the attempt. */
        WHOLE,
        /** What is named, on the user's word that tasks need no more. */
        ONLY_NAMED,
        /** An empty folder with the files that a JDF or submit file lists. */
        LISTED,
        /** The folder itself, on the user's machine. */
        IN_PLACE
    }

    public FolderAccess {
        Require.that(JobPaths.isAbsolute(path) && JobPaths.isAbsolute(home), "bad job folder");
    }

    /** A whole folder that is not in the user's home. */
    public static FolderAccess whole(String path) {
        return new FolderAccess(path, "/home/user", Mode.WHOLE);
    }
}
