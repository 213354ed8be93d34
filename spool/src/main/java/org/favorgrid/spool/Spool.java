package org.favorgrid.spool;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.lab.SpoolSettings;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.spool.host.JobHost;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.job.FolderUpdate;
import org.favorgrid.spool.job.HomeFiles;
import org.favorgrid.spool.job.JobRecord;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.space.JobSize;
import org.favorgrid.spool.space.SpoolSpace;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.FileTrees;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The jobs that a lab keeps for its users: which there are, whose they are, and when they go. Safe for many threads. */
public final class Spool implements AutoCloseable {
    public static final int MAX_JOBS_PER_USER = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);
    private static final long LOCK_WAIT_MILLIS = 30_000;

    /** A job's record, which changes only under this monitor. It is absent once the job has been deleted. */
    private static final class Kept {
        volatile Optional<JobRecord> record = Optional.empty();
    }

    private final Path root;
    private final SpoolSettings settings;
    private final LongSupplier clock;
    private final JobHost host;
    private final SpoolSpace space;
    private final JobLocks locks = new JobLocks();
    private final Map<String, Map<SpooledJob, Kept>> byUser = new ConcurrentHashMap<>();

    /**
     * Opens the spool, finishes what a killed peer left undone, and goes on with the jobs that were running.
     *
     * @param limits gives how many bytes a user's jobs may take
     * @param clock gives milliseconds since 1970
     */
    public Spool(
            Path folder, PeerHandle peer, SpoolSettings settings, ToLongFunction<String> limits, LongSupplier clock)
            throws IOException {
        root = FileTrees.createPrivate(folder).toRealPath();
        this.settings = settings;
        this.clock = clock;
        FileStore disk = Files.getFileStore(root);
        space = new SpoolSpace(limits, () -> disk.getUsableSpace() - settings.freeBytes(), clock);
        host = new JobHost(peer, this::refreshOrWarn);
        host.limitSpace(space::take);
        for (SpooledJob job : foldersIn(root)) {
            load(job);
        }
        List<SpooledJob> running = records().entrySet().stream()
                .filter(job -> job.getValue().state() == JobState.RUNNING)
                .map(Map.Entry::getKey)
                .toList();
        host.resume(running);
        // Their sizes are out of date, and some may have ended just before the last peer did.
        DaemonThreads.start("spool-check", () -> running.forEach(this::refreshOrWarn));
    }

    /** Lists the folders of a spool. One without a {@link JobRecord} is no job. */
    public static List<SpooledJob> foldersIn(Path root) throws IOException {
        try (Stream<Path> folders = Files.find(root, 2, (path, attributes) -> attributes.isDirectory())) {
            return folders.filter(path -> path.getNameCount() == root.getNameCount() + 2)
                    .map(SpooledJob::new)
                    .toList();
        }
    }

    public Path root() {
        return root;
    }

    public JobHost host() {
        return host;
    }

    /** Its {@link SpoolSpace#figures} are what {@code favor status} shows. */
    public SpoolSpace space() {
        return space;
    }

    /** How long a job stays after {@link #fetched}. */
    public long fetchedMillis() {
        return settings.fetchedMillis();
    }

    /** Returns where a user's job with this {@link JobStateDirectory#name} is kept, or would be. */
    public SpooledJob place(String user, String name) {
        MemberNames.check(user);
        Require.hex(name, 12, "that is no job's name");
        return new SpooledJob(root.resolve(user).resolve(name));
    }

    /** Oldest first. */
    public List<SpooledJob> jobsOf(String user) {
        return List.copyOf(lookup(user).jobs().keySet());
    }

    /** Returns every user's jobs, oldest first. */
    public Map<SpooledJob, JobRecord> records() {
        return records(byUser.values().stream());
    }

    /** Returns nothing if there is no such job, as after it has been deleted. */
    public Optional<JobRecord> record(SpooledJob job) {
        return kept(job).flatMap(kept -> kept.record);
    }

    /** Returns the user's jobs that have this id, or else those with this name or this real path of their task list. */
    public List<SpooledJob> matching(String user, String given) {
        return lookup(user).matching(given);
    }

    /** Returns the one job among the {@link #matching} ones, or the one of them that runs, and otherwise refuses. */
    public SpooledJob find(String user, String idOrName) {
        return lookup(user).find(idOrName);
    }

    /** Keeps everyone else from the job, which need not exist, until the same thread closes the result. */
    public Closeable lock(SpooledJob job) throws IOException {
        return locks.tryTake(job, true, LOCK_WAIT_MILLIS).orElseThrow(Spool::busy);
    }

    public Optional<Closeable> lockIfFree(SpooledJob job) throws IOException {
        return locks.tryTake(job, true, 0);
    }

    /** Keeps submissions and deletion from a job that exists, but no other reader, until the same thread closes the result. */
    public Closeable lockForReading(SpooledJob job) throws IOException {
        Closeable lock = locks.tryTake(job, false, LOCK_WAIT_MILLIS).orElseThrow(Spool::busy);
        if (record(job).isEmpty()) {
            lock.close();
            throw new FavorException("that job has just been deleted from the lab.");
        }
        return lock;
    }

    /** As {@link #lockForReading}, but waits for as long as it takes, and the job may have gone by then. */
    public Closeable awaitReading(SpooledJob job) throws IOException {
        return locks.tryTake(job, false, Long.MAX_VALUE).orElseThrow();
    }

    /** Plans and starts the submission that is in the job's folder, and returns notes for its user. The caller holds its lock. */
    public List<String> start(SpooledJob job) throws IOException {
        Kept kept = byUser.computeIfAbsent(job.user(), user -> new ConcurrentHashMap<>())
                .computeIfAbsent(job, any -> new Kept());
        Optional<JobRecord> before = kept.record;
        try {
            // The next peer resumes only the jobs whose records say that they run.
            change(job, record -> record.with(JobState.RUNNING, 0));
            List<String> notes = host.start(job);
            space.measure(job);
            synchronized (kept) {
                save(job, kept, 0);
            }
            return notes;
        } catch (IOException | RuntimeException e) {
            if (before.isEmpty()) {
                delete(job);
            } else {
                refreshOrWarn(job);
            }
            throw e;
        }
    }

    /**
     * Records that these outputs have been fetched into the job's own folder on its user's machine, and not into another. Each entry is
     * the whole file as the lab had it, also where only its end was appended at home, or is a deletion. One that the user edits or deletes
     * from then on is edited or deleted here by the next submission. Leave out what did not land. The caller holds either lock.
     */
    public void landed(SpooledJob job, Collection<ManifestEntry> outputs) throws IOException {
        synchronized (kept(job).orElseThrow()) {
            Map<String, ManifestEntry> all = FileList.read(HomeFiles.fetchedList(job));
            for (ManifestEntry output : outputs) {
                Require.that(output.kind() != ManifestEntry.Kind.APPENDED, "only a whole file can have been fetched");
                all.put(output.path(), output);
            }
            FileTrees.replace(HomeFiles.fetchedList(job), draft -> FileList.write(all.values(), draft));
        }
    }

    /** Records that all results of an ended job have been fetched, so that it {@link #expires}. The caller holds either lock. */
    public void fetched(SpooledJob job) throws IOException {
        refresh(job);
        change(
                job,
                record -> record.state() == JobState.RUNNING ? record : record.with(record.state(), clock.getAsLong()));
    }

    /** Returns when the job will be deleted, in milliseconds since 1970, if it has been fetched. */
    public OptionalLong expires(SpooledJob job) {
        long fetched = record(job).map(JobRecord::fetched).orElse(0L);
        return fetched == 0 ? OptionalLong.empty() : OptionalLong.of(fetched + settings.fetchedMillis());
    }

    /** Deletes the jobs of these users that have expired and are not in use. */
    @SuppressWarnings("try") // the lock is only held
    public void deleteExpired(Predicate<String> users) throws IOException {
        for (SpooledJob job : records().keySet()) {
            Optional<Closeable> lock = hasExpired(job) && users.test(job.user()) ? lockIfFree(job) : Optional.empty();
            if (lock.isPresent()) {
                try (Closeable held = lock.get()) {
                    if (hasExpired(job)) {
                        delete(job);
                    }
                }
            }
        }
    }

    /** Stops a job and deletes all of it, but what has arrived of its next submission. The caller holds its lock. */
    public void delete(SpooledJob job) throws IOException {
        host.stop(job, JobState.CANCELLED, "it was deleted.");
        Kept kept = kept(job).orElseGet(Kept::new);
        synchronized (kept) {
            if (Files.deleteIfExists(JobRecord.file(job))) {
                FileTrees.sync(job.root());
            }
            kept.record = Optional.empty();
        }
        Optional.ofNullable(byUser.get(job.user())).ifPresent(jobs -> jobs.remove(job));
        for (Path part : FileTrees.children(job.root())) {
            if (!part.equals(job.incoming())) {
                FileTrees.delete(part);
            }
        }
        job.root().toFile().delete();
        space.remove(job);
    }

    /** Brings a job's record and its size up to date. */
    public void refresh(SpooledJob job) throws IOException {
        Kept kept = kept(job).orElseGet(Kept::new);
        space.measure(job);
        synchronized (kept) {
            if (kept.record.isPresent()) {
                save(job, kept, kept.record.get().fetched());
            }
        }
    }

    @Override
    public void close() {
        host.close();
    }

    private void load(SpooledJob job) throws IOException {
        Optional<JobRecord> record = JobRecord.read(job);
        try {
            if (record.isEmpty()) {
                delete(job);
                return;
            }
            var kept = new Kept();
            kept.record = record;
            byUser.computeIfAbsent(job.user(), user -> new ConcurrentHashMap<>())
                    .put(job, kept);
            space.add(job, JobSize.withSoftware(job, record.get().bytes()));
            new FolderUpdate(job).finish();
        } catch (IOException e) {
            warn(job, e);
        }
    }

    private void save(SpooledJob job, Kept kept, long fetched) throws IOException {
        Optional<JobStatus> running = host.status(job);
        JobStatus status = (running.isPresent() ? running : job.state().status())
                .orElseThrow(() -> new IOException("its journal is missing"));
        JobRecord record = JobRecord.of(status, fetched, space.bytesOf(job));
        if (status.state() == JobState.INTERRUPTED) {
            // The peer is stopping, and the next is to go on with the job.
            record = record.with(JobState.RUNNING, 0);
        }
        if (!kept.record.equals(Optional.of(record))) {
            record.write(job);
            kept.record = Optional.of(record);
        }
    }

    private void change(SpooledJob job, UnaryOperator<JobRecord> change) throws IOException {
        Kept kept = kept(job).orElseGet(Kept::new);
        synchronized (kept) {
            Optional<JobRecord> changed = kept.record.map(change);
            if (changed.isPresent()) {
                changed.get().write(job);
                kept.record = changed;
            }
        }
    }

    /** A job whose journal cannot be read counts as failed, so that it can still be listed and deleted. */
    private void refreshOrWarn(SpooledJob job) {
        try {
            refresh(job);
        } catch (IOException | RuntimeException e) {
            warn(job, e);
            kept(job).ifPresent(kept -> {
                synchronized (kept) {
                    kept.record = kept.record.map(record -> record.with(JobState.FAILED, 0));
                }
            });
        }
    }

    private boolean hasExpired(SpooledJob job) {
        return expires(job).orElse(Long.MAX_VALUE) <= clock.getAsLong();
    }

    private JobLookup lookup(String user) {
        return new JobLookup(records(Stream.of(byUser.getOrDefault(user, Map.of()))));
    }

    private Optional<Kept> kept(SpooledJob job) {
        return Optional.ofNullable(byUser.getOrDefault(job.user(), Map.of()).get(job));
    }

    private static Map<SpooledJob, JobRecord> records(Stream<Map<SpooledJob, Kept>> users) {
        Map<SpooledJob, JobRecord> records = new LinkedHashMap<>();
        users.flatMap(jobs -> jobs.entrySet().stream())
                .flatMap(job -> job.getValue().record.map(record -> Map.entry(job.getKey(), record)).stream())
                .sorted(Comparator.comparingLong(job -> job.getValue().started()))
                .forEachOrdered(job -> records.put(job.getKey(), job.getValue()));
        return records;
    }

    private static void warn(SpooledJob job, Exception cause) {
        LOG.warn("cannot read the job in {}: {}", job.root(), Texts.printable(ErrorText.of(cause)));
    }

    private static FavorException busy() {
        return new FavorException(
                "the job is being submitted, fetched or backed up just now. Try again when that is done.");
    }
}
