package org.favorgrid.worker.inputs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.JobFolderReader;
import org.favorgrid.store.ManifestCodec;
import org.favorgrid.transport.link.Link;
import org.favorgrid.worker.core.SlotAssignment;
import org.favorgrid.worker.software.InstalledSoftware;
import org.favorgrid.worker.workspace.TaskFolder;

/**
 * Provides a worker's slots with their input files. They come from the attempt's own message, the cache or the broker,
 * or straight from the job folder when the worker is embedded in the user's run.
 */
public final class InputProvider implements AutoCloseable {
    private static final int PREFETCH_THREADS = 4;
    private static final int PREFETCHES_WAITING = 10_000;

    private record FolderKey(JobId job, long version) {}

    private final LabId lab;
    private final BlobCache cache;
    private final Supplier<Optional<Link>> link;
    private final Optional<JobFolderReader> local;
    private final FolderQueryClient queries;
    private final Map<FolderKey, RemoteFolderCache> folders = Collections.synchronizedMap(new LruMap<>(8));
    private final Map<CachedBlob, NavigableMap<String, ManifestEntry>> listings =
            Collections.synchronizedMap(new LruMap<>(16));

    /** Past its bound it drops work, since a slot fetches for itself whatever has not come. */
    private final ExecutorService prefetchers = new ThreadPoolExecutor(
            PREFETCH_THREADS,
            PREFETCH_THREADS,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(PREFETCHES_WAITING),
            DaemonThreads.named("prefetch"),
            new ThreadPoolExecutor.DiscardPolicy());

    /**
     * The blobs that were prefetched lately, since many tasks in a row have the same inputs. Only the worker's thread
     * uses it.
     */
    private final Set<CachedBlob> lately = Collections.newSetFromMap(new LruMap<>(256));

    private final Set<JobId> unreachable = Collections.synchronizedSet(Collections.newSetFromMap(new LruMap<>(256)));

    /** The local folder is that of the one job which an embedded worker serves. */
    public InputProvider(
            WorkerId self, BlobCache cache, Supplier<Optional<Link>> link, Optional<JobFolderReader> local) {
        lab = self.lab();
        this.cache = cache;
        this.link = link;
        this.local = local;
        queries = new FolderQueryClient(self, link);
    }

    public boolean isLocal() {
        return local.isPresent();
    }

    /** The job folder as this attempt is to find it. */
    public TaskFolder folder(SlotAssignment assignment, InputWaiter waiter, Path spill) throws IOException {
        Attempt attempt = assignment.attempt();
        JobId job = assignment.job();
        FolderAccess access = assignment.setting().folder();
        TaskFolder.Reach reach = access.mode() != FolderAccess.Mode.WHOLE
                ? TaskFolder.Reach.NOTHING
                : job.lab().equals(lab) ? TaskFolder.Reach.WHOLE_FOLDER : TaskFolder.Reach.TOP_NAMES;
        long version = attempt.folder().version();
        JobFolderReader source = local.orElseGet(() -> new RemoteFolder(
                downloader(job),
                version == 0
                        ? new RemoteFolderCache()
                        : folders.computeIfAbsent(new FolderKey(job.whole(), version), key -> new RemoteFolderCache()),
                attempt.inline(),
                waiter,
                spill));
        return new TaskFolder(manifest(job, attempt.inputs()), source, reach, attempt.folder());
    }

    /**
     * Returns a source that bypasses the cache. It is for checkpoints, which are read once and would only push inputs
     * out.
     */
    public Blobs.Source direct(JobId job) {
        return blob -> downloader(job).stream(blob, InputDownloader.PATIENCE_MILLIS);
    }

    /** Takes a broker's answer to a query. Any thread may call it. */
    public void answered(JobId job, BrokerInstruction.Reply reply) {
        queries.answered(job, reply);
    }

    /** Starts on the files that these attempts name one by one. What lies in a named folder comes when it is opened. */
    public void prefetch(JobId job, List<Attempt> attempts) {
        if (isLocal()) {
            return;
        }
        InputDownloader downloader = downloader(job);
        List<FileInfo> small = new ArrayList<>();
        for (Attempt attempt : attempts) {
            for (ManifestEntry entry : attempt.inputs().entries()) {
                Blob blob = entry.blob();
                boolean isSmall = blob.size() <= FolderQuery.SMALL_FILE_BYTES;
                if (blob.size() == 0
                        || !cache.couldKeep(blob)
                        || (isSmall && !attempt.inline().isEmpty())
                        || !lately.add(new CachedBlob(job.token(), blob))
                        || cache.has(job.owner(), blob)) {
                    continue;
                }
                if (isSmall) {
                    small.add(FileInfo.of(entry));
                } else {
                    inBackground(
                            job,
                            () -> cache.openChannel(
                                            job.owner(),
                                            blob,
                                            offset -> downloader.stream(blob, InputDownloader.PATIENCE_MILLIS / 3))
                                    .close());
                }
            }
        }
        if (!small.isEmpty()) {
            inBackground(job, () -> downloader.fetchSmall(small, InputDownloader.PATIENCE_MILLIS / 3));
        }
    }

    @Override
    public void close() {
        prefetchers.shutdownNow();
    }

    private InputDownloader downloader(JobId job) {
        return new InputDownloader(job, cache, queries, link);
    }

    /**
     * Returns a manifest's direct entries, and then its listings. Each listing is decoded once for all tasks that share
     * it.
     */
    private List<NavigableMap<String, ManifestEntry>> manifest(JobId job, Manifest inputs) throws IOException {
        Blobs.Source source =
                blob -> cache.open(job.owner(), blob, 0, offset -> direct(job).open(blob));
        List<NavigableMap<String, ManifestEntry>> parts = new ArrayList<>();
        parts.add(ManifestCodec.expand(new Manifest(inputs.entries(), List.of()), source));
        for (Blob listing : inputs.listings()) {
            var key = new CachedBlob(job.owner(), listing);
            NavigableMap<String, ManifestEntry> entries = listings.get(key);
            if (entries == null) {
                entries = ManifestCodec.expand(new Manifest(List.of(), List.of(listing)), source);
                listings.put(key, entries);
            }
            parts.add(1, entries);
        }
        return parts;
    }

    /** One failure ends a job's prefetching, or its queue would hold up other jobs' long after it has gone. */
    private void inBackground(JobId job, EventLoop.Event work) {
        prefetchers.execute(() -> {
            try {
                if (!unreachable.contains(job)) {
                    work.run();
                }
            } catch (IOException e) {
                unreachable.add(job);
            }
        });
    }

    /** Waits until the job's software is on this machine. The caller closes it. */
    public InstalledSoftware software(SlotAssignment assignment, InputWaiter waiter) throws IOException {
        return InstalledSoftware.NONE;
    }
}
