package org.favorgrid.client;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.client.submit.JobSubmitter;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.UserEnvironment;
import org.favorgrid.transport.link.UserRequests;

/** The entry point of the Java API, through which a program runs one user's jobs. It holds nothing open, and any thread may use it. Several jobs can run at once. */
public final class FavorClient {
    private final FavorHome home;

    private FavorClient(FavorHome home) {
        this.home = home;
    }

    private static void checkSystem() {
        if (!"Linux".equals(System.getProperty("os.name"))) {
            throw new FavorException("FavorGrid runs only on Linux, and this is " + System.getProperty("os.name")
                    + ". Use it in a Linux virtual machine, or on a Linux machine through ssh.");
        }
        if (!UserEnvironment.hasUtf8FileNames()) {
            throw new FavorException(
                    "this Java process does not use UTF-8 for file names, and would corrupt them. Start it with LC_ALL=C.UTF-8.");
        }
    }

    /** Uses the same state as the {@code favor} command. After {@code favor join}, jobs run on that lab. */
    public static FavorClient open() throws IOException {
        checkSystem();
        return new FavorClient(FavorHome.open());
    }

    /** Keeps state in this folder, as {@code FAVOR_HOME} would. */
    public static FavorClient open(Path home) throws IOException {
        checkSystem();
        return new FavorClient(FavorHome.open(home));
    }

    /** The folder that holds the user's keys and the journals of their jobs. */
    public FavorHome home() {
        return home;
    }

    /** Plans a job and starts it. An unfinished run of the same job is resumed. Notes are logged. */
    public Job start(JobSpec spec) throws IOException {
        return start(spec, JobListener.LOGGING);
    }

    /** Plans a job and starts it. An unfinished run of the same job is resumed. */
    public Job start(JobSpec spec, JobListener listener) throws IOException {
        Job job = prepare(spec.source(listener), listener);
        job.releaseAtEnd();
        try {
            job.start();
        } catch (IOException | RuntimeException e) {
            job.close();
            throw e;
        }
        return job;
    }

    /** Plans a job, and leaves it to the caller to {@link Job#start} it. */
    public Job prepare(JobSource source, JobListener listener) throws IOException {
        return JobSession.ofTasks(home, source, listener).job(session -> {
            session.connectEarly();
            session.plan(false);
        });
    }

    /**
     * Plans a job for another process to run, through {@link #preparePlanned}.
     *
     * @param wholly whether to plan all of a large sweep now, since the other process could not read its values again
     */
    public JobStateDirectory planOnly(JobSource source, boolean wholly, JobListener listener) throws IOException {
        try (JobSession session = JobSession.ofTasks(home, source, listener)) {
            session.plan(wholly);
            session.handOver();
            return session.directory();
        }
    }

    /** Takes up a job that {@link #planOnly} has planned. */
    public Job preparePlanned(JobSource source, JobStateDirectory planned, JobListener listener) throws IOException {
        return JobSession.ofPlanned(home, source, planned, listener).job(JobSession::takeUpPlan);
    }

    /**
     * Hands a job to the user's lab, which keeps and runs it. An unfinished submission of the same job is resumed. Returns the job's id, once
     * this machine is no longer needed.
     */
    public String submit(JobSpec spec, JobListener listener) throws IOException {
        return submit(spec.source(listener), listener);
    }

    /** As {@link #submit(JobSpec, JobListener)}, for a job as the command line describes it. */
    public String submit(JobSource source, JobListener listener) throws IOException {
        JobRequest request = JobSubmitter.request(source, home);
        return new JobSubmitter(
                        new UserRequests(home.userKey())::ask,
                        new PlanProgress(listener::note, listener::planning, listener::preparing))
                .submit(home, source, request);
    }

    /**
     * Opens a stream, and leaves it to the caller to {@link Job#start} it. The result is empty if the stream is running already and
     * {@code retry} has been passed on to it.
     */
    public Optional<Job> prepareStream(StreamSpec stream, JobListener listener) throws IOException {
        Optional<JobSession> session = JobSession.ofStream(home, stream, listener);
        return session.isEmpty() ? Optional.empty() : Optional.of(session.get().job(opened -> opened.openFeed(stream)));
    }

    /** All jobs that this user has run, oldest first, whichever process ran them. A journal that cannot be read is reported and left out. */
    public List<StoredJob> jobs(Consumer<String> errors) throws IOException {
        return StoredJob.all(home, errors);
    }

    /** The job with this name, id or task list. Of several with one name, it is the one that ran in the working folder. */
    public StoredJob find(String job, Consumer<String> errors) throws IOException {
        return findIfAny(job, errors)
                .orElseThrow(() -> new FavorException("no job is called " + job + ". `favor status` lists them."));
    }

    /** As {@link #find}, but empty if this machine has no such job. */
    public Optional<StoredJob> findIfAny(String job, Consumer<String> errors) throws IOException {
        return StoredJob.find(home, job, errors);
    }

    /** Cancels a job that any process may be running, on this machine or on another that shares the state. Returns it once it has ended. */
    public StoredJob cancel(StoredJob job, JobListener listener) throws IOException, InterruptedException {
        return JobCanceller.cancel(home, job, listener);
    }
}
