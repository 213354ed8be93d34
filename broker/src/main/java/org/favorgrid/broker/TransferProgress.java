package org.favorgrid.broker;

/**
 * How far a job's transfers of one kind have come, in bytes.
 *
 * @param workers how many are fetching. The numbers are then those of a typical one.
 */
public record TransferProgress(Kind kind, long done, long total, int workers) {
    /** How a job's reason for waiting begins while its workers fetch. Their progress follows. */
    public static final String WAITING_REASON = "workers are fetching the job's software or inputs";

    public enum Kind {
        /** Software and large inputs, from this machine to the peer. */
        UPLOAD,
        /** The same, on the last step to workers. */
        FETCH,
        /** Large results, to this machine. */
        DOWNLOAD
    }
}
