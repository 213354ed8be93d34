package org.favorgrid.spool.upload;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.space.JobSize;
import org.favorgrid.spool.upload.SubmitMessages.Offer;
import org.favorgrid.spool.upload.SubmitMessages.Ticket;
import org.favorgrid.store.FileTrees;

/**
 * The submissions that are on their way, and what has been left of those that were cut short. One that falls silent gives back the space
 * that was set aside for it. What has arrived of it counts against its user until it is deleted, a day later. Safe for many threads.
 */
final class OpenUploads {
    static final long SILENCE_MILLIS = 10 * 60_000;
    static final long KEPT_MILLIS = 24 * 3_600_000;

    /** After this long without a sign, an upload gives way to another of its user's that lacks space. */
    private static final long YIELD_MILLIS = 30_000;

    /** An offer that has been granted its space. */
    final class Upload {
        final Offer offer;
        private final SpooledJob job;
        private long allowedBytes;
        private boolean isOpen = true;
        private volatile long heard = clock.getAsLong();

        private Upload(SpooledJob job, Offer offer, long allowedBytes) {
            this.job = job;
            this.offer = offer;
            this.allowedBytes = allowedBytes;
        }

        /** Returns whether all were taken. */
        synchronized boolean add(List<FilePacks.Piece> pieces) throws IOException {
            if (!isOpen) {
                return false;
            }
            long bytes = pieces.stream()
                    .mapToLong(piece -> cost(piece.at().offset(), piece.bytes().array().length))
                    .sum();
            Require.that(bytes <= allowedBytes, "more was sent than the lab asked for");
            allowedBytes -= bytes;
            spool.space().willWrite(job, bytes);
            var files = new IncomingFiles(job);
            boolean isAllTaken = true;
            for (FilePacks.Piece piece : pieces) {
                isAllTaken &= files.add(piece);
            }
            heard = clock.getAsLong();
            return isAllTaken;
        }

        private synchronized void close() {
            isOpen = false;
        }
    }

    private final Spool spool;
    private final LongSupplier clock;
    private final Map<SpooledJob, Upload> open = new ConcurrentHashMap<>();

    /** When each of the abandoned ones was last heard of. */
    private final Map<SpooledJob, Long> abandoned = new ConcurrentHashMap<>();

    OpenUploads(Spool spool, LongSupplier clock) throws IOException {
        this.spool = spool;
        this.clock = clock;
        for (SpooledJob job : Spool.foldersIn(spool.root())) {
            if (Files.exists(job.incoming())) {
                abandon(job, Files.getLastModifiedTime(job.incoming()).toMillis());
            }
        }
    }

    /** The caller holds the job's lock, as for all that follows but {@link #find} and {@link #sweep}. */
    void open(SpooledJob job, Offer offer, List<SubmitMessages.Lack> lacks) {
        long bytes = lacks.stream()
                .mapToLong(lack -> cost(lack.offset(), lack.blob().size() - lack.offset()))
                .sum();
        abandoned.remove(job);
        open.put(job, new Upload(job, offer, bytes));
    }

    /** Returns nothing if the job must be offered again. */
    Optional<Upload> find(SpooledJob job, Ticket ticket) {
        Optional<Upload> upload = Optional.ofNullable(open.get(job));
        if (upload.filter(other -> !other.offer.ticket().equals(ticket)).isPresent()) {
            throw new FavorException("another command has begun to submit this job, and takes the place of this one.");
        }
        return upload;
    }

    /** Lets no more pieces in. Returns whether an upload was open. */
    boolean close(SpooledJob job) {
        Optional<Upload> upload = Optional.ofNullable(open.remove(job));
        upload.ifPresent(Upload::close);
        return upload.isPresent();
    }

    /** Keeps what has arrived, if anything has, for a later offer. */
    void abandon(SpooledJob job, long lastHeard) throws IOException {
        close(job);
        Files.deleteIfExists(new IncomingFiles(job).list());
        long bytes = JobSize.bytesIn(job.incoming(), Set.of());
        if (bytes <= 2 * JobSize.onDisk(0)) {
            drop(job);
        } else {
            abandoned.put(job, lastHeard);
            spool.space().release(job, bytes);
        }
    }

    void drop(SpooledJob job) throws IOException {
        close(job);
        FileTrees.delete(job.incoming());
        // It stays if it holds a job.
        job.root().toFile().delete();
        abandoned.remove(job);
        spool.space().release(job, 0);
    }

    /** Drops the idle uploads of the user's other jobs. Returns whether there were any. */
    boolean makeRoomFor(SpooledJob job) throws IOException {
        return forEachIdle(YIELD_MILLIS, other -> other.user().equals(job.user()) && !other.equals(job), this::drop);
    }

    void sweep() throws IOException {
        forEachIdle(SILENCE_MILLIS, open::containsKey, job -> abandon(job, lastHeard(job)));
        forEachIdle(KEPT_MILLIS, job -> true, this::drop);
    }

    @SuppressWarnings("try") // the lock is only held
    private boolean forEachIdle(long millis, Predicate<SpooledJob> which, IOConsumer<SpooledJob> action)
            throws IOException {
        Predicate<SpooledJob> isDue = which.and(job -> clock.getAsLong() - lastHeard(job) >= millis);
        boolean any = false;
        for (SpooledJob job : Stream.concat(open.keySet().stream(), abandoned.keySet().stream())
                .filter(isDue)
                .toList()) {
            Optional<Closeable> lock = spool.lockIfFree(job);
            if (lock.isPresent()) {
                try (Closeable held = lock.get()) {
                    if (isDue.test(job)) {
                        action.accept(job);
                        any = true;
                    }
                }
            }
        }
        return any;
    }

    private long lastHeard(SpooledJob job) {
        Upload upload = open.get(job);
        return upload == null ? abandoned.getOrDefault(job, clock.getAsLong()) : upload.heard;
    }

    /** A file's first piece also pays for the file, so that no stream of empty ones is free. */
    private static long cost(long offset, long bytes) {
        return bytes + (offset == 0 ? JobSize.onDisk(0) : 0);
    }
}
