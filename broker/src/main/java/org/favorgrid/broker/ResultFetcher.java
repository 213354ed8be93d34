package org.favorgrid.broker;

import java.io.IOException;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.result.ResultPipeline;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.TransferMeter;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.ResumingStream;

/** Downloads the blobs of results on a few threads, and waits out short breaks in the connection to the worker. */
final class ResultFetcher implements AutoCloseable {
    /** Is told how each fetch ended, on the thread that ran it. */
    interface Listener {
        void stored(JobId job, WorkerId worker, AttemptResult result, Collection<ManifestEntry> outputs);

        void notStored(JobId job, WorkerId worker, AttemptId attempt, String cause);

        /** Is called when this machine cannot store the result. */
        void failed(IOException cause);
    }

    private static final int THREADS = 8;

    private final JobStateDirectory folder;
    private final Supplier<Optional<Link>> link;
    private final TransferMeter meter;
    private final Listener listener;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, DaemonThreads.named("fetch"));

    ResultFetcher(JobStateDirectory folder, Supplier<Optional<Link>> link, TransferMeter meter, Listener listener) {
        this.meter = meter;
        this.folder = folder;
        this.link = link;
        this.listener = listener;
    }

    void start(JobId job, WorkerId worker, AttemptResult result) {
        threads.execute(() -> {
            try {
                listener.stored(job, worker, result, fetch(job, worker, result));
            } catch (ResultDownload.RemoteException e) {
                FileTrees.deleteQuietly(folder.blobsOf(result.attempt().serial()));
                listener.notStored(job, worker, result.attempt(), String.valueOf(e.getMessage()));
            } catch (IOException e) {
                listener.failed(e);
            } catch (InterruptedException closing) {
                // The job has ended.
            }
        });
    }

    @Override
    public void close() {
        threads.shutdownNow();
        try {
            // A thread that kept writing would leave files behind after the job's clean-up.
            threads.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Collection<ManifestEntry> fetch(JobId job, WorkerId worker, AttemptResult result)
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
                                            .open(BlobRequest.output(job, blob, worker, result.attempt())
                                                    .from(offset)),
                                    0,
                                    blob.size(),
                                    ResultPipeline.FETCH_PATIENCE_MILLIS),
                            meter);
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
