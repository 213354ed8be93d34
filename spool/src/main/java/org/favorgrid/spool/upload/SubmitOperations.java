package org.favorgrid.spool.upload;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.submission.EarlierSubmission;
import org.favorgrid.broker.submission.Submission;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.protocol.Blob;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.job.FolderUpdate;
import org.favorgrid.spool.job.HomeFiles;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.space.JobSize;
import org.favorgrid.spool.upload.SubmitMessages.Lack;
import org.favorgrid.spool.upload.SubmitMessages.Offer;
import org.favorgrid.spool.upload.SubmitMessages.Receipt;
import org.favorgrid.spool.upload.SubmitMessages.Ticket;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.UserOperation;

/** The peer's side of {@link SubmitMessages}. Until a commit, nothing of the job's last submission is touched. */
@SuppressWarnings("try") // locks and memory are only held
public final class SubmitOperations {
    private static final long EMPTY_JOURNAL_BYTES = 256 << 10;

    /** About what a task takes in the journal beyond its text. */
    private static final long TASK_BYTES = 256;

    private final Spool spool;
    private final LongSupplier clock;
    private final OpenUploads uploads;
    private final ListMemory memory = new ListMemory(Runtime.getRuntime().maxMemory() / 2);

    public SubmitOperations(Spool spool, LongSupplier clock) throws IOException {
        this.spool = spool;
        this.clock = clock;
        uploads = new OpenUploads(spool, clock);
    }

    public Map<String, UserOperation> byName() {
        return Map.of(
                SubmitMessages.EARLIER, this::earlier,
                SubmitMessages.OFFER, this::offer,
                SubmitMessages.SEND, this::send,
                SubmitMessages.COMMIT, this::commit);
    }

    /** Cleans away the uploads that have been abandoned. */
    public void sweep() throws IOException {
        uploads.sweep();
    }

    private void earlier(String user, InputStream request, OutputStream answer) throws IOException {
        SpooledJob job =
                spool.place(user, SubmitMessages.read(request, Ticket.class).job());
        try (Closeable lock = spool.lock(job)) {
            requireIdle(job);
            boolean exists = spool.record(job).isPresent();
            answer.write(SubmitMessages.encode(exists ? spool.host().earlier(job) : EarlierSubmission.NONE));
            if (exists && Files.exists(HomeFiles.fetchedList(job))) {
                Files.copy(HomeFiles.fetchedList(job), answer);
            } else {
                FileList.write(List.of(), answer);
            }
        }
    }

    private void offer(String user, InputStream request, OutputStream answer) throws IOException {
        Offer offer = SubmitMessages.read(request, Offer.class);
        SpooledJob job = spool.place(user, offer.ticket().job());
        List<Lack> lacks;
        try (Closeable lock = spool.lock(job)) {
            requireIdle(job);
            boolean wasOpen = uploads.close(job);
            try {
                tidy(job);
                var files = new IncomingFiles(job);
                spool.space().reserve(job, 0, offer.list().packedBytes());
                FileTrees.createPrivate(job.incoming());
                Files.copy(
                        Blobs.first(offer.list().packedBytes(), request),
                        files.list(),
                        StandardCopyOption.REPLACE_EXISTING);
                try (Closeable room = memory.take(job, offer.list())) {
                    FolderChanges folder = changes(job, offer);
                    files.keepOnly(needed(offer, folder), !wasOpen);
                    reserve(job, offer, folder, offer.tasks() * TASK_BYTES);
                    lacks = files.fillFrom(sources(job), folder.blobs(), offer.software(), offer.submission());
                }
                uploads.open(job, offer, lacks);
            } catch (IOException | RuntimeException e) {
                uploads.abandon(job, clock.getAsLong());
                throw e;
            }
        }
        SubmitMessages.writeLacks(lacks, answer);
    }

    private void send(String user, InputStream request, OutputStream answer) throws IOException {
        Ticket ticket = SubmitMessages.read(request, Ticket.class);
        SpooledJob job = spool.place(user, ticket.job());
        var packs = new DataInputStream(request);
        boolean isAllTaken = true;
        for (var pieces = FilePacks.readPack(packs); !pieces.isEmpty(); pieces = FilePacks.readPack(packs)) {
            isAllTaken &= uploads.find(job, ticket)
                    .orElseThrow(() -> new IOException("the lab had stopped waiting for it"))
                    .add(pieces);
        }
        answer.write(SubmitMessages.encode(isAllTaken));
    }

    private void commit(String user, InputStream request, OutputStream answer) throws IOException {
        Ticket ticket = SubmitMessages.read(request, Ticket.class);
        SpooledJob job = spool.place(user, ticket.job());
        String id = "";
        List<String> notes = List.of();
        try (Closeable lock = spool.lock(job)) {
            requireIdle(job);
            Optional<OpenUploads.Upload> upload = uploads.find(job, ticket);
            if (upload.isPresent()) {
                uploads.close(job);
                try {
                    if (install(job, upload.get().offer)) {
                        notes = spool.start(job);
                        id = spool.record(job).orElseThrow().id();
                    }
                } catch (IOException e) {
                    throw new FavorException(
                            "the lab cannot store the job: " + FileTrees.describe(e) + ". Tell its operator.", e);
                } finally {
                    tidy(job);
                    uploads.abandon(job, clock.getAsLong());
                }
            }
        }
        answer.write(SubmitMessages.encode(
                new Receipt(id, notes, spool.fetchedMillis(), spool.space().figures(user))));
    }

    /** Returns false, and changes nothing, if something has yet to arrive. */
    private boolean install(SpooledJob job, Offer offer) throws IOException {
        var files = new IncomingFiles(job);
        long planBytes;
        try (Closeable room = memory.take(job, offer.list())) {
            // A fetch or a deletion may have come in between.
            FolderChanges folder = changes(job, offer);
            if (!needed(offer, folder).stream().allMatch(files::has)) {
                return false;
            }
            planBytes = examine(job, offer, files.file(offer.submission()));
            reserve(job, offer, folder, planBytes);
            var update = new FolderUpdate(job);
            update.prepare(
                    folder.changes, folder.replaced, folder.next, offer.submission(), offer.software(), files::file);
            update.finish();
        }
        spool.space().add(job, JobSize.of(job));
        spool.space().release(job, journalGrowth(job, planBytes));
        return true;
    }

    /** Reads the whole submission, so that a bad one is refused while the last is still there. Returns about how large its plan will be. */
    private static long examine(SpooledJob job, Offer offer, Path file) throws IOException {
        try (Submission submission = Submission.open(file, job.folder(), job.software())) {
            JobRequest request = submission.request();
            Require.that(
                    JobStateDirectory.of(job.root(), request.folder(), request.source())
                                    .name()
                                    .equals(offer.ticket().job())
                            && (request.start() == JobRequest.Start.FRESH) == offer.fresh()
                            && submission.software().blobs().equals(offer.software()),
                    "the job is not the one that was offered");
            long bytes = submission.stayed().stream()
                    .mapToLong(path -> 2L * path.length())
                    .sum();
            for (Optional<TaskSpec> task = submission.next(); task.isPresent(); task = submission.next()) {
                bytes += TASK_BYTES
                        + 2L * task.get().command().length()
                        + task.get().parameters().toString().length();
            }
            return bytes;
        }
    }

    private void reserve(SpooledJob job, Offer offer, FolderChanges folder, long planBytes) throws IOException {
        var files = new IncomingFiles(job);
        Set<Blob> newSoftware = offer.software().stream()
                .filter(blob -> !spool.space().hasSoftware(job.user(), blob))
                .collect(Collectors.toSet());
        long added = folder.bytesAdded()
                + newSoftware.stream()
                        .mapToLong(blob -> JobSize.onDisk(blob.size()))
                        .sum()
                + journalGrowth(job, planBytes)
                + JobSize.onDisk(offer.submission().size())
                + JobSize.onDisk(offer.list().packedBytes());
        long freed = folder.bytesFreed()
                + Stream.of(job.submission(), HomeFiles.submittedList(job))
                        .filter(Files::exists)
                        .mapToLong(file -> JobSize.onDisk(file.toFile().length()))
                        .sum();
        long arrived = Stream.concat(folder.blobs().stream(), newSoftware.stream())
                .distinct()
                .mapToLong(files::length)
                .sum();
        try {
            spool.space().reserve(job, added - freed, added - arrived);
        } catch (FavorException noRoom) {
            if (!uploads.makeRoomFor(job)) {
                throw noRoom;
            }
            spool.space().reserve(job, added - freed, added - arrived);
        }
    }

    private void requireIdle(SpooledJob job) {
        Optional<JobStatus> running = spool.host().status(job);
        if (running.isPresent()) {
            throw new FavorException(
                    "job %1$s is already running at the lab. Follow it with `favor wait %2$s`, or stop it with `favor cancel %2$s`."
                            .formatted(running.get().name(), running.get().id()));
        }
        if (spool.record(job).isEmpty() && spool.jobsOf(job.user()).size() >= Spool.MAX_JOBS_PER_USER) {
            throw new FavorException(
                    "the lab keeps the limit of 10,000 jobs for you. Delete some with `favor clean JOB`.");
        }
    }

    /** Finishes or removes what a failed commit has left. */
    private void tidy(SpooledJob job) throws IOException {
        if (spool.record(job).isPresent()) {
            new FolderUpdate(job).finish();
        } else if (Files.exists(job.root())) {
            spool.delete(job);
        }
    }

    /** Returns the jobs whose files this one may take, the likeliest first. */
    private List<SpooledJob> sources(SpooledJob job) {
        List<SpooledJob> jobs = new ArrayList<>(spool.jobsOf(job.user()));
        Collections.reverse(jobs);
        jobs.sort(Comparator.comparing(other -> !other.equals(job)));
        return jobs;
    }

    private static FolderChanges changes(SpooledJob job, Offer offer) throws IOException {
        return new FolderChanges(job, FileList.read(new IncomingFiles(job).list(), offer.list()), offer.fresh());
    }

    private static Set<Blob> needed(Offer offer, FolderChanges folder) {
        Set<Blob> needed = new HashSet<>(folder.blobs());
        needed.addAll(offer.software());
        needed.add(offer.submission());
        return needed;
    }

    private static long journalGrowth(SpooledJob job, long planBytes) {
        long present = job.state().journal().toFile().length();
        return Math.max(0, planBytes + (present == 0 ? EMPTY_JOURNAL_BYTES : -present));
    }
}
