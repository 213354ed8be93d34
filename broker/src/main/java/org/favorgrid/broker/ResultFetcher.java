package org.favorgrid.broker;

import java.io.IOException;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.output.ResultDownload;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.ResumingStream;

/** Brings results' blobs home on a few threads, waiting out breaks in the way to the worker. */
final class ResultFetcher implements AutoCloseable {
    /** How a fetch ended. Called on a transfer thread. */
    interface Listener {
        void stored(JobId job, WorkerId site, AttemptResult result, Collection<ManifestEntry> outputs);

        void notStored(JobId job, WorkerId site, AttemptId attempt, String cause);

        /** This machine cannot keep it. */
        void failed(IOException cause);
    }

    private static final int THREADS = 8;

    /** How long the way to a worker may stay broken. An outage of our own link, however long, counts for nothing. */
    private static final long PATIENCE_MILLIS = 10_000;

    private final JobStateDirectory folder;
    private final Supplier<Optional<Link>> link;
    private final Listener listener;
    private final Set<AttemptId> underWay = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, DaemonThreads.named("fetch"));

    ResultFetcher(JobStateDirectory folder, Supplier<Optional<Link>> link, Listener listener) {

        this.folder = folder;
        this.link = link;
        this.listener = listener;
    }

    void start(JobId job, WorkerId site, AttemptResult result) {
        if (underWay.add(result.attempt())) {
            threads.execute(() -> {
                try {
                    Collection<ManifestEntry> outputs = fetch(job, site, result);
                    listener.stored(job, site, result, outputs);
                } catch (ResultDownload.RemoteException e) {
                    FileTrees.deleteQuietly(folder.blobsOf(result.attempt().serial()));
                    underWay.remove(result.attempt());
                    listener.notStored(
                            job, site, result.attempt(), "its result could not be fetched: " + e.getMessage());
                } catch (IOException e) {
                    listener.failed(e);
                } catch (InterruptedException closing) {
                    // The job has ended.
                }
            });
        }
    }

    /**
     * The core has heard that these are stored, and all that it had asked for until then has been started. A repeated report must not
     * start a second fetch before that: it would write to, or on failing delete, the files of an accepted result.
     */
    void settled(Collection<AttemptId> attempts) {
        attempts.forEach(underWay::remove);
    }

    boolean isFetching(long serial) {
        return underWay.stream().anyMatch(attempt -> attempt.serial() == serial);
    }

    @Override
    public void close() {
        threads.shutdownNow();
        try {
            // One that wrote on would leave files behind the job's clean-up.
            threads.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Collection<ManifestEntry> fetch(JobId job, WorkerId site, AttemptResult result)
            throws IOException, InterruptedException {
        while (true) {
            Optional<Link> atStart = link.get();
            try {
                if (atStart.isPresent()) {
                    return ResultDownload.fetch(
                            result,
                            folder.blobsOf(result.attempt().serial()),
                            blob -> new ResumingStream(
                                    offset -> link.get()
                                            .orElseThrow(() -> new IOException("the peer is out of reach"))
                                            .open(BlobRequest.output(job, blob, site, result.attempt())
                                                    .from(offset)),
                                    0,
                                    blob.size(),
                                    PATIENCE_MILLIS));
                }
            } catch (ResultDownload.RemoteException e) {
                if (link.get().equals(atStart)) {
                    throw e;
                }
            }
            Thread.sleep(100);
        }
    }
}
