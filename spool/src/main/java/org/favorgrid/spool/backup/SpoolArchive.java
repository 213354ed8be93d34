package org.favorgrid.spool.backup;

/**
 * The format in which a backup holds submitted jobs. It is a version, and then items under zstd, each of which begins with its kind. An item takes the
 * place of any earlier one at its path, so that a job which changed while it was being copied can be put right without starting again.
 */
final class SpoolArchive {
    static final int FORMAT = 1;

    /** A file's bytes come in chunks of at most this many, each after its length, and then a length of zero. */
    static final int CHUNK_BYTES = 1 << 18;

    /** The archive stores these names. */
    enum Item {
        END,
        /** Its user and its name. The items that follow are in this job. */
        JOB,
        /** This and those below have a path, a mode and a time. */
        FOLDER,
        FILE,
        /** It goes on with the target. */
        LINK,
        /** A pack or layer that an earlier job of the same user has. It goes on with that job's name. */
        SHARED,
        REMOVED
    }

    private SpoolArchive() {}
}
