package org.favorgrid.client.submit;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.submission.EarlierSubmission;
import org.favorgrid.client.backend.JobRequestFactory;
import org.favorgrid.client.debug.RunSettings;
import org.favorgrid.client.fetch.SubmittedHere;
import org.favorgrid.client.plan.SubmissionPlan;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.upload.FilePacks;
import org.favorgrid.spool.upload.SubmitMessages.Lack;
import org.favorgrid.spool.upload.SubmitMessages.Offer;
import org.favorgrid.spool.upload.SubmitMessages.Receipt;
import org.favorgrid.spool.upload.SubmitMessages.Ticket;
import org.favorgrid.spool.upload.SubmitRequests;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;

/** Plans a job on the user's machine, sends the lab what it lacks of that, and has the lab start it. */
public final class JobSubmitter {
    /** The options of {@code favor run} that a submitted job cannot have, each with what to do instead. */
    public static final Map<RunOption, String> REFUSED = Map.of(
            RunOption.LOCAL, "a submitted job runs at the lab. Drop it, or use `favor run`",
            RunOption.IN_PLACE, "a submitted job runs on a copy of the folder. Drop it, or use `favor run`",
            RunOption.DETACH, "a submitted job needs no process here. Drop it",
            RunOption.AS_DONE, "`favor submit` prints no task's output. Drop it, and use `favor logs`",
            RunOption.REPORT, "`favor submit` does not wait for the job. Drop it, and use `favor status JOB --json`");

    /** Long enough for a peer that has just begun to listen. */
    private static final long FIRST_CONTACT_MILLIS = 3000;

    /** How long a transfer that was cut is tried again while none of it gets through. */
    private static final long PATIENCE_MILLIS = 120_000;

    private static final long PAUSE_MILLIS = 500;

    /** How often the lab may drop what was sent, although nothing has changed here. */
    private static final int MAX_DROPS = 3;

    private final SubmitRequests lab;
    private final PlanProgress progress;

    public JobSubmitter(SubmitRequests.Connection peer, PlanProgress progress) {
        lab = new SubmitRequests(peer);
        this.progress = progress;
    }

    /** Makes a job's request, and refuses a job that cannot be submitted. */
    public static JobRequest request(JobSource source, FavorHome home) throws IOException {
        JobOptions settings = source.settings();
        for (RunOption option : new TreeSet<>(REFUSED.keySet())) {
            settings.require(
                    option,
                    option.form == RunOption.Form.FLAG && !settings.isOn(option),
                    requireNonNull(REFUSED.get(option)));
        }
        if (!home.hasJoined()) {
            throw new FavorException(
                    "you have joined no lab, so there is none to submit to. Join one with `favor join INVITATION`, or run the job here with `favor run`.");
        }
        JobRequest request = JobRequestFactory.of(source, home);
        if (request.mode() == FolderAccess.Mode.WHOLE && request.home().startsWith(request.folder())) {
            throw new FavorException(
                    "the job folder %s %s your home folder, and all of it would go to the lab. Pass --only-inputs to send only the files that are named, or submit from a folder of the job's own."
                            .formatted(request.folder(), request.isHomeFolder() ? "is" : "holds"));
        }
        return request;
    }

    /** Returns the job's id. */
    public String submit(FavorHome home, JobSource source, JobRequest request) throws IOException {
        long began = System.currentTimeMillis();
        var ticket = new Ticket(
                JobStateDirectory.of(home.root(), request.folder(), request.source())
                        .name(),
                UUID.randomUUID().toString());
        Path list = Files.createTempFile("favor-files-", "");
        try {
            EarlierSubmission earlier = earlier(ticket, list);
            try (SubmissionPlan plan = SubmissionPlan.of(home, source, request, earlier, progress);
                    var cache = new DigestCache(request.storage().digestCache().orElseThrow())) {
                var selection = new FileSelection(request, plan);
                if (!selection.unreadable.isEmpty()) {
                    progress.notes()
                            .accept("You may not read %s, so %s here."
                                    .formatted(
                                            Texts.brief(String.join(", ", selection.unreadable), 300),
                                            selection.unreadable.size() == 1 ? "it stays" : "they stay"));
                }
                var files = new JobFiles(
                        selection, FileList.read(list, FileList.Size.LIMIT).values(), cache, progress.packing());
                Path submission = plan.write(selection.stayed);
                long listBytes = FileList.write(files.entries(), list);
                var offer = new Offer(
                        ticket,
                        Blobs.hash(submission),
                        plan.software().keySet(),
                        plan.total(),
                        request.start() == JobRequest.Start.FRESH,
                        new FileList.Size(files.entries().size(), listBytes, Files.size(list)));
                Map<Blob, Path> places = files.places();
                places.putAll(plan.software());
                places.put(offer.submission(), submission);
                saySize(offer, files);
                Receipt receipt = deliver(offer, list, files, places);
                var here = new SubmittedHere(home, receipt.id());
                String onDone = source.settings().text(RunOption.ON_DONE);
                here.remember(request.name(), request.folder(), plan.outsideOutputs(), began);
                here.setOnDone(onDone);
                Files.copy(submission, here.state().submission(), StandardCopyOption.REPLACE_EXISTING);
                RunSettings.of(request).write(here.state());
                announce(request.name(), plan.total(), receipt);
                if (!onDone.isBlank()) {
                    progress.notes()
                            .accept(
                                    "The command of --on-done runs when `favor wait` or `favor fetch` on this machine has brought the last results home.");
                }
                return receipt.id();
            }
        } finally {
            Files.deleteIfExists(list);
        }
    }

    private EarlierSubmission earlier(Ticket ticket, Path fetched) throws IOException {
        for (long giveUp = EventLoop.now() + FIRST_CONTACT_MILLIS; ; ) {
            try {
                return lab.earlier(ticket, fetched);
            } catch (IOException e) {
                pause(giveUp, e, "Submit again when it is running.");
            }
        }
    }

    private Receipt deliver(Offer offer, Path list, JobFiles files, Map<Blob, Path> places) throws IOException {
        long total = -1;
        long least = Long.MAX_VALUE;
        long giveUp = EventLoop.now() + PATIENCE_MILLIS;
        boolean isCut = false;
        for (int drops = 0; drops < MAX_DROPS; ) {
            boolean isAllTaken;
            try {
                List<Lack> lacks = lab.offer(offer, list);
                long lacking = bytesOf(lacks);
                if (total < 0) {
                    total = lacking;
                    sayLacking(offer, lacks);
                }
                if (lacking < least) {
                    least = lacking;
                    isCut = false;
                }
                isAllTaken = send(offer.ticket(), lacks, files, places, Math.max(total, lacking), lacking);
            } catch (IOException e) {
                if (!isCut) {
                    isCut = true;
                    giveUp = EventLoop.now() + PATIENCE_MILLIS;
                    progress.notes().accept("The transfer was cut: " + e.getMessage() + ". Trying again.");
                }
                pause(giveUp, e, "Submit again to go on from what has arrived.");
                files.requireUnchanged();
                continue;
            }
            files.requireUnchanged();
            Optional<Receipt> receipt = isAllTaken ? commit(offer.ticket()) : Optional.empty();
            if (receipt.isPresent()) {
                return receipt.get();
            }
            drops++;
        }
        throw new FavorException(
                "files keep arriving at the lab with other bytes than they had here, so nothing was submitted."
                        + " Submit again when nothing writes to them. If nothing does, delete user/digests.db under FAVOR_HOME first.");
    }

    private boolean send(
            Ticket ticket, List<Lack> lacks, JobFiles files, Map<Blob, Path> places, long total, long lacking)
            throws IOException {
        var done = new AtomicLong(total - lacking);
        try (var packs = new FilePacks(
                lacks,
                lack -> open(places, lack),
                bytes -> progress.packing().report("Sending", done.addAndGet(bytes), total))) {
            boolean isAllTaken = lab.send(ticket, packs);
            Optional<IOException> failure = packs.failure();
            if (failure.isPresent()) {
                files.requireUnchanged();
                throw new FavorException("cannot read a file of the job: " + FileTrees.describe(failure.get())
                        + ". Nothing was submitted.");
            }
            return isAllTaken;
        }
    }

    /** It is not tried again, since a short job that the lab did take could then run twice. */
    private Optional<Receipt> commit(Ticket ticket) {
        try {
            return Optional.of(lab.commit(ticket))
                    .filter(receipt -> !receipt.id().isEmpty());
        } catch (IOException e) {
            throw new FavorException(
                    "the lab did not confirm that it has the job: " + e.getMessage()
                            + ". If `favor status` does not show it running or done, submit it again.",
                    e);
        }
    }

    private void saySize(Offer offer, JobFiles files) {
        List<Blob> blobs = files.entries().stream()
                .filter(entry -> entry.kind() == ManifestEntry.Kind.FILE)
                .map(ManifestEntry::blob)
                .toList();
        long software = offer.software().stream().mapToLong(Blob::size).sum();
        progress.notes()
                .accept("The job takes %s with %s%s to the lab."
                        .formatted(
                                Texts.count(blobs.size(), "file"),
                                Texts.bytes(blobs.stream().mapToLong(Blob::size).sum()),
                                software == 0 ? "" : ", and " + Texts.bytes(software) + " of software,"));
    }

    private void sayLacking(Offer offer, List<Lack> lacks) {
        long lacking = bytesOf(lacks.stream()
                .filter(lack -> !lack.blob().equals(offer.submission()))
                .toList());
        progress.notes()
                .accept(
                        lacking == 0
                                ? "The lab has all of that."
                                : "Sending the " + Texts.bytes(lacking) + " that the lab lacks.");
    }

    private static long bytesOf(List<Lack> lacks) {
        return lacks.stream()
                .mapToLong(lack -> lack.blob().size() - lack.offset())
                .sum();
    }

    private void announce(String name, int tasks, Receipt receipt) {
        Require.hex(receipt.id(), JobId.SHORT_ID_CHARS, "the lab gave the job no id");
        receipt.notes().forEach(progress.notes());
        progress.notes()
                .accept(
                        "The lab has job %s, with %s, and this machine may be switched off. `favor wait %s` brings the results home."
                                .formatted(name, Texts.count(tasks, "task"), receipt.id()));
        long days = Duration.ofMillis(receipt.fetchedMillis()).toDays();
        progress.notes()
                .accept("The lab keeps them until they are fetched, and for %s after that. You use %s of your %s there."
                        .formatted(
                                days > 1 ? Texts.count(days, "day") : Texts.roundDuration(receipt.fetchedMillis()),
                                Texts.bytes(receipt.space().used()),
                                Texts.bytes(receipt.space().limit())));
    }

    private static InputStream open(Map<Blob, Path> places, Lack lack) throws IOException {
        Path file = places.get(lack.blob());
        if (file == null) {
            throw new IOException("the lab asks for one that is no part of it");
        }
        return Channels.newInputStream(
                FileChannel.open(file, StandardOpenOption.READ, NOFOLLOW_LINKS).position(lack.offset()));
    }

    private static void pause(long giveUp, IOException cause, String remedy) {
        if (EventLoop.now() >= giveUp || Thread.currentThread().isInterrupted()) {
            throw new FavorException("the lab's peer cannot be reached: " + cause.getMessage() + ". " + remedy, cause);
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
    }
}
