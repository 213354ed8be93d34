package org.favorgrid.worker.inputs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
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
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.CacheSpace;
import org.favorgrid.store.JobFolderReader;
import org.favorgrid.store.ManifestCodec;
import org.favorgrid.store.SoftwareCodec;
import org.favorgrid.transport.link.Link;
import org.favorgrid.worker.core.SlotAssignment;
import org.favorgrid.worker.software.InstalledSoftware;
import org.favorgrid.worker.software.LayerSource;
import org.favorgrid.worker.software.SoftwareInstaller;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.Workspace;
import org.jspecify.annotations.Nullable;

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
    private final Optional<EmbeddedJob> local;
    private final Path scratch;
    private final FetchReporter reporter;
    private final SharedFolders shares;

    /** The folders of running attempts, by their receipts. */
    private final Map<Long, RemoteFolder> running = new ConcurrentHashMap<>();

    /** Where the own lab's jobs have their folders, which tells what need not be prefetched. */
    private final Map<JobId, FolderAccess> jobFolders = Collections.synchronizedMap(new LruMap<>(256));

    /** Is made when a job first brings software. Guarded by this. */
    private @Nullable SoftwareInstaller installer;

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

    /**
     * Makes the provider of one worker.
     *
     * @param shareHolding gives the real path of the share through which tasks see a path, if they do
     * @param scratch a folder that is deleted when the worker stops
     */
    public InputProvider(
            WorkerId self,
            BlobCache cache,
            Supplier<Optional<Link>> link,
            Optional<EmbeddedJob> local,
            Function<Path, Optional<Path>> shareHolding,
            Path scratch) {
        lab = self.lab();
        this.cache = cache;
        this.link = link;
        this.local = local;
        this.scratch = scratch;
        queries = new FolderQueryClient(self, link);
        reporter = new FetchReporter(self);
        shares = new SharedFolders(shareHolding);
    }

    public boolean isLocal() {
        return local.isPresent();
    }

    /** The job folder as this attempt is to find it. The caller must {@link #release} it. */
    public TaskFolder folder(SlotAssignment assignment, InputWaiter waiter, Path spill) throws IOException {
        Attempt attempt = assignment.attempt();
        JobId job = assignment.job();
        FolderAccess access = assignment.setting().folder();
        TaskFolder.Reach reach = access.mode() != FolderAccess.Mode.WHOLE
                ? TaskFolder.Reach.NOTHING
                : job.lab().equals(lab) ? TaskFolder.Reach.WHOLE_FOLDER : TaskFolder.Reach.TOP_NAMES;
        JobFolderReader source = local.isPresent() ? local.get().folder() : remoteFolder(assignment, waiter, spill);
        return new TaskFolder(manifest(job, attempt.inputs()), source, reach, attempt.folder());
    }

    /**
     * Ends an attempt's hold on its inputs.
     *
     * @throws IOException if a file that it read from a share has changed, so that its result means nothing
     */
    public void release(SlotAssignment assignment) throws IOException {
        RemoteFolder folder = running.remove(assignment.receipt());
        if (folder != null) {
            folder.release();
        }
    }

    /** Waits until the job's software is on this machine. The caller closes it. */
    public InstalledSoftware software(SlotAssignment assignment, InputWaiter waiter) throws IOException {
        Blob description = assignment.setting().software();
        if (description.size() == 0) {
            return InstalledSoftware.NONE;
        }
        if (description.size() > SoftwareCodec.MAX_BYTES) {
            throw new Workspace.DeclinedException(
                    "the description of the job's software is larger than the limit of 8 MiB");
        }
        JobId job = assignment.job();
        long patience = waiter.patienceMillis();
        Blobs.Source remote = blob -> downloader(job).unreported(blob, patience);
        waiter.setWaiting(true);
        try {
            Software software = SoftwareCodec.decode(Blobs.read(blob -> checked(job, blob, remote), description));
            return installer().install(job, description, software, new LayerSource(remote, reporter.meter(job)));
        } finally {
            waiter.setWaiting(false);
        }
    }

    /**
     * Returns a source that bypasses the cache. It is for checkpoints, which are read once and would only push inputs
     * out.
     */
    public Blobs.Source direct(JobId job) {
        return blob -> downloader(job).stream(blob, InputDownloader.PATIENCE_MILLIS);
    }

    /** Takes what it needs from a message, before the worker's thread sees that. Any thread may call it. */
    public void received(Message message) {
        if (message instanceof Message.ToWorker relayed) {
            if (relayed.order() instanceof BrokerInstruction.Reply reply) {
                queries.answered(relayed.job(), reply);
            } else if (relayed.order() instanceof BrokerInstruction.Configure configure
                    && relayed.job().lab().equals(lab)) {
                jobFolders.put(relayed.job(), configure.setting().folder());
            }
        }
    }

    /** Tells brokers how far their large transfers have come. Call it once a second. */
    public void reportProgress() {
        List<Message> reports = reporter.reports();
        if (!reports.isEmpty()) {
            link.get().ifPresent(open -> open.send(reports));
        }
    }

    /** Starts on the files that these attempts name one by one. What lies in a named folder comes when it is opened. */
    public void prefetch(JobId job, List<Attempt> attempts) {
        if (isLocal()) {
            return;
        }
        InputDownloader downloader = downloader(job);
        FolderAccess folder = jobFolders.get(job);
        List<FileInfo> small = new ArrayList<>();
        for (Attempt attempt : attempts) {
            for (ManifestEntry entry : attempt.inputs().entries()) {
                Blob blob = entry.blob();
                boolean isSmall = blob.size() <= FolderQuery.SMALL_FILE_BYTES;
                if (blob.size() == 0
                        || !cache.couldKeep(blob)
                        || (isSmall && !attempt.inline().isEmpty())
                        || (folder != null && shares.covers(folder, entry.path()))
                        || !lately.add(new CachedBlob(job.token(), blob))
                        || cache.has(job.owner(), blob)) {
                    continue;
                }
                if (isSmall) {
                    small.add(FileInfo.of(entry));
                } else {
                    inBackground(
                            job,
                            () -> downloader.keep(
                                    blob, offset -> downloader.stream(blob, InputDownloader.PATIENCE_MILLIS / 3)));
                }
            }
        }
        if (!small.isEmpty()) {
            inBackground(job, () -> downloader.fetchSmall(small, InputDownloader.PATIENCE_MILLIS / 3));
        }
    }

    @Override
    public synchronized void close() {
        prefetchers.shutdownNow();
        if (installer != null) {
            installer.close();
        }
    }

    private InputDownloader downloader(JobId job) {
        return new InputDownloader(job, cache, queries, reporter, link);
    }

    private synchronized SoftwareInstaller installer() {
        if (installer == null) {
            installer = local.isPresent()
                    ? SoftwareInstaller.forUser(local.get().layers(), scratch.resolve("software"))
                    : SoftwareInstaller.forWorker(cache.space());
        }
        return installer;
    }

    /** Opens a blob through the cache, which fetches it again if it was damaged there. */
    private InputStream checked(JobId job, Blob blob, Blobs.Source remote) throws IOException {
        try {
            return cache.couldKeep(blob)
                    ? Channels.newInputStream(cache.openChannel(job.owner(), blob, offset -> remote.open(blob)))
                    : remote.open(blob);
        } catch (CacheSpace.FullException full) {
            return remote.open(blob);
        }
    }

    private RemoteFolder remoteFolder(SlotAssignment assignment, InputWaiter waiter, Path spill) throws IOException {
        // An attempt asks again if its sandbox has to be replaced.
        release(assignment);
        JobId job = assignment.job();
        long version = assignment.attempt().folder().version();
        var folder = new RemoteFolder(
                downloader(job),
                version == 0
                        ? new RemoteFolderCache(true)
                        : folders.computeIfAbsent(
                                new FolderKey(job.whole(), version), key -> new RemoteFolderCache(false)),
                assignment.attempt().inline(),
                waiter,
                new HeldInputs(cache, job.owner(), spill),
                job.lab().equals(lab)
                        ? Optional.of(
                                new SharedInputs(shares, assignment.setting().folder()))
                        : Optional.empty());
        running.put(assignment.receipt(), folder);
        return folder;
    }

    /**
     * Returns a manifest's direct entries, and then its listings. Each listing is decoded once for all tasks that share
     * it.
     */
    private List<NavigableMap<String, ManifestEntry>> manifest(JobId job, Manifest inputs) throws IOException {
        Blobs.Source source = blob -> checked(job, blob, direct(job));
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
}
