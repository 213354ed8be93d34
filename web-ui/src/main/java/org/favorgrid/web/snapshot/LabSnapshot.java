package org.favorgrid.web.snapshot;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.members.MemberDirectory;
import org.favorgrid.peer.reach.ReachReport;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.peer.view.SlotCounts;
import org.favorgrid.peer.view.WorkerView;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.web.access.JobLinks;
import org.favorgrid.web.access.Viewer;

/**
 * The lab at one moment, as one kind of viewer, or one user, may see it. It never changes, and the pages are made from it
 * and from the history.
 */
public final class LabSnapshot {
    /** The rule is empty for viewers, and where there is none. */
    public record Pool(String name, String rule, boolean lends) {}

    /** A failed attempt on a worker. */
    public record Failure(
            long millisAgo,
            String jobId,
            String jobAddress,
            String job,
            int task,
            boolean workersFault,
            String cause) {}

    private final PeerSettings settings;
    private final PeerView view;
    private final MemberSnapshot members;
    private final ViewerRights rights;
    private final GridLoans grid;
    private final SlotCounts slots;
    private final Map<String, String> labNames = new HashMap<>();
    private final List<WorkerRow> workers = new ArrayList<>();
    private final Map<Integer, WorkerView> connected = new HashMap<>();
    private final JobList jobs;

    LabSnapshot(
            LabId self,
            PeerSettings settings,
            PeerView view,
            ReachReport reach,
            List<JobView> past,
            MemberSnapshot members,
            JobLinks links,
            ViewerRights rights) {
        this.settings = settings;
        this.view = view;
        this.members = members;
        this.rights = rights;
        slots = view.slots();
        grid = GridLoans.of(self, view, reach, members, rights);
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
        jobs = new JobList(self, view, past, this::labName, links, rights);
    }

    public Viewer viewer() {
        return rights.viewer;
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
        return jobs().stream()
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

    /** Whether the operator keeps all of the lab's jobs at home. */
    public boolean keepsJobsHome() {
        return members.homeOnly().everyone();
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
        return jobs.all();
    }

    public JobList jobList() {
        return jobs;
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
        Map<String, List<JobRow>> jobsOf =
                jobs().stream().filter(job -> job.own() && job.isActive()).collect(Collectors.groupingBy(JobRow::user));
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
                            members.homeOnly().covers(name),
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
                        jobs.find(failure.job()).map(JobRow::id).orElse(""),
                        jobs.find(failure.job()).map(JobRow::address).orElse(""),
                        jobs.find(failure.job()).map(JobRow::name).orElse("A past job"),
                        failure.task(),
                        failure.workersFault(),
                        jobs.rightsTo(failure.job()).either(failure.cause(), "")))
                .toList();
    }

    public String labName(LabId lab) {
        return labNames.getOrDefault(
                lab.hex(), new MemberDirectory.Name(members.labs().getOrDefault(lab, "a lab"), true).marked());
    }
}
