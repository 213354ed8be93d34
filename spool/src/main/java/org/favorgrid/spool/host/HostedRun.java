package org.favorgrid.spool.host;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.BrokerResources;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.JournalRecovery;
import org.favorgrid.broker.output.OutputWriter;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.plan.PlanPurpose;
import org.favorgrid.broker.plan.RunPlanner;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.submission.Submission;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Identity;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;

/** What one run of a submitted job holds open: its journal and its view of the job folder, and then its broker. */
final class HostedRun implements Closeable {
    private final SpooledJob job;
    private final Identity user;
    private final SharedResources shared;
    private final BrokerResources.Space space;

    /** The last to be opened comes first. */
    private final Deque<Closeable> opened = new ArrayDeque<>();

    /** Takes the job, and refuses it if it is running. */
    HostedRun(SpooledJob job, Identity user, SharedResources shared, BrokerResources.Space space) throws IOException {
        this.job = job;
        this.user = user;
        this.shared = shared;
        this.space = space;
        opened.push(FolderLock.tryTakeWithin(job.state().root())
                .orElseThrow(() -> new FavorException(
                        "that job is already running at the lab. Wait for it, or cancel it first.")));
    }

    static Submission submission(SpooledJob job) throws IOException {
        return Submission.open(
                job.submission(), FileTrees.createPrivate(job.folder()).toRealPath(), job.software());
    }

    /** Plans the job's latest submission, and returns a broker that has yet to start. */
    Broker plan(Consumer<String> notes) throws IOException {
        try (Submission submission = submission(job)) {
            JobRequest request = submission.request();
            return plan(submission, request, open(request.start() == JobRequest.Start.FRESH), notes);
        }
    }

    /** Returns a broker for the run that the last peer left, if it left one. */
    Optional<Broker> goOn() throws IOException {
        Journal journal = open(false);
        if (journal.status()
                .filter(status -> status.state() == JobState.RUNNING)
                .isEmpty()) {
            return Optional.empty();
        }
        try (Submission submission = submission(job)) {
            JobRequest request = submission.request().with(JobRequest.Start.RESUME);
            if (!journal.boot().equals(boot())) {
                // The machine may have gone down before outputs reached its disk. Planning checks each result against
                // its files.
                return Optional.of(plan(submission, request, journal, note -> {}));
            }
            OutputWriter.recover(request, journal, user.lab(), false);
            FolderView view = view(request, journal);
            RunPlanner.goOn(journal, view);
            return Optional.of(broker(request, journal, view));
        }
    }

    /** Lets go of the journal, which may be in any state, and then records in it why the job has failed. */
    void fail(String error) throws IOException {
        while (opened.size() > 1) {
            opened.pop().close();
        }
        Journal journal = open(false);
        journal.markFailed(error, System.currentTimeMillis());
        journal.commit();
    }

    /** Adds something to close before the journal is. */
    void keep(Closeable resource) {
        opened.push(resource);
    }

    @Override
    public void close() throws IOException {
        Closeable[] all = opened.toArray(Closeable[]::new);
        opened.clear();
        IOUtils.close(all);
    }

    private Broker plan(Submission submission, JobRequest request, Journal journal, Consumer<String> notes)
            throws IOException {
        for (Blob blob : submission.software().blobs()) {
            if (job.software().resolve(blob.digest()).toFile().length() != blob.size()) {
                throw new FavorException("the lab lacks part of the job's software. Submit the job again.");
            }
        }
        OutputWriter.recover(request, journal, user.lab(), false);
        // Planning may commit half way. A peer that is killed then must not take the plan for a whole one.
        journal.plannedAtLab("unfinished");
        journal.stayed().replace(submission.stayed());
        FolderView view = view(request, journal);
        RunPlanner.plan(
                request,
                journal,
                view,
                shared.checks.guarding(job, submission),
                new PlanPurpose.RunSubmitted(submission.software()),
                true,
                new PlanProgress(notes, (planned, total) -> {}, ByteProgress.UNWATCHED));
        journal.plannedAtLab(boot());
        return broker(request, journal, view);
    }

    private Journal open(boolean fresh) throws IOException {
        Journal journal = JournalRecovery.openAtLab(job.state(), fresh);
        keep(journal::close);
        return journal;
    }

    private FolderView view(JobRequest request, Journal journal) throws IOException {
        var view = new FolderView(request, journal, false);
        keep(view::close);
        return view;
    }

    private Broker broker(JobRequest request, Journal journal, FolderView view) throws IOException {
        return new Broker(
                request,
                journal,
                view,
                user,
                shared.of(job, request, space),
                () -> {},
                Optional.empty(),
                Optional.empty());
    }

    private static String boot() throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    }
}
