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
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Cached;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lru;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Order;
import org.favorgrid.protocol.Site;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FolderSource;
import org.favorgrid.store.Listings;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.loop.Daemons;
import org.favorgrid.transport.loop.EventLoop;
import org.favorgrid.worker.core.Assignment;
import org.favorgrid.worker.workspace.TaskFolder;

/** Where a worker's slots get their files: from the attempt itself, the cache or the broker, or on the user's machine from the folder. */
public final class Inputs implements AutoCloseable {
    private static final int PREFETCH_THREADS = 4;
    private static final int PREFETCHES_WAITING = 10_000;

    private record FolderKey(JobId job, long version) {}

    private final LabId lab;
    private final BlobCache cache;
    private final Supplier<Optional<Link>> link;
    private final Optional<FolderSource> local;
    private final QueryClient queries;
    private final Map<FolderKey, KnownFiles> folders = Collections.synchronizedMap(new Lru<>(8));
    private final Map<Cached, NavigableMap<String, Entry>> listings = Collections.synchronizedMap(new Lru<>(16));

    /** Past its bound it drops work, since a slot fetches for itself whatever has not come. */
    private final ExecutorService prefetchers = new ThreadPoolExecutor(
            PREFETCH_THREADS,
            PREFETCH_THREADS,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(PREFETCHES_WAITING),
            Daemons.named("prefetch"),
            new ThreadPoolExecutor.DiscardPolicy());

    /** Many tasks in a row usually have the same inputs. For the worker's thread. */
    private final Set<Cached> lately = Collections.newSetFromMap(new Lru<>(256));

    private final Set<JobId> unreachable = Collections.synchronizedSet(Collections.newSetFromMap(new Lru<>(256)));

    /** The local folder is that of the one job which an embedded worker serves. */
    public Inputs(Site self, BlobCache cache, Supplier<Optional<Link>> link, Optional<FolderSource> local) {
        lab = self.lab();
        this.cache = cache;
        this.link = link;
        this.local = local;
        queries = new QueryClient(self, link);
    }

    public boolean isLocal() {
        return local.isPresent();
    }

    /** The job folder as this attempt is to find it. */
    public TaskFolder folder(Assignment assignment, Waiter waiter, Path spill) throws IOException {
        Attempt attempt = assignment.attempt();
        JobId job = assignment.job();
        FolderAccess access = assignment.setting().folder();
        TaskFolder.Reach reach = access.mode() != FolderAccess.Mode.WHOLE
                ? TaskFolder.Reach.NOTHING
                : job.lab().equals(lab) ? TaskFolder.Reach.WHOLE_FOLDER : TaskFolder.Reach.TOP_NAMES;
        long version = attempt.folder().version();
        FolderSource source = local.orElseGet(() -> new RemoteFolder(
                downloads(job),
                version == 0
                        ? new KnownFiles()
                        : folders.computeIfAbsent(new FolderKey(job.whole(), version), key -> new KnownFiles()),
                attempt.inline(),
                waiter,
                spill));
        return new TaskFolder(manifest(job, attempt.inputs()), source, reach, attempt.folder());
    }

    /** For a checkpoint, which is read once and would only push inputs out of the cache. */
    public Blobs.Source direct(JobId job) {
        return blob -> downloads(job).stream(blob, Downloads.PATIENCE_MILLIS);
    }

    /** From any thread. */
    public void answered(JobId job, Order.Reply reply) {
        queries.answered(job, reply);
    }

    /** Starts on the files that these attempts name one by one. What lies in a named folder comes when it is opened. */
    public void prefetch(JobId job, List<Attempt> attempts) {
        if (isLocal()) {
            return;
        }
        Downloads downloads = downloads(job);
        List<FileInfo> small = new ArrayList<>();
        for (Attempt attempt : attempts) {
            for (Entry entry : attempt.inputs().entries()) {
                Blob blob = entry.blob();
                boolean isSmall = blob.size() <= FolderQuery.SMALL_FILE_BYTES;
                if (blob.size() == 0
                        || !cache.couldKeep(blob)
                        || (isSmall && !attempt.inline().isEmpty())
                        || !lately.add(new Cached(job.token(), blob))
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
                                            offset -> downloads.stream(blob, Downloads.PATIENCE_MILLIS / 3))
                                    .close());
                }
            }
        }
        if (!small.isEmpty()) {
            inBackground(job, () -> downloads.fetchSmall(small, Downloads.PATIENCE_MILLIS / 3));
        }
    }

    @Override
    public void close() {
        prefetchers.shutdownNow();
    }

    private Downloads downloads(JobId job) {
        return new Downloads(job, cache, queries, link);
    }

    /** Its direct entries, and then each listing, which is decoded once for all the tasks that share it. */
    private List<NavigableMap<String, Entry>> manifest(JobId job, Manifest inputs) throws IOException {
        Blobs.Source source =
                blob -> cache.open(job.owner(), blob, 0, offset -> direct(job).open(blob));
        List<NavigableMap<String, Entry>> parts = new ArrayList<>();
        parts.add(Listings.expand(new Manifest(inputs.entries(), List.of()), source));
        for (Blob listing : inputs.listings()) {
            var key = new Cached(job.owner(), listing);
            NavigableMap<String, Entry> entries = listings.get(key);
            if (entries == null) {
                entries = Listings.expand(new Manifest(List.of(), List.of(listing)), source);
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
}
