package org.favorgrid.cluster.core;

/** Thrown when the batch system is down, slow or refusing. Its message says which, and appears in the status. */
public final class BatchQueueException extends RuntimeException {
    public BatchQueueException(String reason) {
        super(reason);
    }
}
