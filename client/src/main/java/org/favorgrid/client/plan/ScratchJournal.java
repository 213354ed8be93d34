package org.favorgrid.client.plan;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.plan.JobPlanner;
import org.favorgrid.broker.plan.PlanPurpose;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.JobSoftwareStore;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.store.FileTrees;

/** A journal and a view of the job folder for a plan that no job keeps. Closing it deletes all that it stored. */
public final class ScratchJournal implements Closeable {
    private final JobRequest request;
    private final JobStateDirectory directory;
    private final Deque<Closeable> opened = new ArrayDeque<>();
    private final Journal journal;
    private final FolderView view;

    /** It starts as a copy of the given job's journal, if that has one, and so knows which files the job wrote. */
    public ScratchJournal(JobRequest request, Path parent, Optional<JobStateDirectory> job) throws IOException {
        this(request, parent, job, false);
    }

    /** With {@code isChanging}, the view shows the job folder as it is at each moment. */
    public ScratchJournal(JobRequest request, Path parent, Optional<JobStateDirectory> job, boolean isChanging)
            throws IOException {
        this.request = request;
        directory = new JobStateDirectory(Files.createTempDirectory(parent, "favor-plan-"));
        opened.push(this::delete);
        try {
            if (job.isPresent() && Files.exists(job.get().journal())) {
                try (Journal real = Journal.watch(job.get())) {
                    real.copyTo(directory);
                }
            }
            journal = Journal.open(directory);
            opened.push(journal::close);
            view = new FolderView(request, journal, isChanging);
            opened.push(view::close);
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(this, e::addSuppressed);
            throw e;
        }
    }

    public Journal journal() {
        return journal;
    }

    public FolderView view() {
        return view;
    }

    /** Returns a planner of these tasks, which are closed with this. */
    public JobPlanner planner(JobDescription tasks, PlanPurpose purpose) throws IOException {
        opened.push(tasks);
        return new JobPlanner(request, journal, view, tasks, purpose);
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(opened.toArray(Closeable[]::new));
        opened.clear();
    }

    private void delete() throws IOException {
        if (Files.exists(directory.software())) {
            JobSoftwareStore.release(request, directory.software());
        }
        FileTrees.delete(directory.root());
    }
}
