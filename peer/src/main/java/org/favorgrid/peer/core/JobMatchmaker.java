package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.core.TurnAgenda.Step;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;

/**
 * Holds the active jobs, and finds them slots in this lab and in others. Events request steps on the
 * {@link TurnAgenda}, and {@link #schedule} takes those steps once a turn.
 */
final class JobMatchmaker {
    /** Shares follow the ledger at most this often, and only once half the slots have finished a task. */
    private static final long REVIEW_MILLIS = 1_000;

    /** A survey may send each job a message, so the next waits a millisecond for each job, in steps of this many. */
    private static final long SURVEY_PAUSE_STEP = 100;

    private static final long MAX_SURVEY_PAUSE_MILLIS = 5_000;

    final PageStatistics statistics;
    final UsageMeter usage;
    final WorkerMatchers matchers;
    final JobQueue queue;
    final LenderSearch search;
    final UnclaimedJobs unclaimed;

    private final SlotTable slotTable;
    private final NeighbourLabs labs;
    private final TurnAgenda agenda;
    private final PeerOutbox outbox;
    final SupplyReporter supply;
    private final Map<JobId, ActiveJob> jobs = new LinkedHashMap<>();
    private final Map<ActiveJob, BorrowedSlots> loans = new LinkedHashMap<>();
    private final Map<Object, Integer> jobsByClaimant = new LinkedHashMap<>();

    /** The cores of each task, for jobs that take several. It outlives a job, for the attempts that are killed with it. */
    private final Map<JobId, Integer> wideJobs = new LruMap<>(PeerCore.MAX_JOBS);

    /** The pricers of this lab's jobs that have left with attempts out, for which other labs may yet be credited. */
    private final Map<JobId, FavorPricer> departed = new LruMap<>(PeerCore.MAX_JOBS_OF_A_LAB);

    /** The jobs in the order in which they are served, as of when the shares were last worked out. */
    private List<ActiveJob> order = List.of();

    /** This lab's jobs that have arrived in this turn, and have not asked other labs yet. */
    private final Set<BorrowedSlots> arrivals = new LinkedHashSet<>();

    private long nextSurvey = Long.MIN_VALUE;
    private long lastReview;
    private int finishedSinceReview;

    JobMatchmaker(Identity self, SlotTable slotTable, NeighbourLabs labs, TurnAgenda agenda, PeerOutbox outbox) {
        this.slotTable = slotTable;
        this.labs = labs;
        this.agenda = agenda;
        this.outbox = outbox;
        matchers = new WorkerMatchers(slotTable.index);
        queue = new JobQueue(self, this, slotTable, labs, agenda, outbox);
        supply = new SupplyReporter(self, slotTable, labs, outbox);
        statistics = new PageStatistics(outbox);
        usage = new UsageMeter(self.lab());
        search = new LenderSearch(self.lab(), labs, this);
        unclaimed = new UnclaimedJobs(labs, slotTable, this, outbox);
    }

    Optional<ActiveJob> find(JobId id) {
        return Optional.ofNullable(jobs.get(id));
    }

    Collection<ActiveJob> jobs() {
        return Collections.unmodifiableCollection(jobs.values());
    }

    /** Only this lab's own jobs borrow. */
    Optional<BorrowedSlots> loansOf(ActiveJob job) {
        BorrowedSlots borrowing = loans.get(job);
        if (borrowing != null && !arrivals.isEmpty() && arrivals.remove(borrowing)) {
            // The job has business with other labs in the turn in which it arrived.
            search.lenders().forEach(borrowing::review);
        }
        return Optional.ofNullable(borrowing);
    }

    /** As {@link #loansOf}, for one of this lab's jobs, and without asking other labs before its time. */
    BorrowedSlots borrowingOf(ActiveJob job) {
        return requireNonNull(loans.get(job));
    }

    Collection<BorrowedSlots> loans() {
        return loans.values();
    }

    /** This lab's jobs that may go to other labs. */
    Stream<ActiveJob> borrowers() {
        return loans.keySet().stream().filter(job -> !job.staysHome());
    }

    /** The other labs that have jobs here. */
    List<NeighbourLab> borrowingLabs() {
        return jobsByClaimant.keySet().stream()
                .filter(NeighbourLab.class::isInstance)
                .map(NeighbourLab.class::cast)
                .toList();
    }

    Optional<FavorPricer> pricerOfDeparted(JobId job) {
        return Optional.ofNullable(departed.get(job));
    }

    /** How many cores this lab's jobs hold in another lab. */
    int cpusBorrowedFrom(NeighbourLab lab) {
        return loans.values().stream()
                .mapToInt(borrowing -> borrowing.cpusAt(lab))
                .sum();
    }

    int cpusPerTask(JobId job) {
        return wideJobs.getOrDefault(job, 1);
    }

    void setClock(long seconds) {
        if (matchers.tick(seconds)) {
            agenda.matchesChanged();
        }
    }

    /** Returns false if its user or lab has too many jobs already. */
    boolean admit(ActiveJob job, long now) {
        if (jobsByClaimant.getOrDefault(job.claimant(), 0)
                == (job.own ? PeerCore.MAX_JOBS : PeerCore.MAX_JOBS_OF_A_LAB)) {
            matchers.release(job);
            return false;
        }
        if (job.shape().cpus() > 1) {
            wideJobs.put(job.id, job.shape().cpus());
        }
        jobsByClaimant.merge(job.claimant(), 1, Integer::sum);
        jobs.put(job.id, job);
        job.keepHome(job.own && labs.homeOnly().covers(job.id.user()));
        statistics.arrived(job, now);
        agenda.requestIf(job.demand().slots() + job.demand().spare() > 0, Step.DIVIDE_SHARES);
        agenda.requestAt(Step.CHECK_LEASES, supply.survey(List.of(job), now));
        slotTable.jobArrived(job.id);
        if (job.own) {
            var borrowing = new BorrowedSlots(job, departed.remove(job.id), outbox, now);
            loans.put(job, borrowing);
            arrivals.add(borrowing);
            queue.arrived(job, now);
            unclaimed.arrived(job.id);
            search.jobArrived(job, now);
            borrowing.tellOfOtherLabs("", search.isNeeded(), now);
        }
        agenda.request(Step.REVIEW_GRID);
        return true;
    }

    void restate(ActiveJob job, Message.Demand demand) {
        Message.Demand before = job.demand();
        // Beyond all that this lab has, more or less makes no difference here.
        int enough = slotTable.openSlots() + job.borrowed();
        agenda.requestIf(
                Math.min(enough, demand.slots()) != Math.min(enough, before.slots())
                        || demand.spare() != before.spare()
                        || !demand.avoid().equals(before.avoid()),
                Step.DIVIDE_SHARES);
        agenda.request(Step.ASK_LENDERS);
        job.restate(demand);
    }

    /** Removes a job that has ended, or whose broker is away. */
    void leave(ActiveJob job, boolean ended, long now) {
        jobs.remove(job.id);
        statistics.left(job, ended, now);
        matchers.release(job);
        jobsByClaimant.computeIfPresent(job.claimant(), (claimant, count) -> count == 1 ? null : count - 1);
        slotTable.jobLeft(job, ended, now);
        usage.jobLeft(job.id, now);
        if (job.own) {
            BorrowedSlots borrowing = loansOf(job).orElseThrow();
            loans.remove(job);
            queue.left(job, now);
            borrowing.close(ended ? new Message.Ended(job.id) : new Message.Away(job.id));
            borrowing
                    .pricer()
                    .filter(pricer -> pricer.left(ended, now))
                    .ifPresent(pricer -> departed.put(job.id, pricer));
            if (ended) {
                unclaimed.ended(job.id);
            }
        }
        agenda.request(Step.DIVIDE_SHARES);
    }

    /** Ends one of this lab's jobs, whether it is active or away. Other labs may have its task groups below that number. */
    void cancel(JobId id, int sharedGroups, long now) {
        List<ActiveJob> groups =
                List.copyOf(statistics.find(id).map(JobStatistics::groups).orElse(List.of()));
        statistics.concluded(id, JobProgress.State.CANCELLED, now);
        queue.cancelled(id);
        for (ActiveJob group : groups) {
            outbox.send(group.link, new Message.Cancelled());
            leave(group, true, now);
        }
        if (groups.isEmpty()) {
            slotTable.endJobs(job -> job.whole().equals(id), now);
            for (int part = 0; part < sharedGroups; part++) {
                unclaimed.ended(new JobId(id.lab(), id.user(), id.token(), part));
            }
            agenda.request(Step.DIVIDE_SHARES);
        }
    }

    void leaveAll(Predicate<ActiveJob> which, boolean ended, long now) {
        jobs.values().stream().filter(which).toList().forEach(job -> leave(job, ended, now));
    }

    /** A lab has come, gone or changed. */
    void labChanged(NeighbourLab lab) {
        search.labChanged(lab);
        if (search.lenders().contains(lab)) {
            loans.values().forEach(borrowing -> borrowing.review(lab));
            agenda.requestIf(!loans.isEmpty() && !lab.obstacle().isEmpty(), Step.DIVIDE_SHARES);
        }
        agenda.requestIf(!loans.isEmpty() || lab.link() != null, Step.REVIEW_GRID);
    }

    /** A lab that was told of one of this lab's jobs has granted or taken back a slot, or said what it could offer. */
    void lenderAnswered(ActiveJob job, NeighbourLab lab, Message message, long now) {
        int wantedHere = Math.min(slotTable.openSlots(), job.want(now));
        requireNonNull(loans.get(job)).received(lab, message);
        search.lenderAnswered(job, lab, message, now);
        agenda.requestIf(
                Math.min(slotTable.openSlots(), job.want(now)) != wantedHere
                        || job.demand().spare() > 0,
                Step.DIVIDE_SHARES);
        agenda.request(Step.ASK_LENDERS);
    }

    void taskFinished(ConnectedWorker worker, JobId id, AttemptResult result, long now) {
        statistics.finished(worker, id, result, now);
        ActiveJob job = jobs.get(id);
        if (job != null && job.time.learn(result)) {
            agenda.requestIf(job.own, Step.ASK_LENDERS);
            if (slotTable.index.alikeFor(ResourceRequest.PLAIN).all().stream()
                    .map(WorkerGroups.Group::sample)
                    .anyMatch(
                            each -> each.endsAt != SharePriority.NEVER || each.maxTaskMillis(job) != Long.MAX_VALUE)) {
                agenda.matchesChanged();
            }
        }
        finishedSinceReview++;
        agenda.requestIf(
                finishedSinceReview >= slotTable.openSlots() / 2 && now - lastReview >= REVIEW_MILLIS,
                Step.DIVIDE_SHARES);
    }

    /** Takes the steps that are due. A step may request those that come after it. */
    void schedule(long now) {
        agenda.requestIf(slotTable.quotas.expire(slotTable.workers().size(), now), Step.DIVIDE_SHARES);
        if (agenda.isDue(Step.CHECK_LEASES, now)) {
            jobs.values().forEach(job -> revokeUnmatchedLeases(job, now));
            agenda.request(Step.SURVEY_WORKERS);
        }
        if (agenda.isDue(Step.SURVEY_WORKERS, now)) {
            surveyWorkers(now);
        }
        if (agenda.isDue(Step.DIVIDE_SHARES, now)
                || agenda.isDue(Step.ALLOCATE_SLOTS, now)
                || slotTable.hasSlotToHandOver()) {
            allocate(now);
        }
        slotTable.turnEnded(now);
        // This lab's own slots came first, so that nothing is borrowed that is to be had at home.
        arrivals.forEach(borrowing -> search.lenders().forEach(borrowing::review));
        agenda.requestIf(!arrivals.isEmpty(), Step.ASK_LENDERS);
        arrivals.clear();
        if (agenda.isDue(Step.ASK_LENDERS, now)) {
            askLenders(now);
        }
    }

    long nextWake() {
        return Math.min(agenda.nextWake(), slotTable.quotas.nextWake());
    }

    private void revokeUnmatchedLeases(ActiveJob job, long now) {
        job.held().stream()
                .filter(slot -> !job.matches(slot.worker, now))
                .toList()
                .forEach(slot -> {
                    slotTable.revoke(slot, now);
                    agenda.request(Step.DIVIDE_SHARES);
                });
    }

    private void surveyWorkers(long now) {
        agenda.done(Step.CHECK_LEASES);
        agenda.done(Step.SURVEY_WORKERS);
        if (now < nextSurvey) {
            agenda.requestAt(Step.CHECK_LEASES, nextSurvey);
            return;
        }
        nextSurvey = now + Math.min(MAX_SURVEY_PAUSE_MILLIS, jobs.size() / SURVEY_PAUSE_STEP * SURVEY_PAUSE_STEP);
        agenda.requestAt(Step.CHECK_LEASES, supply.survey(jobs.values(), now));
        agenda.request(Step.DIVIDE_SHARES);
    }

    private void allocate(long now) {
        if (agenda.isDue(Step.DIVIDE_SHARES, now)) {
            order = new FairShareCalculator(slotTable.quotas, slotTable.openSlots(), now)
                    .assign(jobs.values(), offered());
            lastReview = now;
            finishedSinceReview = 0;
        }
        long nextPass = new SlotAllocator(
                        slotTable, jobs, order, labs::rank, labs.policy().maxLent(), now)
                .run();
        agenda.done(Step.DIVIDE_SHARES);
        agenda.done(Step.ALLOCATE_SLOTS);
        agenda.requestAt(Step.DIVIDE_SHARES, nextPass);
        agenda.request(Step.ASK_LENDERS);
        supply.tellOfRivals(jobs.values(), now);
    }

    private void askLenders(long now) {
        agenda.done(Step.ASK_LENDERS);
        loans.keySet().forEach(supply::tellOfQuotas);
        for (BorrowedSlots borrowing : loans.values()) {
            borrowing.askAgain(now);
            agenda.requestAt(Step.ASK_LENDERS, borrowing.nextWake());
        }
        agenda.request(Step.REVIEW_GRID);
    }

    private int offered() {
        return Math.min(slotTable.lendableSlots(), labs.policy().maxLent());
    }
}
