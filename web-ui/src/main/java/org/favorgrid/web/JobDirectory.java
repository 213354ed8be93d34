package org.favorgrid.web;

import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.view.JobControls;
import org.favorgrid.peer.view.JobPages;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.TaskFailure;
import org.favorgrid.web.access.JobLinks;
import org.favorgrid.web.access.Viewer;
import org.favorgrid.web.history.JobArchive;
import org.favorgrid.web.page.JobPage;
import org.favorgrid.web.page.PageQuery;
import org.favorgrid.web.snapshot.JobList;
import org.favorgrid.web.snapshot.LabSnapshot;

/** Finds the job that an address or a form means, and what its page shows. It is also where the peer's core reports its jobs. */
final class JobDirectory implements JobPages {
    /** What the core knows of one job now. */
    private record Latest(JobView job, List<JobProgress.Span> attempts, Optional<JobControls> controls) {}

    private final LabId self;
    private final UnaryOperator<String> urlOfPath;
    private final PeerHandle lab;
    private final JobArchive archive;
    private final JobLinks links;

    JobDirectory(LabId self, UnaryOperator<String> urlOfPath, PeerHandle lab, JobArchive archive, JobLinks links) {
        this.self = self;
        this.urlOfPath = urlOfPath;
        this.lab = lab;
        this.archive = archive;
        this.links = links;
    }

    @Override
    public String linkTo(JobId job) {
        return urlOfPath.apply(links.pathOf(job));
    }

    @Override
    public void changed(JobView job, List<JobProgress.Span> attempts) {
        archive.changed(job, attempts);
    }

    @Override
    public void failed(JobId job, List<TaskFailure> failures) {
        archive.failed(job, failures);
    }

    /** The job of this lab that a form names, if the viewer may steer it. */
    Optional<JobView> controlled(String id, String ownerTag, Viewer viewer) {
        return archive.withId(id).stream()
                .filter(job -> links.ownerTag(job.id()).equals(ownerTag) && viewer.controls(job.id(), self))
                .findFirst();
    }

    /**
     * The page of the job that the query names. Among jobs with one id, the link's comes first, and then the viewer's
     * own. It asks the peer and not the snapshot, so a link works as soon as it is printed.
     */
    JobPage page(LabSnapshot snapshot, PageQuery query, Optional<String> secret) throws IOException {
        Predicate<JobId> linked =
                job -> secret.filter(shown -> links.opens(shown, job)).isPresent();
        List<JobView> candidates = new ArrayList<>(archive.withId(query.lastSegment()));
        candidates.addAll(snapshot.jobList().guestsWithId(query.lastSegment()));
        JobView chosen = candidates.stream()
                .filter(job -> query.admits("owner", links.ownerTag(job.id())))
                .min(Comparator.comparing((JobView job) -> !linked.test(job.id()))
                        .thenComparing(job -> !snapshot.viewer().owns(job.id(), self))
                        .thenComparing(job -> !job.lab().equals(self))
                        .thenComparingLong(JobView::began))
                .orElseThrow(
                        () -> new NotFoundResponse(
                                "The peer knows no such job. It keeps only the latest of those that have ended; `favor status` may still have it."));
        JobId id = chosen.id();
        boolean own = id.lab().equals(self);
        Latest latest = lab.ask(core -> new Latest(
                core.job(id)
                        .filter(job -> job.progress().isPresent())
                        .or(() -> archive.find(id))
                        .orElse(chosen),
                core.attempts(id),
                core.queue().controls(id.user(), chosen.key()).filter(controls -> own)));
        JobView job = latest.job();
        JobList.Details details = snapshot.jobList()
                .details(
                        job,
                        own && latest.attempts().isEmpty() && job.ended().isPresent()
                                ? archive.attempts(id)
                                : latest.attempts(),
                        own ? archive.failures(id) : List.of(),
                        linked.test(id),
                        EventLoop.now());
        return JobPage.of(
                details,
                new JobPage.Access(
                        links.ownerTag(id),
                        snapshot.viewer().controls(id, self),
                        secret.isPresent() && !linked.test(id),
                        candidates.size() - 1),
                latest.controls(),
                snapshot.lab(),
                query);
    }
}
