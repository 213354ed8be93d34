package org.favorgrid.cluster.core;

/** The batch system is down, slow or refusing. The message says which, for status. */
public final class BatchQueueException extends RuntimeException {
    public BatchQueueException(String reason) {
        super(reason);
    }
}
