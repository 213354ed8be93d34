package org.favorgrid.client;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.lang3.ArrayUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.TaskFeed;
import org.favorgrid.broker.TransferProgress;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.client.backend.JobBackend;
import org.favorgrid.client.backend.PendingCancellations;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.FileNames;

/**
 * A job that runs in this process. Any thread may watch or cancel it. Close it when you have read its results.
 *
 * <p>If the process dies, or the job is closed early, what has finished is kept, and starting the same job again resumes it.
 */
public final class Job implements Closeable {
    private static final long POLL_MILLIS = 200;

    private final JobSession session;
    private final JobListener listener;
    private final JobHeader header;
    private final List<TaskProfile> taskGroups;
    private final PendingCancellations cancellations;
    private final OutputFollower follower;
    private final Broker broker;
    private final AtomicBoolean started = new AtomicBoolean();
    private final CompletableFuture<JobStatus> ended = new CompletableFuture<>();
    private volatile boolean closed;
    private volatile boolean releasesAtEnd;

    Job(JobSession session, JobListener listener) throws IOException {
        this.session = session;
        this.listener = listener;
        Journal journal = session.journal();
        header = journal.header().orElseThrow();
        taskGroups = journal.profiles().all();
        cancellations = new PendingCancellations(session.home());
        if (header.onGrid()) {
            cancellations.withdraw(header);
            cancellations.tellInBackground();
        }
        follower = new OutputFollower(
                journal.folder(),
                Journal.firstSerial(header.run()),
                session.request().scope());
        broker = session.newBroker(follower::committed);
    }

    void releaseAtEnd() {
        releasesAtEnd = true;
    }

    /**
     * Starts a job that was only prepared. {@link FavorClient#start} has done this already. {@code favor wait} and {@code favor cancel} wait
     * for a prepared job until it is closed, so that its summary and report are written before they return.
     */
    public void start() throws IOException {
        if (closed || started.getAndSet(true)) {
            throw new IllegalStateException("a job can be started only once");
        }
        broker.onNote(listener::note);
        broker.start();
        try {
            session.backend().connect(broker, taskGroups);
        } finally {
            DaemonThreads.start("job", this::awaitBroker);
        }
        DaemonThreads.start("cancel", this::watchForCancel);
    }

    /** How many tasks wait, run, have succeeded and have failed, and why those that wait do so. */
    public JobStatus status() {
        return broker.status();
    }

    /** How far the uploads and downloads of software, large inputs and large results have come. Only those under way are listed. */
    public List<TransferProgress> transfers() {
        return broker.transfers();
    }

    /** A stream's backlog and latencies. For any other job it is {@link StreamStats#NONE}. */
    public StreamStats streamStats() {
        return session.feed().map(TaskFeed::figures).orElse(StreamStats.NONE);
    }

    /** The address at which a browser can watch the job. It completes only on a lab whose peer serves pages. */
    public CompletableFuture<String> page() {
        return broker.page();
    }

    /** Waits a few seconds at most for the {@link #page}. */
    public Optional<String> awaitPage() {
        return broker.awaitPage();
    }

    /**
     * Passes on each task's output once the task has finished, on a thread of its own, so that a slow reader never holds the job up. The
     * result completes when the job has ended and all has been passed on. Call it once at most.
     *
     * @param asDone whether tasks come as they finish, and not in task order
     */
    public CompletableFuture<Void> followOutput(TaskOutputPrinter.Screen screen, boolean asDone) {
        return follower.start(screen, asDone);
    }

    /**
     * As {@link #followOutput}, and in its place, for a report that needs more than output. The listener gets the journal whenever more tasks
     * may have finished. The journal's methods are not part of the API.
     */
    public CompletableFuture<Void> followJournal(IOConsumer<Journal> listener) {
        return follower.startForEachCommit(listener);
    }

    /** The folder that holds the job's journal, trash and stored output. */
    public Path stateFolder() {
        return session.directory().root();
    }

    /** Kills the running tasks and ends the job as cancelled. It returns at once, and {@link #await} waits for the end. */
    public void cancel() {
        broker.stop(JobState.CANCELLED, "");
    }

    /** Like {@link #cancel}, but the job ends as interrupted, as it does after Ctrl-C. */
    public void interrupt() {
        broker.stop(JobState.INTERRUPTED, "");
    }

    /** Waits until the job has ended and its files are in place, and returns how it ended. */
    public JobStatus await() throws InterruptedException {
        return await(status -> {});
    }

    /** Waits for the end, and meanwhile gives each new status to {@code progress} on this thread, the last one included. */
    public JobStatus await(Consumer<JobStatus> progress) throws InterruptedException {
        if (!started.get()) {
            throw new IllegalStateException("the job has not been started");
        }
        for (JobStatus told = null; ; ) {
            try {
                JobStatus last = ended.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
                progress.accept(last);
                return last;
            } catch (TimeoutException stillRunning) {
                JobStatus now = status();
                if (!now.equals(told)) {
                    progress.accept(now);
                }
                told = now;
            } catch (ExecutionException e) {
                throw new FavorException(
                        ErrorText.of(requireNonNull(e.getCause())) + "\nRun the same command again to resume.",
                        e.getCause());
            }
        }
    }

    /** The tasks of a job that has ended. They can be read, by one thread at a time, until the job is closed. */
    public JobResults results() {
        if (!ended.isDone() || closed) {
            throw new IllegalStateException("results can be read after the job has ended, and before it is closed");
        }
        return new JobResults(session.journal(), false);
    }

    /** Interrupts the job if it is still running, waits for it to end, and lets go of its state. */
    @Override
    public synchronized void close() throws IOException {
        closed = true;
        if (started.get()) {
            interrupt();
            ended.handle((status, failure) -> true).join();
        }
        follower.finish();
        session.close();
    }

    @SuppressWarnings("try") // the backend is only closed
    private void awaitBroker() {
        try {
            JobStatus last;
            try (JobBackend backend = session.backend()) {
                last = broker.await();
            } finally {
                follower.finish();
            }
            JobLabel.of(last).write(session.directory());
            if (broker.isEndUnheard()) {
                cancellations.add(header, taskGroups.size(), last.state());
                cancellations.tellInBackground();
                listener.note(PendingCancellations.NOTE);
            }
            if (releasesAtEnd) {
                session.release();
            }
            ended.complete(last);
        } catch (IOException | RuntimeException | Error e) {
            ended.completeExceptionally(e);
        }
    }

    /** {@code favor cancel} asks through a file, since it may run on another machine. */
    private void watchForCancel() {
        JobStateDirectory directory = session.directory();
        while (!ended.isDone()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
            // A listing makes an NFS client ask its server, where a test for one name would be answered from its cache.
            if (ArrayUtils.contains(directory.root().toFile().list(), FileNames.of(directory.cancelMark()))) {
                cancel();
                return;
            }
        }
    }
}
