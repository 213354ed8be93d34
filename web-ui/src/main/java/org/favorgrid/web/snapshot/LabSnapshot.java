package org.favorgrid.web.snapshot;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.members.MemberDirectory;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.peer.view.SlotCounts;
import org.favorgrid.peer.view.WorkerView;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.WorkerId;

/**
 * The lab at one moment, as either viewers or operators may see it. It never changes, and the pages are made from it
 * and from the history.
 */
public final class LabSnapshot {
    /** The rule is empty for viewers, and where there is none. */
    public record Pool(String name, String rule, boolean lends) {}

    /** A failed attempt on a worker. */
    public record Failure(long millisAgo, String jobId, String job, int task, boolean workersFault, String cause) {}

    /** An attempt of a job. Times are milliseconds since its run began. */
    public record Attempt(
            int task, String worker, String lab, int slot, boolean replica, long from, long until, String fate) {}

    private final LabId self;
    private final PeerSettings settings;
    private final PeerView view;
    private final MemberSnapshot members;
    private final ViewerRights rights;
    private final GridLoans grid;
    private final SlotCounts slots;
    private final Map<String, String> labNames = new HashMap<>();
    private final List<WorkerRow> workers = new ArrayList<>();
    private final Map<Integer, WorkerView> connected = new HashMap<>();
    private final Map<String, JobRow> jobs = new LinkedHashMap<>();

    LabSnapshot(LabId self, PeerSettings settings, PeerView view, MemberSnapshot members, ViewerRights rights) {
        this.self = self;
        this.settings = settings;
        this.view = view;
        this.members = members;
        this.rights = rights;
        slots = view.slots();
        grid = GridLoans.of(self, members.directory().lab(), view, rights);
        grid.labs().forEach(lab -> labNames.put(lab.id(), lab.name()));
        view.workers()
                .forEach(worker -> connected.put(
                        members.workers().getOrDefault(worker.status().name(), 0), worker));
        for (LabStatus.Worker status : members.directory().workers()) {
            Integer number = members.workers().get(status.name());
            if (number != null) {
                workers.add(WorkerRow.of(status, Optional.ofNullable(connected.get(number)), members, rights));
            }
        }
        if (!rights.isOperator) {
            // The order of their names would say something of them.
            workers.sort(Comparator.comparingInt(WorkerRow::id));
        }
        view.jobs().stream()
                .sorted(Comparator.comparing((JobView job) -> job.ended().isPresent())
                        .thenComparing(job -> !job.lab().equals(self))
                        .thenComparingLong(job -> -job.ended().orElse(job.began())))
                .forEach(job -> jobs.put(
                        job.key(), JobRow.of(job, labName(job.lab()), job.lab().equals(self), view.now(), rights)));
    }

    public boolean isForOperator() {
        return rights.isOperator;
    }

    public String lab() {
        return members.directory().lab();
    }

    public SlotCounts slots() {
        return slots;
    }

    public int borrowed() {
        return view.labs().stream()
                .mapToInt(lab -> lab.status().slotsBorrowed())
                .sum();
    }

    public long tasksWaiting() {
        return jobs.values().stream()
                .filter(JobRow::isActive)
                .mapToLong(job -> job.tasks().waiting())
                .sum();
    }

    public PeerView.Totals totals() {
        return view.totals();
    }

    /** All labs of the grid, this one first. */
    public List<LabRow> labs() {
        return grid.labs();
    }

    public List<LabRow> others() {
        return labs().subList(1, labs().size());
    }

    /** The loans between labs, largest first. */
    public List<LabRow.Loan> loans() {
        return grid.loans();
    }

    public List<WorkerRow> workers() {
        return Collections.unmodifiableList(workers);
    }

    /** Those that have not ended first, this lab's before others', and the latest first. */
    public List<JobRow> jobs() {
        return List.copyOf(jobs.values());
    }

    public Optional<JobRow> job(String id) {
        return Optional.ofNullable(jobs.get(id));
    }

    public List<Pool> pools() {
        return settings.poolNames().stream()
                .map(name -> settings.pools().stream()
                        .filter(pool -> pool.name().equals(name))
                        .findFirst()
                        .map(pool -> new Pool(name, rights.either(pool.rule().toString(), ""), pool.lends()))
                        .orElse(new Pool(name, "", true)))
                .toList();
    }

    public List<LabStatus.Resource> resources() {
        return view.resources().stream()
                .map(each -> new LabStatus.Resource(
                        each.name(),
                        each.capacity(),
                        each.used(),
                        each.problem().isEmpty() ? "" : rights.either(each.problem(), "its probe fails")))
                .toList();
    }

    /** The users in the order of joining. The argument has their use by their real names. */
    public List<UserRow> users(Map<String, Double> slotSeconds) {
        Map<String, List<JobRow>> jobsOf = jobs.values().stream()
                .filter(job -> job.own() && job.isActive())
                .collect(Collectors.groupingBy(JobRow::user));
        return members.users().entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .map(name -> {
                    List<JobRow> theirs = jobsOf.getOrDefault(rights.user(name), List.of());
                    LabRules.Allowance allowance = members.allowances().getOrDefault(name, LabRules.Allowance.USUAL);
                    return new UserRow(
                            rights.user(name),
                            allowance.share(),
                            allowance.limit() == Integer.MAX_VALUE ? null : allowance.limit(),
                            theirs.size(),
                            theirs.stream().mapToInt(JobRow::slotsHere).sum(),
                            theirs.stream().mapToInt(JobRow::slotsBorrowed).sum(),
                            theirs.stream()
                                    .mapToLong(job -> job.tasks().waiting())
                                    .sum(),
                            slotSeconds.getOrDefault(name, 0.0));
                })
                .toList();
    }

    /** What the worker itself states, as an expression would write it. */
    public Map<String, String> attributes(WorkerRow worker) {
        Map<String, String> shown = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Optional.ofNullable(connected.get(worker.id()))
                .ifPresent(found -> found.status().attributes().stream()
                        .filter(attribute -> rights.maySee(attribute.name()))
                        .forEach(attribute -> shown.put(attribute.name(), Texts.printable(attribute.literal()))));
        return shown;
    }

    public List<Failure> failures(WorkerRow worker) {
        return Optional.ofNullable(connected.get(worker.id())).map(WorkerView::failures).orElse(List.of()).stream()
                .map(failure -> new Failure(
                        view.now() - failure.time(),
                        jobs.containsKey(failure.job()) ? failure.job() : "",
                        job(failure.job()).map(JobRow::name).orElse("A past job"),
                        failure.task(),
                        failure.workersFault(),
                        rights.either(failure.cause(), "")))
                .toList();
    }

    public List<Attempt> attempts(JobRow job) {
        JobView known = view.jobs().stream()
                .filter(each -> each.key().equals(job.id()))
                .findFirst()
                .orElseThrow();
        Map<WorkerId, String> elsewhere = new HashMap<>();
        List<Attempt> attempts = new ArrayList<>();
        for (JobProgress.Span span : known.attempts()) {
            WorkerId site = span.site();
            boolean open = span.fate() == JobProgress.Fate.RUNNING;
            attempts.add(new Attempt(
                    span.task(),
                    site.lab().equals(self)
                            ? rights.worker(site.worker())
                            : elsewhere.computeIfAbsent(
                                    site, key -> rights.either(site.worker(), "Borrowed " + (elsewhere.size() + 1))),
                    labName(site.lab()),
                    span.slot(),
                    span.replica(),
                    span.from(),
                    open ? Math.max(span.from(), job.millisRun()) : span.until(),
                    open && !job.isActive() ? "stopped" : Texts.word(span.fate())));
        }
        return attempts;
    }

    public String labName(LabId lab) {
        return labNames.getOrDefault(
                lab.hex(), new MemberDirectory.Name(members.labs().getOrDefault(lab, "a lab"), true).marked());
    }
}
