package org.favorgrid.web.snapshot;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.TaskFailure;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.web.access.JobLinks;
import org.jspecify.annotations.Nullable;

/** The jobs of a {@link LabSnapshot}, active and past, as its viewer may see them. */
public final class JobList {
    /** An attempt of a job. Times are milliseconds since its run began. */
    public record Attempt(
            int task, String worker, String lab, int slot, boolean replica, long from, long until, String fate) {}

    /** What a job's own page shows. The failures are null for someone who may not see the job in full. */
    public record Details(
            JobRow job, List<Attempt> attempts, @Nullable List<TaskFailure> failures) {}

    private record Key(LabId lab, String user, String id) {
        static Key of(JobId job) {
            return new Key(job.lab(), job.user(), JobId.shortId(job.token()));
        }
    }

    private final LabId self;
    private final PeerView view;
    private final Function<LabId, String> labNames;
    private final JobLinks links;
    private final ViewerRights rights;
    private final Map<JobId, List<PeerView.Unattended>> unattended;
    private final Map<Key, JobRow> rows = new LinkedHashMap<>();
    private final Map<String, Integer> jobsById = new HashMap<>();
    private final List<JobRow> all;

    JobList(
            LabId self,
            PeerView view,
            List<JobView> past,
            Function<LabId, String> labNames,
            JobLinks links,
            ViewerRights rights) {
        this.self = self;
        this.view = view;
        this.labNames = labNames;
        this.links = links;
        this.rights = rights;
        unattended = view.unattended().stream().collect(Collectors.groupingBy(PeerView.Unattended::job));
        Map<Key, JobView> latest = new LinkedHashMap<>();
        Stream.concat(view.jobs().stream(), past.stream())
                .sorted(Comparator.comparing((JobView job) ->
                                job.ended().isPresent() && unattendedOf(job).isEmpty())
                        .thenComparing(job -> !job.lab().equals(self))
                        .thenComparingLong(job -> -job.ended().orElse(job.began())))
                .forEach(job -> latest.putIfAbsent(Key.of(job.id()), job));
        latest.keySet().forEach(key -> jobsById.merge(key.id(), 1, Integer::sum));
        latest.forEach((key, job) -> rows.put(key, row(job, view.now(), rightsTo(job.id()))));
        all = List.copyOf(rows.values());
    }

    /** Those that have not ended first, this lab's before others', and the latest first. */
    List<JobRow> all() {
        return all;
    }

    Optional<JobRow> find(JobId job) {
        return Optional.ofNullable(rows.get(Key.of(job)));
    }

    ViewerRights rightsTo(JobId job) {
        return rights.viewer.owns(job, self) ? rights.full() : rights;
    }

    /** Other labs' jobs with this id. */
    public List<JobView> guestsWithId(String id) {
        return view.jobs().stream()
                .filter(job -> !job.lab().equals(self) && job.key().equals(id))
                .toList();
    }

    /** Describes a job as it is now, which may be later than the snapshot. With {@code byLink}, its link's secret was shown. */
    public Details details(
            JobView job, List<JobProgress.Span> spans, List<TaskFailure> failures, boolean byLink, long now) {
        ViewerRights given = byLink ? rights.full() : rightsTo(job.id());
        return new Details(row(job, now, given), attempts(job, spans, now, given), given.isOperator ? failures : null);
    }

    private JobRow row(JobView job, long now, ViewerRights given) {
        String address = "/jobs/" + job.key()
                + (jobsById.getOrDefault(job.key(), 0) > 1 ? "?owner=" + links.ownerTag(job.id()) : "");
        return JobRow.of(
                job,
                address,
                labNames.apply(job.lab()),
                job.lab().equals(self),
                unattendedOf(job).size(),
                now,
                given);
    }

    private List<PeerView.Unattended> unattendedOf(JobView job) {
        return job.ended().isEmpty() || job.state() == JobProgress.State.CANCELLED
                ? List.of()
                : unattended.getOrDefault(job.id(), List.of());
    }

    private List<Attempt> attempts(JobView job, List<JobProgress.Span> spans, long now, ViewerRights given) {
        Set<PeerView.Unattended> runningOn = Set.copyOf(unattendedOf(job));
        Map<WorkerId, String> elsewhere = new HashMap<>();
        List<Attempt> attempts = new ArrayList<>();
        for (JobProgress.Span span : spans) {
            WorkerId site = span.site();
            boolean here = site.lab().equals(self);
            boolean open = span.fate() == JobProgress.Fate.RUNNING;
            boolean running = job.ended().isEmpty()
                    || (here && runningOn.contains(new PeerView.Unattended(job.id(), site.worker(), span.slot())));
            long lastSeen = (running ? now : job.ended().orElseThrow()) - job.began();
            attempts.add(new Attempt(
                    span.task(),
                    here
                            ? given.worker(site.worker())
                            : elsewhere.computeIfAbsent(
                                    site, key -> given.either(site.worker(), "Borrowed " + (elsewhere.size() + 1))),
                    labNames.apply(site.lab()),
                    span.slot(),
                    span.replica(),
                    span.from(),
                    open ? Math.max(span.from(), lastSeen) : span.until(),
                    !open || running ? Texts.word(span.fate()) : job.isAway() ? "unknown" : "stopped"));
        }
        return attempts;
    }
}
