package org.favorgrid.client;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOConsumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.BrokerResources;
import org.favorgrid.broker.TaskFeed;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.JournalRecovery;
import org.favorgrid.broker.output.OutputWriter;
import org.favorgrid.broker.plan.JobPlanner;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.plan.PlanPurpose;
import org.favorgrid.broker.plan.RunPlanner;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.JobSoftwareStore;
import org.favorgrid.broker.stream.StreamFeed;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.client.backend.JobBackend;
import org.favorgrid.client.backend.JobRequestFactory;
import org.favorgrid.client.debug.RunSettings;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.jspecify.annotations.Nullable;

/** What one run of a job holds open: the lock on its state, its journal, its view of the job folder, its backend, and its planner or feed. */
final class JobSession implements Closeable {
    private final FavorHome home;
    private final JobClaim claim;
    private final JobSource source;
    private final JobRequest request;
    private final JobListener listener;
    private final JobStateDirectory directory;
    private final JobBackend backend;

    /** The last to be opened comes first. */
    private final Deque<Closeable> opened = new ArrayDeque<>();

    private @Nullable Journal journal;
    private @Nullable FolderView view;
    private Optional<JobPlanner> planner = Optional.empty();
    private Optional<TaskFeed> feed = Optional.empty();
    private boolean isHandedOver;

    /** The session owns the claim, which must have been taken. */
    private JobSession(FavorHome home, JobClaim claim, JobListener listener) throws IOException {
        this.home = home;
        this.claim = claim;
        this.listener = listener;
        source = claim.source();
        directory = claim.directory();
        try {
            Files.deleteIfExists(directory.label());
            request = JobRequestFactory.of(source, home);
            // The user's key is read before the plan, so that a bad one leaves the job as it was.
            backend = JobBackend.of(request, directory, home, listener::note);
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(claim, e::addSuppressed);
            throw e;
        }
        opened.push(claim);
        opened.push(this::releaseSoftware);
        opened.push(backend);
    }

    static JobSession ofTasks(FavorHome home, JobSource source, JobListener listener) throws IOException {
        // Bad options are refused before anything is stored.
        JobRequestFactory.of(source, home);
        var claim = new JobClaim(home, source, "");
        if (!claim.take()) {
            throw alreadyRunning(claim);
        }
        if (!claim.isShared() && !Files.exists(claim.directory().journal())) {
            listener.note("Note: a similar command is running here, so this one is a job of its own, %s."
                    .formatted(claim.source().jobName()));
        }
        return new JobSession(home, claim, listener);
    }

    /** Opens the job that another process has handed over. */
    static JobSession ofPlanned(FavorHome home, JobSource source, JobStateDirectory planned, JobListener listener)
            throws IOException {
        var claim = new JobClaim(home, source, "");
        if (!claim.takeOver(planned)) {
            throw alreadyRunning(claim);
        }
        return new JobSession(home, claim, listener);
    }

    /** Empty if the stream is running, and has been asked to retry. */
    static Optional<JobSession> ofStream(FavorHome home, StreamSpec stream, JobListener listener) throws IOException {
        String name = JobRequestFactory.of(stream.source(), home).name();
        // The prefix keeps it apart from a job that the same file once described.
        var claim = new JobClaim(home, stream.source(), "stream ");
        if (stream.retry()) {
            FileTrees.createPrivate(claim.directory().root());
            Files.writeString(claim.directory().retryMark(), "");
        }
        if (claim.takeShared()) {
            return Optional.of(new JobSession(home, claim, listener));
        }
        if (!stream.retry()) {
            throw new FavorException(
                    "stream %s is already running. See `favor status %s`, or stop it with `favor cancel %2$s`."
                            .formatted(name, idOrName(claim)));
        }
        listener.note("Stream " + name + " is running, and will try its items again.");
        return Optional.empty();
    }

    private static FavorException alreadyRunning(JobClaim claim) throws IOException {
        claim.close();
        return new FavorException(
                "job %s is already running. Watch it with `favor wait %s`, or stop it with `favor cancel %2$s`. To run another job beside it, give that a --name of its own."
                        .formatted(claim.source().jobName(), idOrName(claim)));
    }

    /** A job has no id until the process that holds it has planned it. */
    private static String idOrName(JobClaim claim) throws IOException {
        return claim.directory()
                .status()
                .map(JobStatus::id)
                .orElse(claim.source().jobName());
    }

    /** Gets the session ready and hands it to a job, or closes it if that fails. */
    Job job(IOConsumer<JobSession> preparation) throws IOException {
        try {
            preparation.accept(this);
            return new Job(this, listener);
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(this, e::addSuppressed);
            throw e;
        }
    }

    /** Dials the peer while the job is being planned. */
    void connectEarly() {
        backend.prepare();
    }

    void plan(boolean wholly) throws IOException {
        open(JournalRecovery.open(directory, request.start() == JobRequest.Start.FRESH), false);
        planTasks(wholly);
    }

    /** Commits the plan for another process to take up, and leaves its software held. */
    void handOver() throws IOException {
        journal().commit();
        claim.handOver();
        isHandedOver = true;
    }

    /** Goes on from the plan that another process has left, which may lack the end of a large sweep. */
    void takeUpPlan() throws IOException {
        connectEarly();
        open(Journal.open(directory), false);
        if (journal().tasks().lastNumber() == journal().status().orElseThrow().total()) {
            view().load();
        } else {
            planTasks(false);
        }
    }

    void openFeed(StreamSpec stream) throws IOException {
        open(JournalRecovery.open(directory, request.start() == JobRequest.Start.FRESH), true);
        OutputWriter.recover(request, journal(), backend.user().lab(), true);
        feed = Optional.of(keep(StreamFeed.open(
                stream.pipeline(),
                request,
                journal(),
                view(),
                stream.lines().get(),
                stream.once(),
                stream.output(),
                listener::preparing)));
    }

    Broker newBroker(Runnable onCommit) throws IOException {
        return new Broker(
                request, journal(), view(), backend.user(), BrokerResources.own(request), onCommit, feed, planner);
    }

    JobRequest request() {
        return request;
    }

    FavorHome home() {
        return home;
    }

    JobStateDirectory directory() {
        return directory;
    }

    JobBackend backend() {
        return backend;
    }

    Journal journal() {
        return requireNonNull(journal);
    }

    Optional<TaskFeed> feed() {
        return feed;
    }

    /** Lets other processes have the job, and keeps only a connection from which to read its results. */
    void release() throws IOException {
        close();
        Journal reader = Journal.watch(directory);
        journal = reader;
        opened.push(reader::close);
    }

    @Override
    public void close() throws IOException {
        Closeable[] all = opened.toArray(Closeable[]::new);
        opened.clear();
        IOUtils.close(all);
    }

    private void open(Journal found, boolean isStream) throws IOException {
        journal = found;
        opened.push(found::close);
        var folder = new FolderView(request, found, isStream);
        view = folder;
        opened.push(folder::close);
    }

    private void planTasks(boolean wholly) throws IOException {
        OutputWriter.recover(request, journal(), backend.user().lab(), false);
        JobDescription tasks = keep(source.tasks().open(journal().numbers(home.jobCounter())::take, request.reach()));
        var progress = new PlanProgress(listener::note, listener::planning, listener::preparing);
        planner = Optional.of(
                RunPlanner.plan(request, journal(), view(), tasks, new PlanPurpose.Run(), wholly, progress));
        RunSettings.of(request).write(directory);
    }

    private void releaseSoftware() throws IOException {
        if (!isHandedOver && Files.exists(directory.software())) {
            JobSoftwareStore.release(request, directory.software());
        }
    }

    private FolderView view() {
        return requireNonNull(view);
    }

    private <T extends Closeable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }
}
