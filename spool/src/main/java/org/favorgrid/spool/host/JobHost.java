package org.favorgrid.spool.host;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.commons.io.function.IORunnable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.submission.EarlierSubmission;
import org.favorgrid.broker.submission.Submission;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.ErrorText;
import org.favorgrid.transport.link.Link;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the brokers of submitted jobs, each as its user's and on threads that all share. Whatever goes wrong with a job ends that job
 * alone. Safe for many threads.
 */
public final class JobHost implements AutoCloseable {
    /** Decides whether a job's results may take more of the spool. It is asked for every result, on any thread, and must be quick. */
    public interface SpaceLimit {
        /** Is told about how many bytes are going to be stored. Returns why the job must stop instead, as a sentence, if it must. */
        Optional<String> take(SpooledJob job, long bytes);
    }

    /** The future completes when the job's journal is closed. */
    private record Running(Broker broker, CompletableFuture<Boolean> closed) {}

    private static final Logger LOG = LoggerFactory.getLogger(JobHost.class);

    private static final int RESUMING_THREADS = 4;
    private static final int ENDING_THREADS = 8;

    private final PeerHandle peer;
    private final Consumer<SpooledJob> onEnd;
    private final Map<SpooledJob, Running> running = new ConcurrentHashMap<>();

    /** The jobs that the last peer may have left running, until that is known and they run again. */
    private final Map<SpooledJob, CompletableFuture<Boolean>> resuming = new ConcurrentHashMap<>();

    private final SharedResources shared = new SharedResources(running::size);
    private final Executor resumers = DaemonThreads.pool("resume", RESUMING_THREADS);
    private final Executor enders = DaemonThreads.pool("job-end", ENDING_THREADS);
    private volatile SpaceLimit space = (job, bytes) -> Optional.empty();
    private volatile boolean isClosed;

    /** @param onEnd is told when a job's run has ended and its journal is closed */
    public JobHost(PeerHandle peer, Consumer<SpooledJob> onEnd) {
        this.peer = peer;
        this.onEnd = onEnd;
    }

    public void limitSpace(SpaceLimit limit) {
        space = limit;
    }

    /**
     * Plans the job's latest submission, resuming as running again does, and starts it. Returns once the plan is on disk, with what
     * the user's own machine could not have told them.
     */
    public List<String> start(SpooledJob job) throws IOException {
        awaitResumed(job);
        List<String> notes = new ArrayList<>();
        HostedRun run = take(job);
        try {
            Broker broker = run.plan(notes::add);
            JobId id = broker.job();
            peer.ask(core -> core.linkTo(id)).ifPresent(page -> notes.add("Watch it at " + page));
            launch(job, run, broker);
        } catch (IOException | RuntimeException | Error e) {
            // Planning commits as it passes each finished phase, so the journal may say that the job runs.
            recordFailure(job, run, e);
            throw e;
        }
        return notes;
    }

    /** Returns what the user's machine must know before it plans the job again. */
    public EarlierSubmission earlier(SpooledJob job) throws IOException {
        awaitResumed(job);
        if (!Files.exists(job.submission())) {
            return EarlierSubmission.NONE;
        }
        try (Submission submission = HostedRun.submission(job)) {
            return EarlierSubmission.of(
                    submission,
                    job.state()
                            .status()
                            .filter(status -> status.state() == JobState.SUCCEEDED)
                            .isPresent());
        } catch (FavorException damaged) {
            // The user can still submit the job, with --fresh if need be.
            return EarlierSubmission.NONE;
        }
    }

    /**
     * After the peer has started, goes on with those of these jobs that were running. It returns at once, and whoever asks about one of
     * them meanwhile waits.
     */
    public void resume(List<SpooledJob> jobs) {
        for (SpooledJob job : jobs) {
            var done = new CompletableFuture<Boolean>();
            resuming.put(job, done);
            resumers.execute(() -> {
                boolean hasFailed;
                try {
                    hasFailed = !isClosed && !goOn(job);
                } finally {
                    resuming.remove(job);
                    done.complete(true);
                }
                if (hasFailed) {
                    onEnd.accept(job);
                }
            });
        }
    }

    /** Returns the latest status, unless the job is not running. A job runs until its journal is closed. */
    public Optional<JobStatus> status(SpooledJob job) {
        awaitResumed(job);
        Running run = running.get(job);
        if (run == null) {
            return Optional.empty();
        }
        JobStatus status = run.broker().status();
        if (status.state() == JobState.RUNNING) {
            return Optional.of(status);
        }
        run.closed().join();
        return Optional.empty();
    }

    /** Ends the job's run, if it has one, and returns when its journal is closed. */
    public void stop(SpooledJob job, JobState state, String why) throws IOException {
        awaitResumed(job);
        Running run = running.get(job);
        if (run != null) {
            run.broker().stop(state, why);
            run.closed().join();
        }
    }

    /** Does the work while the job's journal and folder do not change. Its tasks run on, and their results wait. */
    public void whileStill(SpooledJob job, IORunnable work) throws IOException {
        awaitResumed(job);
        Running run = running.get(job);
        var isStill = new CompletableFuture<Boolean>();
        var isDone = new CompletableFuture<Boolean>();
        try {
            if (run != null) {
                run.broker().post(() -> {
                    isStill.complete(true);
                    isDone.join();
                });
                CompletableFuture.anyOf(isStill, run.closed()).join();
            }
            work.run();
        } finally {
            isDone.complete(true);
        }
    }

    /** Leaves running attempts to go on, for the next peer to take up. */
    @Override
    public void close() {
        List<Running> left;
        synchronized (this) {
            isClosed = true;
            left = List.copyOf(running.values());
        }
        left.forEach(run -> run.broker().leave());
        left.forEach(run -> run.closed().join());
        List.copyOf(resuming.values()).forEach(CompletableFuture::join);
        shared.close();
    }

    private HostedRun take(SpooledJob job) throws IOException {
        return new HostedRun(job, peer.user(job.user()), shared, bytes -> space.take(job, bytes));
    }

    /** Returns false if the job has failed. */
    private boolean goOn(SpooledJob job) {
        HostedRun run;
        try {
            run = take(job);
        } catch (IOException | RuntimeException e) {
            warn(job, e);
            return false;
        }
        try {
            Optional<Broker> broker = run.goOn();
            if (broker.isPresent()) {
                launch(job, run, broker.get());
            } else {
                run.close();
            }
            return true;
        } catch (IOException | RuntimeException | StackOverflowError e) {
            fail(job, run, e);
            return false;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback is the point
    private synchronized void launch(SpooledJob job, HostedRun run, Broker broker) throws IOException {
        if (isClosed) {
            // Its journal says that it runs, so the next peer takes it up.
            run.close();
            return;
        }
        var started = new Running(broker, new CompletableFuture<>());
        Link link = peer.join(peer.user(job.user()), broker);
        run.keep(() -> link.close("the job has ended"));

        running.put(job, started);
        broker.lastTurn().whenCompleteAsync((nothing, crash) -> end(job, run, started), enders);
        broker.start();
    }

    private void end(SpooledJob job, HostedRun run, Running started) {
        boolean hasEnded = true;
        try {
            hasEnded = started.broker().await().state() != JobState.RUNNING;
            run.close();
        } catch (IOException | RuntimeException | Error e) {
            fail(job, run, e);
        } finally {
            running.remove(job, started);
            started.closed().complete(true);
        }
        try {
            if (hasEnded) {
                onEnd.accept(job);
            }
        } catch (RuntimeException e) {
            warn(job, e);
        }
    }

    private static void fail(SpooledJob job, HostedRun run, Throwable cause) {
        warn(job, cause);
        recordFailure(job, run, cause);
    }

    /** Closes the run. A journal that cannot take the cause is damaged or on a full disk, which whoever reads it is told. */
    private static void recordFailure(SpooledJob job, HostedRun run, Throwable cause) {
        try (run) {
            run.fail("the lab could not go on with it: "
                    + Texts.sentence(Texts.brief(ErrorText.of(cause), Limits.TEXT_CHARS / 2))
                    + " Submit the job again to resume.");
        } catch (IOException | RuntimeException e) {
            LOG.debug("cannot record that {} has failed", job.root(), e);
        }
    }

    private static void warn(SpooledJob job, Throwable cause) {
        LOG.warn("a job of user {} in {} has failed: {}", job.user(), job.root(), Texts.printable(ErrorText.of(cause)));
    }

    private void awaitResumed(SpooledJob job) {
        Optional.ofNullable(resuming.get(job)).ifPresent(CompletableFuture::join);
    }
}
