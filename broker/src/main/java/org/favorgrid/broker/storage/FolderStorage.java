package org.favorgrid.broker.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Turns a job's paths into places on this machine's disk. The paths of a request say what tasks, scripts, links and messages mean,
 * and may be those of another machine. So the broker reaches the disk only through this.
 */
public sealed interface FolderStorage permits UsersFolder, SpooledFolder {
    /** Returns the job folder on this machine's disk. */
    default Path root() {
        return locate("");
    }

    /** Returns where a path of the job is stored. It may be one of {@link JobPaths#outside}. */
    Path locate(String path);

    /** Returns where the user has what is stored at a place, which must exist. Links on the way are followed. */
    Path origin(Path stored) throws IOException;

    /** Returns the folder that a link leads to, by its path in the job folder, if it leads to one in there. */
    Optional<String> linkedFolder(String link) throws IOException;

    void createLink(Path stored, String target) throws IOException;

    /** Returns the database in which the digests of large files are kept from job to job, if there is one. */
    Optional<Path> digestCache();
}
