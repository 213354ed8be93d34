package org.favorgrid.client.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.Message;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;
import org.favorgrid.store.LockedFile;
import org.favorgrid.store.UserEnvironment;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.MemberConnection;
import org.favorgrid.transport.link.OneShotRequest;
import org.favorgrid.transport.link.RefusedException;
import org.slf4j.LoggerFactory;

/**
 * The jobs that were stopped while their peer could not be told, so that their attempts may be running on. Each has a small file, named
 * for its token. A process in the background tells the peer as soon as it can, and then deletes the file.
 */
public record PendingCancellations(FavorHome home) {
    /** The option of {@code favor cancel} that starts the background process. */
    public static final String OPTION = "--tell-peer";

    /** As long as a worker keeps a job's results. */
    private static final Duration PATIENCE = Duration.ofDays(3);

    private static final long PAUSE_MILLIS = 2_000;

    public static final String NOTE =
            "The peer has not heard of this yet. A process in the background tells it as soon as it can be reached, and that ends the tasks.";

    /** Records a cancellation on disk, before any attempt to send it. */
    public void add(JobHeader header, int parts, JobState outcome) throws IOException {
        Path file = FileTrees.createPrivate(folder()).resolve(header.token());
        try (var locked = LockedFile.open(file)) {
            locked.overwrite("%3d %-5s %-11s"
                    .formatted(parts, header.homeOnly(), outcome.forPeer())
                    .getBytes(UTF_8));
        }
        FileTrees.sync(folder());
    }

    /** The job is about to go on, and will take up its attempts itself. This waits for a message that is on its way. */
    @SuppressWarnings("try") // the lock is only held
    public void withdraw(JobHeader header) throws IOException {
        Path file = folder().resolve(header.token());
        if (Files.exists(file)) {
            try (var locked = LockedFile.open(file)) {
                Files.delete(file);
            }
        }
    }

    /** Starts the process if there is anything to tell, and none runs: the machine may have been restarted. Returns whether there is. */
    public boolean tellInBackground() throws IOException {
        boolean any = !waiting().isEmpty();
        if (any && !UserEnvironment.isFavorCommand()) {
            // A library has no command to start. If the thread ends with its process, the next job or `favor cancel`
            // goes on.
            DaemonThreads.start("cancellations", () -> {
                try {
                    tellUntilHeard();
                } catch (IOException | InterruptedException e) {
                    LoggerFactory.getLogger(PendingCancellations.class)
                            .warn("cannot tell the peer of a cancelled job", e);
                }
            });
        } else if (any && !FolderLock.isHeld(folder())) {
            ProcessBuilder teller = UserEnvironment.favor(List.of("setsid"), List.of("cancel", OPTION))
                    .directory(new File("/"))
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.DISCARD);
            teller.environment().put("FAVOR_HOME", home.root().toString());
            teller.start();
        }
        return any;
    }

    /** Tries until the peer has heard of every cancellation. Only one process does so at a time. */
    @SuppressWarnings("try") // the lock is only held
    public void tellUntilHeard() throws IOException, InterruptedException {
        Optional<FolderLock> lock = FolderLock.tryTake(folder());
        try (FolderLock held = lock.orElse(null)) {
            while (lock.isPresent() && !waiting().isEmpty()) {
                try {
                    tell();
                } catch (IOException outOfReach) {
                    Thread.sleep(PAUSE_MILLIS);
                }
            }
        }
    }

    /** One try. Throws if the peer has not heard of them all. */
    public void tell() throws IOException {
        for (Path file : waiting()) {
            if (Instant.ofEpochMilli(file.toFile().lastModified())
                    .plus(PATIENCE)
                    .isBefore(Instant.now())) {
                Files.deleteIfExists(file);
                continue;
            }
            try {
                tell(new MemberConnection(home.userKey()), file);
            } catch (RefusedException removedFromTheLab) {
                // Then the peer has ended all of this user's jobs.
                Files.deleteIfExists(file);
            }
        }
    }

    private static void tell(MemberConnection member, Path file) throws IOException {
        Identity user = member.credentials().identity();
        var request = new OneShotRequest(Message.Ended.class::isInstance);
        Link link = member.dial(request);
        try (var locked = LockedFile.open(file)) {
            String[] fields = StringUtils.split(IOUtils.toString(locked.read(0, locked.size()), UTF_8));
            List<Message> messages = new ArrayList<>();
            for (int part = 0; fields.length >= 2 && part < NumberUtils.toInt(fields[0]); part++) {
                // The demand makes the peer ask the job's lenders again, and so tell them. Its age says that attempts
                // may be out.
                var job = new JobId(user.lab(), user.name(), FileNames.of(file), part);
                messages.add(new Message.Demand(job, 0, 0, Boolean.parseBoolean(fields[1]), AvoidList.NONE, 1));
                if (fields.length > 2) {
                    messages.add(new Message.Outcome(
                            job.whole(),
                            EnumUtils.getEnum(JobProgress.State.class, fields[2], JobProgress.State.CANCELLED)));
                }
                messages.add(new Message.Ended(job));
            }
            if (!messages.isEmpty()) {
                link.send(messages);
                request.answer();
            }
            Files.delete(file);
        } finally {
            link.closeAndWait("the job was cancelled");
        }
    }

    private List<Path> waiting() throws IOException {
        return Files.isDirectory(folder())
                ? FileTrees.children(folder()).stream()
                        .filter(file -> FileNames.of(file).matches("[0-9a-f]{32}"))
                        .toList()
                : List.of();
    }

    private Path folder() {
        return home.root().resolve("user/ended");
    }
}
