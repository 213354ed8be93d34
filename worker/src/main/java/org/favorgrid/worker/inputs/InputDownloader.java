package org.favorgrid.worker.inputs;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.CacheSpace;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.ResumingStream;

/**
 * Downloads one job's input files into the worker's cache. Small ones come in batches, and large ones through the
 * peers' caches.
 */
final class InputDownloader {
    /** How long a transfer waits out a broker or peer that is restarting. */
    static final long PATIENCE_MILLIS = 15_000;

    final JobId job;
    final BlobCache cache;

    private final FolderQueryClient queries;
    private final FetchReporter reporter;
    private final Supplier<Optional<Link>> link;

    InputDownloader(
            JobId job,
            BlobCache cache,
            FolderQueryClient queries,
            FetchReporter reporter,
            Supplier<Optional<Link>> link) {
        this.reporter = reporter;
        this.job = job;
        this.cache = cache;
        this.queries = queries;
        this.link = link;
    }

    FolderQuery.Answer ask(FolderQuery query, long patienceMillis) throws IOException {
        return queries.ask(job, query, patienceMillis);
    }

    boolean has(FileInfo file) {
        return file.size() == 0 || (!file.digest().isEmpty() && cache.has(job.owner(), file.blob()));
    }

    /** Opens a blob. The broker is told how far a large one has come. */
    InputStream stream(Blob blob, long patienceMillis) {
        InputStream bytes = unreported(blob, patienceMillis);
        return blob.size() < Limits.BULK_BYTES ? bytes : reporter.meter(job).counting(bytes, blob.size());
    }

    InputStream unreported(Blob blob, long patienceMillis) {
        return new ResumingStream(
                offset -> link.get()
                        .orElseThrow(() -> new IOException("the peer is out of reach"))
                        .open(BlobRequest.input(job, blob).from(offset)),
                0,
                blob.size(),
                patienceMillis);
    }

    /** Fetches small files whose digests are known. One that has changed on the user's machine is left out. */
    void fetchSmall(Collection<FileInfo> files, long patienceMillis) throws IOException {
        List<FileInfo> pack = new ArrayList<>();
        Set<Blob> wanted = new HashSet<>();
        long bytes = 0;
        for (FileInfo file : files) {
            if (has(file) || !cache.couldKeep(file.blob()) || !wanted.add(file.blob())) {
                continue;
            }
            // Its path travels too.
            long cost = file.size() + 3L * file.path().length();
            if (pack.size() == FolderQuery.MAX_FILES || bytes + cost > FolderQuery.MAX_BYTES) {
                fetchPack(pack, wanted, patienceMillis);
                pack.clear();
                bytes = 0;
            }
            pack.add(file);
            bytes += cost;
        }
        if (!pack.isEmpty()) {
            fetchPack(pack, wanted, patienceMillis);
        }
    }

    /** Brings a blob into the cache, if there is room. Otherwise it is fetched when it is opened. */
    void keep(Blob blob, BlobCache.Upstream upstream) throws IOException {
        try {
            cache.openChannel(job.owner(), blob, upstream).close();
        } catch (CacheSpace.FullException full) {
            // Running tasks use all of the cache.
        }
    }

    private void fetchPack(List<FileInfo> pack, Set<Blob> wanted, long patienceMillis) throws IOException {
        for (Bytes content : ask(new FolderQuery.Contents(pack), patienceMillis).contents()) {
            Blob blob = Blob.of(content.array());
            if (wanted.contains(blob)) {
                keep(blob, offset -> new ByteArrayInputStream(content.array()));
            }
        }
    }
}
