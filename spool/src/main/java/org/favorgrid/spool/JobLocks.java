package org.favorgrid.spool;

import java.io.Closeable;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.favorgrid.spool.job.SpooledJob;

/** A lock for each job, which exists only while someone holds it or waits for it. */
final class JobLocks {
    private static final class Shared {
        final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        int users;
    }

    private final Map<SpooledJob, Shared> locks = new HashMap<>();

    /** Returns nothing if the lock has not come free in time. The same thread must close the result. */
    @SuppressWarnings("LockNotBeforeTry") // the caller's try releases it
    Optional<Closeable> tryTake(SpooledJob job, boolean exclusive, long waitMillis) throws InterruptedIOException {
        Shared shared = join(job);
        Lock lock = exclusive ? shared.lock.writeLock() : shared.lock.readLock();
        try {
            if (lock.tryLock(waitMillis, TimeUnit.MILLISECONDS)) {
                return Optional.of(() -> {
                    lock.unlock();
                    leave(job, shared);
                });
            }
        } catch (InterruptedException e) {
            leave(job, shared);
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the peer is stopping");
        }
        leave(job, shared);
        return Optional.empty();
    }

    private synchronized Shared join(SpooledJob job) {
        Shared shared = locks.computeIfAbsent(job, any -> new Shared());
        shared.users++;
        return shared;
    }

    private synchronized void leave(SpooledJob job, Shared shared) {
        if (--shared.users == 0) {
            locks.remove(job);
        }
    }
}
