package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.peer.view.JobChange;
import org.favorgrid.peer.view.JobControls;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.peer.view.SavedJob;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobPriority;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.Message;

/**
 * This lab's jobs as their users and the operator know them, and what has been decided for each. A job enters with its
 * first demand. It stays while its broker is away, and leaves when it ends, or has been away for too long. One that is
 * interrupted stays only if it has {@link JobControls}, which the next run then gets.
 */
public final class JobQueue {
    /** How long a job without controls is listed while its broker is away. Workers keep its results as long. */
    private static final long AWAY_MILLIS = 3 * 86_400_000L;

    private static final long AWAY_WITH_CONTROLS_MILLIS = 90 * 86_400_000L;

    private final Identity self;
    private final JobMatchmaker matchmaker;
    private final SlotTable slotTable;
    private final NeighbourLabs labs;
    private final TurnAgenda agenda;
    private final PeerOutbox outbox;
    private final Map<QueueEntry.Key, QueueEntry> entries = new LinkedHashMap<>();

    /** Each user's jobs that have no broker, the longest away first. */
    private final Map<String, Set<QueueEntry>> away = new HashMap<>();

    private final Map<QueueEntry.Key, SavedJob> unsaved = new LinkedHashMap<>();

    JobQueue(
            Identity self,
            JobMatchmaker matchmaker,
            SlotTable slotTable,
            NeighbourLabs labs,
            TurnAgenda agenda,
            PeerOutbox outbox) {
        this.self = self;
        this.matchmaker = matchmaker;
        this.slotTable = slotTable;
        this.labs = labs;
        this.agenda = agenda;
        this.outbox = outbox;
    }

    /** Takes up what an earlier peer had saved, and from now on asks brokers to report, whether or not there are pages. */
    public void open(List<SavedJob> saved, long now) {
        matchmaker.statistics.askForReports();
        for (SavedJob job : saved) {
            QueueEntry entry = QueueEntry.of(job);
            entries.put(entry.key, entry);
            wentAway(entry, now);
        }
    }

    /** Returns what has changed since the last call, to be made durable. A job without controls need not be kept. */
    public List<SavedJob> takeChanges() {
        List<SavedJob> changes = List.copyOf(unsaved.values());
        unsaved.clear();
        return changes;
    }

    /** This lab's jobs in the order in which they came, and then other labs' that hold or want slots here. */
    public List<QueuedJob> list() {
        Map<JobId, Integer> unleased = new HashMap<>();
        for (WorkerSlot slot : slotTable.unleased.lingering()) {
            unleased.merge(
                    requireNonNull(slot.occupant()).whole(),
                    slot.booked() == null ? 0 : slot.booked().cpus(),
                    Integer::sum);
        }
        return Stream.concat(
                        entries.values().stream()
                                .filter(entry -> !entry.controls.cancelled())
                                .map(entry -> entry.row(self.name(), unleased.getOrDefault(entry.job, 0))),
                        matchmaker.statistics.jobs().stream()
                                .filter(job -> !job.lab().equals(self.lab())
                                        && (job.slotsHere() > 0
                                                || !job.hindrance().isEmpty()))
                                .map(this::otherLabsRow))
                .toList();
    }

    /** What has been decided for the user's job with that id, if it is in the queue. */
    public Optional<JobControls> controls(String user, String id) {
        return listed(user, id).map(entry -> entry.controls);
    }

    /** Changes the user's job with that id, and returns what now holds for it, unless it is not in the queue. */
    public Optional<JobControls> change(String user, String id, JobChange change, boolean byOperator, long now) {
        return listed(user, id).map(entry -> {
            JobControls changed = entry.controls.after(change, byOperator);
            if (changed.cancelled()) {
                matchmaker.cancel(entry.job, entry.sharedGroups, now);
            } else if (!changed.equals(entry.controls)) {
                set(entry, changed);
                entry.groups.forEach(group -> apply(entry, group, now));
                if (entry.groups.isEmpty() && changed.isHeld()) {
                    stopAttempts(entry);
                }
            }
            return changed;
        });
    }

    /** One of this lab's jobs has become active. */
    void arrived(ActiveJob group, long now) {
        QueueEntry entry = entries.computeIfAbsent(QueueEntry.Key.of(group.id), key -> new QueueEntry(group.id));
        SavedJob before = entry.saved();
        leaveAway(entry);
        entry.groups.add(group);
        entry.job = group.id.whole();
        entry.submitted = group.link.inProcess();
        entry.interrupted = false;
        noteReach(group);
        if (entry.controls.cancelled() && !group.link.equals(entry.cancelledLink)) {
            // Its user has run it again.
            set(entry, JobControls.NONE);
        } else if (entry.hasControls()) {
            if (!entry.saved().equals(before)) {
                set(entry, entry.controls);
            }
            apply(entry, group, now);
        }
    }

    /** Remembers whether the task group may go to other labs. */
    void noteReach(ActiveJob group) {
        QueueEntry entry = requireNonNull(entries.get(QueueEntry.Key.of(group.id)));
        entry.sharedGroups = Math.max(entry.sharedGroups, group.staysHome() ? 0 : group.id.part() + 1);
    }

    void left(ActiveJob group, long now) {
        QueueEntry entry = requireNonNull(entries.get(QueueEntry.Key.of(group.id)));
        entry.groups.remove(group);
        if (entry.groups.isEmpty()) {
            wentAway(entry, now);
        }
    }

    /** A broker has said that a task group is over, and the group has left. */
    void ended(JobId group) {
        find(group).filter(entry -> entry.groups.isEmpty()).ifPresent(entry -> {
            if (!entry.interrupted || !entry.hasControls() || entry.controls.cancelled()) {
                remove(entry);
            }
        });
    }

    void concluded(JobId job, JobProgress.State outcome) {
        find(job).ifPresent(entry -> entry.interrupted = outcome == JobProgress.State.INTERRUPTED);
    }

    void reported(JobId job, JobProgress progress) {
        find(job).ifPresent(entry -> {
            boolean renamed = !entry.name.equals(progress.name());
            entry.name = progress.name();
            entry.tasks = progress.tasks();
            entry.reason = progress.reason();
            if (renamed && entry.hasControls()) {
                set(entry, entry.controls);
            }
        });
    }

    /** The job is about to be cancelled. Its broker may be out of reach, so that is kept until it answers. */
    void cancelled(JobId job) {
        find(job).ifPresent(entry -> {
            entry.cancelledLink = entry.groups.isEmpty() ? null : entry.groups.get(0).link;
            set(entry, JobControls.CANCELLED);
        });
    }

    /** A run that had an earlier link is on this one now. */
    void reconnected(JobId job, LinkEndpoint link) {
        find(job).ifPresent(entry -> entry.cancelledLink = link);
    }

    /** A worker has connected with an attempt of this job, which a restarted peer may not know of. */
    void foundOn(ConnectedWorker worker, JobId job, long now) {
        if (!job.lab().equals(self.lab()) || !worker.worksFor(job)) {
            return;
        }
        QueueEntry entry = entries.get(QueueEntry.Key.of(job));
        if (entry == null) {
            entry = new QueueEntry(job);
            entries.put(entry.key, entry);
            wentAway(entry, now);
        } else if (entry.controls.cancelled()) {
            slotTable.jobEnded(job, now);
        } else if (entry.controls.isHeld()) {
            outbox.send(worker.link, new Message.Vacate(job));
        }
    }

    /** Forgets those of the jobs that pass the test and have no broker. */
    void forget(Predicate<JobId> which) {
        removeAway(entry -> which.test(entry.job));
    }

    void expire(long now) {
        removeAway(entry -> now - entry.awaySince > (entry.hasControls() ? AWAY_WITH_CONTROLS_MILLIS : AWAY_MILLIS));
    }

    private void apply(QueueEntry entry, ActiveJob group, long now) {
        BorrowedSlots loans = matchmaker.borrowingOf(group);
        if (entry.controls.cancelled()) {
            group.setOnHold(true);
            outbox.send(group.link, new Message.Cancelled());
            return;
        }
        if (entry.controls.isHeld() || group.isOnHold()) {
            outbox.send(group.link, new Message.Held(group.id, entry.controls.whyHeld(entry.key.id())));
        }
        boolean newlyHeld = entry.controls.isHeld() && !group.isOnHold();
        group.setOnHold(entry.controls.isHeld());
        if (newlyHeld) {
            slotTable.stop(group, now);
            loans.vacate();
        }
        if (!group.priority().equals(entry.controls.priority())) {
            group.prioritize(entry.controls.priority());
            loans.tellPriority();
        }
        agenda.request(TurnAgenda.Step.DIVIDE_SHARES);
        agenda.request(TurnAgenda.Step.REVIEW_GRID);
    }

    /** Stops the attempts of a job whose broker is away. A lab that is out of reach is told when the broker returns. */
    private void stopAttempts(QueueEntry entry) {
        slotTable.stopAttempts(job -> job.whole().equals(entry.job));
        for (int part = 0; part < entry.sharedGroups; part++) {
            var vacate = new Message.Vacate(new JobId(self.lab(), entry.job.user(), entry.job.token(), part));
            labs.all().stream()
                    .filter(NeighbourLab::sendsTo)
                    .flatMap(lab -> Stream.ofNullable(lab.link()))
                    .forEach(link -> outbox.send(link, vacate));
        }
    }

    private QueuedJob otherLabsRow(JobView job) {
        return new QueuedJob(
                job.key(),
                labs.find(job.lab()).map(NeighbourLab::name).orElse(job.lab().hex()),
                job.user(),
                "",
                QueuedJob.OTHER_LAB,
                job.slotsHere() > 0 ? "running" : "waiting",
                JobPriority.USUAL,
                0,
                0,
                job.slotsHere(),
                0,
                job.hindrance());
    }

    private Optional<QueueEntry> listed(String user, String id) {
        return Optional.ofNullable(entries.get(new QueueEntry.Key(user, id)))
                .filter(entry -> !entry.controls.cancelled());
    }

    private Optional<QueueEntry> find(JobId job) {
        return Optional.ofNullable(entries.get(QueueEntry.Key.of(job))).filter(entry -> entry.job.equals(job.whole()));
    }

    private void set(QueueEntry entry, JobControls controls) {
        entry.controls = controls;
        unsaved.put(entry.key, entry.saved());
    }

    /** Past the limit, the user's job that has been away longest is forgotten, unless an operator has set something for it. */
    private void wentAway(QueueEntry entry, long now) {
        entry.awaySince = now;
        Set<QueueEntry> usersJobs = away.computeIfAbsent(entry.key.user(), user -> new LinkedHashSet<>());
        usersJobs.add(entry);
        if (usersJobs.size() > PeerCore.MAX_JOBS) {
            remove(usersJobs.stream()
                    .filter(old -> !old.controls.heldByOperator()
                            && old.controls.priority().operator() == 0)
                    .findFirst()
                    .orElse(entry));
        }
    }

    private void leaveAway(QueueEntry entry) {
        away.computeIfPresent(entry.key.user(), (user, jobs) -> jobs.remove(entry) && jobs.isEmpty() ? null : jobs);
    }

    private void removeAway(Predicate<QueueEntry> which) {
        away.values().stream().flatMap(Set::stream).filter(which).toList().forEach(this::remove);
    }

    private void remove(QueueEntry entry) {
        entries.remove(entry.key);
        leaveAway(entry);
        if (entry.hasControls()) {
            set(entry, JobControls.NONE);
        }
    }
}
