package org.favorgrid.client;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.jobspec.options.CommandFingerprint;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FolderLock;

/**
 * Chooses the job that one command runs as, and holds the locks on it.
 *
 * <p>Commands that differ a little share one job, so that a mended command resumes it. But two that run at once, as under
 * {@code make -j}, are not versions of each other. So a command first locks its own fingerprint, which keeps out only the very same
 * command. If it then finds the shared job busy, it gets a job of its own, and keeps that for its later runs.
 */
final class JobClaim implements Closeable {
    /** The limit on commands that read a pipe, are otherwise equal, and run at once. */
    private static final int MAX_PIPED = 1000;

    /** How long a planned job is kept for the process that {@code --detach} starts. */
    private static final long HAND_OVER_MILLIS = 120_000;

    private static final int SUFFIX_CHARS = 6;

    private final Path jobs;
    private final JobSource source;
    private final CommandFingerprint command;
    private final JobStateDirectory shared;
    private final Deque<Closeable> locks = new ArrayDeque<>();
    private JobStateDirectory directory;

    /** The prefix keeps different kinds of job apart that have one identity. */
    JobClaim(FavorHome home, JobSource source, String prefix) throws IOException {
        jobs = home.jobs();
        this.source = source;
        command = CommandFingerprint.of(source);
        shared = JobStateDirectory.of(jobs, source.folder(), prefix + source.identity());
        directory = shared;
    }

    /** Returns the job that was taken, or the one that was found running. */
    JobStateDirectory directory() {
        return directory;
    }

    boolean isShared() {
        return directory.equals(shared);
    }

    /** Returns the source with the name that the job has. */
    JobSource source() {
        return isShared() ? source : source.withSuffix(directory.name().substring(0, SUFFIX_CHARS));
    }

    boolean takeShared() throws IOException {
        return takeJob(shared);
    }

    /** Returns false if the same command is running. */
    boolean take() throws IOException {
        if (command.isDecidedByName()) {
            return takeShared();
        }
        if (command.readsPipe()) {
            // What a pipe holds is unknown until it has been read, so no two such commands count as the same.
            boolean isTaken = takeShared();
            for (int copy = 0; !isTaken && copy < MAX_PIPED; copy++) {
                isTaken = takeJob(own(copy));
            }
            return isTaken;
        }
        boolean hasOwn = Files.exists(own(0).journal());
        directory = hasOwn ? own(0) : shared;
        return lock(shared.commandLock(command.digest())) && ((!hasOwn && takeShared()) || takeJob(own(0)));
    }

    /** Keeps other commands from the job for a while after this is closed, so that another process can take it over. */
    void handOver() throws IOException {
        Files.writeString(directory.handOverMark(), command.digest());
    }

    /** Takes the job that another process has handed over. */
    boolean takeOver(JobStateDirectory planned) throws IOException {
        directory = planned;
        boolean isTaken =
                (command.isDecidedByName() || command.readsPipe() || lock(shared.commandLock(command.digest())))
                        && lock(planned.root());
        return isTaken && Files.deleteIfExists(planned.handOverMark());
    }

    @Override
    public void close() throws IOException {
        Closeable[] all = locks.toArray(Closeable[]::new);
        locks.clear();
        IOUtils.close(all);
    }

    private JobStateDirectory own(int copy) {
        return JobStateDirectory.of(
                jobs, source.folder(), String.join("\0", shared.name(), command.digest(), "" + copy));
    }

    private boolean takeJob(JobStateDirectory job) throws IOException {
        directory = job;
        // The first look keeps this process from holding the lock, however briefly, when the other comes for it.
        if (isKeptForAnother(job) || !lock(job.root())) {
            return false;
        }
        if (isKeptForAnother(job)) {
            locks.pop().close();
            return false;
        }
        Files.deleteIfExists(job.handOverMark());
        return true;
    }

    private boolean isKeptForAnother(JobStateDirectory job) throws IOException {
        try {
            long age = System.currentTimeMillis()
                    - Files.getLastModifiedTime(job.handOverMark()).toMillis();
            return Math.abs(age) < HAND_OVER_MILLIS
                    && (command.readsPipe()
                            || !Files.readString(job.handOverMark()).equals(command.digest()));
        } catch (NoSuchFileException notHandedOver) {
            return false;
        }
    }

    private boolean lock(Path folder) throws IOException {
        Optional<FolderLock> lock = FolderLock.tryTake(folder);
        lock.ifPresent(held -> locks.push(held::close));
        return lock.isPresent();
    }
}
