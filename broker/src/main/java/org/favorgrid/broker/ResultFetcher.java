package org.favorgrid.broker;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.favorgrid.base.loop.LimitedExecutor;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.result.ResultPipeline;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.TransferMeter;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.ResumingStream;

/**
 * Downloads the blobs of results on a few threads, and waits out short breaks in the connection to the worker. It stops the job
 * before a result would take more space than that may have.
 */
final class ResultFetcher implements AutoCloseable {
    /** Is told how each fetch ended, on the thread that ran it. */
    interface Listener {
        void stored(JobId job, WorkerId worker, AttemptResult result, Collection<ManifestEntry> outputs);

        void notStored(JobId job, WorkerId worker, AttemptId attempt, String cause);

        /** Is called when this machine cannot store the result. */
        void failed(IOException cause);

        /** Is called when the job may take no more space. */
        void outOfSpace(String why);
    }

    static final String NO_SPACE = "there is no space for its result";

    /** About what an attempt adds to the journal, and what a small file takes beyond its size. */
    private static final int OVERHEAD_BYTES = 512;

    private final JobStateDirectory folder;
    private final Supplier<Optional<Link>> link;
    private final TransferMeter meter;
    private final Listener listener;
    private final LimitedExecutor threads;
    private final BrokerResources.Space space;

    volatile LocalResults local = (job, attempt) -> Optional.empty();

    ResultFetcher(
            JobStateDirectory folder,
            Supplier<Optional<Link>> link,
            LimitedExecutor threads,
            BrokerResources.Space space,
            TransferMeter meter,
            Listener listener) {
        this.meter = meter;
        this.folder = folder;
        this.link = link;
        this.threads = threads;
        this.space = space;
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
            } catch (RuntimeException e) {
                listener.failed(new IOException(ErrorText.of(e), e));
            } catch (InterruptedException closing) {
                // The job has ended.
            }
        });
    }

    /** Takes space for what a result needs beyond its downloads: its small files, and its copies of large ones. Returns whether there was. */
    boolean hasSpaceFor(AttemptResult result, Collection<ManifestEntry> outputs) {
        Set<Blob> downloaded = new HashSet<>();
        long bytes = OVERHEAD_BYTES
                + Math.min(
                        Limits.INLINE_TOTAL_BYTES,
                        result.stdout().size() + result.stderr().size());
        for (ManifestEntry output : outputs) {
            Blob blob = output.blob();
            bytes +=
                    OVERHEAD_BYTES + (blob.size() > Limits.INLINE_BLOB_BYTES && downloaded.add(blob) ? 0 : blob.size());
        }
        return take(bytes);
    }

    /** It waits briefly, since a thread that kept writing would leave files behind after the job's clean-up. */
    @Override
    public void close() {
        threads.close();
    }

    private boolean take(long bytes) {
        Optional<String> refusal = space.take(bytes);
        refusal.ifPresent(listener::outOfSpace);
        return refusal.isEmpty();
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
                            blobs -> open(BlobRequest.outputs(job, blobs, worker, result.attempt())),
                            local.folderOf(job, result.attempt()),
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

    private InputStream open(BlobRequest wanted) throws IOException {
        long large = wanted.blobs().stream()
                .mapToLong(Blob::size)
                .filter(size -> size > Limits.INLINE_BLOB_BYTES)
                .sum();
        if (large > 0 && !take(large)) {
            throw new IOException(NO_SPACE);
        }
        return new ResumingStream(
                offset -> link.get()
                        .orElseThrow(() -> new IOException("the peer is out of reach"))
                        .open(wanted.from(offset)),
                0,
                wanted.remaining(),
                ResultPipeline.FETCH_PATIENCE_MILLIS);
    }
}
