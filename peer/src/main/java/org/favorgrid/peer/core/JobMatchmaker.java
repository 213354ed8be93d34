package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;

/** The jobs within reach, and their meeting with slots. Events only mark what is stale; {@link #settle} works it out once a turn. */
final class JobMatchmaker {
    /** Shares follow the ledger at most this often, and only once half the slots have finished a task. */
    private static final long REVIEW_MILLIS = 1_000;

    /** Jobs are owed other shares; a slot has come free; other labs are to be asked again. */
    boolean sharesStale;

    boolean slotsStale;
    boolean loansStale = true;

    final PageStatistics board;

    private final Identity self;
    private final SlotTable pool;
    private final NeighbourLabs labs;
    private final PeerOutbox outbox;
    private final Map<JobId, ActiveJob> jobs = new LinkedHashMap<>();
    private final Map<ActiveJob, BorrowedSlots> loans = new LinkedHashMap<>();
    private final Map<Object, Integer> jobsByClaimant = new HashMap<>();
    final WorkerMatchers matches = new WorkerMatchers();

    /** The cores that each task of a job takes, kept past its end for the attempts that are killed with it. */
    private final Map<JobId, Integer> wideJobs = new LruMap<>(4 * PeerCore.MAX_JOBS);

    /** Of this lab's jobs that have ended or are away, with attempts out that other labs may yet be credited for. */
    private final Map<JobId, FavorPricer> departed = new LruMap<>(PeerCore.MAX_JOBS);

    private long supplyWake = Long.MAX_VALUE;
    private List<ActiveJob> order = List.of();
    private boolean supplyStale;

    /** A worker may no longer match a job that holds a slot there. */
    private boolean leasesStale;

    private long lastReview;
    private int finishedSinceReview;
    private long wake = Long.MAX_VALUE;
    private long loansWake = Long.MAX_VALUE;

    JobMatchmaker(Identity self, SlotTable pool, NeighbourLabs labs, PeerOutbox outbox) {
        this.self = self;
        this.pool = pool;
        this.labs = labs;
        this.outbox = outbox;
        board = new PageStatistics(outbox);
    }

    Optional<ActiveJob> find(JobId id) {
        return Optional.ofNullable(jobs.get(id));
    }

    Collection<ActiveJob> jobs() {
        return jobs.values();
    }

    /** Only this lab's own jobs borrow. */
    Optional<BorrowedSlots> loansOf(ActiveJob job) {
        return Optional.ofNullable(loans.get(job));
    }

    Optional<FavorPricer> appraiserOfDeparted(JobId job) {
        return Optional.ofNullable(departed.get(job));
    }

    Collection<BorrowedSlots> loans() {
        return loans.values();
    }

    int cpusOf(JobId job) {
        return wideJobs.getOrDefault(job, 1);
    }

    void setClock(long seconds) {
        if (matches.tick(seconds)) {
            supplyChanged();
        }
    }

    void lost(ConnectedWorker host) {
        matches.forget(host);
        workersChanged();
    }

    /** Returns false if its user or lab has too many already. */
    boolean admit(ActiveJob job, long now) {
        if (jobsByClaimant.getOrDefault(job.claimant(), 0) == PeerCore.MAX_JOBS) {
            matches.release(job);
            return false;
        }
        if (job.shape().cpus() > 1) {
            wideJobs.put(job.id, job.shape().cpus());
        }
        jobsByClaimant.merge(job.claimant(), 1, Integer::sum);
        jobs.put(job.id, job);
        board.arrived(job, now);
        sharesStale |= job.demand.slots() + job.demand.spare() > 0;
        survey(List.of(job), now);
        pool.expect(job.id);
        if (job.own) {
            var borrowing = new BorrowedSlots(job, departed.remove(job.id), outbox, now);
            loans.put(job, borrowing);
            // This lab's own slots come first, so that nothing is borrowed that is to be had at home.
            allocate(now);
            labs.all().forEach(borrowing::review);
            labs.courtingStale = true;
        }
        return true;
    }

    void restate(ActiveJob job, Message.Demand demand) {
        // Beyond all that this lab has, more or less makes no difference here.
        int enough = pool.slots + job.borrowed;
        sharesStale |= Math.min(enough, demand.slots()) != Math.min(enough, job.demand.slots())
                || demand.spare() != job.demand.spare()
                || !demand.avoid().equals(job.demand.avoid());
        loansStale = true;
        job.demand = demand;
    }

    /** It has ended, or else its broker is away. */
    void leave(ActiveJob job, boolean ended, long now) {
        jobs.remove(job.id);
        board.left(job, now);
        matches.release(job);
        jobsByClaimant.computeIfPresent(job.claimant(), (claimant, count) -> count == 1 ? null : count - 1);
        if (ended) {
            pool.ended(job.id, now);
            pool.dropLeases(job, now);
        } else {
            pool.away(job, now);
        }
        if (job.own) {
            BorrowedSlots borrowing = requireNonNull(loans.remove(job));
            borrowing.close(ended ? new Message.Ended(job.id) : new Message.Away(job.id));
            borrowing
                    .appraiser()
                    .filter(appraiser -> appraiser.left(ended, now))
                    .ifPresent(appraiser -> departed.put(job.id, appraiser));
            labs.courtingStale |= ended;
        }
        sharesStale = true;
    }

    void leaveAll(Predicate<ActiveJob> which, boolean ended, long now) {
        jobs.values().stream().filter(which).toList().forEach(job -> leave(job, ended, now));
    }

    /** A lab has come, gone or changed. */
    void review(NeighbourLab lab) {
        loans.values().forEach(borrowing -> borrowing.review(lab));
        sharesStale |= !loans.isEmpty() && lab.link == null;
        labs.courtingStale = true;
    }

    void supplyChanged() {
        workersChanged();
        leasesStale = true;
    }

    /** One has come or gone, and the others are as they were. */
    void workersChanged() {
        supplyStale = true;
        sharesStale = true;
    }

    /** All that the jobs' surveys can tell of a worker. */
    List<Object> viewOf(ConnectedWorker host, long now) {
        List<Object> view = new ArrayList<>(List.of(host.condition.availability(), host.lendable));
        for (ActiveJob job : jobs.values()) {
            view.add(job.own || host.lendable ? job.exclusion(host, now) : Optional.empty());
        }
        return view;
    }

    void taskFinished(JobId id, AttemptResult result, long now) {
        ActiveJob job = jobs.get(id);
        if (job != null
                && job.learn(result)
                && pool.hosts.values().stream().anyMatch(host -> host.endsAt != SharePriority.NEVER)) {
            supplyChanged();
        }
        finishedSinceReview++;
        sharesStale |= finishedSinceReview >= pool.slots / 2 && now - lastReview >= REVIEW_MILLIS;
    }

    void settle(long now) {
        sharesStale |= pool.quotas.expire(pool.hosts.size(), now);
        if (supplyStale || now >= supplyWake) {
            if (leasesStale || now >= supplyWake) {
                jobs.values().forEach(job -> endUnmatchedLeases(job, now));
            }
            leasesStale = false;
            supplyStale = false;
            sharesStale = true;
            supplyWake = Long.MAX_VALUE;
            survey(jobs.values(), now);
        }
        if (sharesStale || slotsStale || pool.roomFreed || now >= wake || pool.hasSlotToHandOver()) {
            allocate(now);
        }
        pool.betweenTasks.clear();
        if (loansStale || now >= loansWake) {
            loansStale = false;
            loans.keySet().forEach(this::tellQuota);
            loans.values().forEach(borrowing -> borrowing.askAgain(now));
            loansWake = loans.values().stream()
                    .mapToLong(BorrowedSlots::nextWake)
                    .min()
                    .orElse(Long.MAX_VALUE);
            labs.announce(
                    borrowers().mapToLong(ActiveJob::unmet).sum(),
                    Math.min(pool.slotsOnOffer, labs.policy().mostLent()));
        }
        if (labs.courtingStale) {
            labs.court(borrowers().findAny().isPresent(), offered() > 0);
        }
    }

    long nextWake() {
        return Math.min(Math.min(wake, loansWake), Math.min(supplyWake, pool.quotas.nextWake()));
    }

    private void allocate(long now) {
        if (sharesStale || now >= wake) {
            order = new FairShareCalculator(pool.quotas, now).assign(jobs.values(), pool.slots, offered());
            lastReview = now;
            finishedSinceReview = 0;
        }
        wake = new SlotAllocator(pool, jobs, order, labs::rank, labs.policy().mostLent(), now).run();
        sharesStale = false;
        slotsStale = false;
        pool.roomFreed = false;
        loansStale = true;
        tellOfRivals(now);
    }

    private void tellOfRivals(long now) {
        // Two are enough to tell any job whether another has slots here.
        List<JobId> holders = Stream.concat(
                        jobs.values().stream()
                                .filter(job -> !job.held.isEmpty())
                                .map(job -> job.id),
                        pool.lingering.stream().map(slot -> slot.occupant).filter(Objects::nonNull))
                .map(JobId::whole)
                .distinct()
                .limit(2)
                .toList();
        for (ActiveJob job : jobs.values()) {
            // Only a job that lacks slots is told, since the others have no wait to explain.
            if (job.want(now) > job.held.size()
                    && job.hasRivals != holders.stream().anyMatch(other -> !other.equals(job.id.whole()))) {
                job.hasRivals = !job.hasRivals;
                tellSupply(job, requireNonNull(job.told).holds());
            }
        }
    }

    private void endUnmatchedLeases(ActiveJob job, long now) {
        job.held.stream().filter(slot -> !job.matches(slot.host, now)).toList().forEach(slot -> pool.revoke(slot, now));
    }

    /** Looks at the workers for these jobs, and tells each job what has changed. */
    private void survey(Collection<ActiveJob> which, long now) {
        Map<List<Object>, WorkerSupply> alike = new HashMap<>();
        Set<String> blaming = pool.hosts.values().stream()
                .filter(host -> !host.setAside.isEmpty())
                .flatMap(host -> host.setAside.keySet().stream())
                .collect(Collectors.toSet());
        for (ActiveJob job : which) {
            String owner = blaming.isEmpty() || !blaming.contains(job.id.owner()) ? "" : job.id.owner();
            job.survey = !job.own && labs.policy().mostLent() == 0
                    ? WorkerSupply.NOTHING
                    : alike.computeIfAbsent(
                            List.of(job.match, job.own, owner, job.taskMillis()),
                            key -> WorkerSupply.of(job, pool.hosts.values(), now));
            supplyWake = Math.min(supplyWake, job.survey.changesAt());

            tellSupply(job, job.inputsAmong(pool.cached));
        }
    }

    private void tellQuota(ActiveJob job) {
        if (!job.shape().uses().isEmpty() || !pool.quotas.rules.users().isEmpty()) {
            tellSupply(job, requireNonNull(job.told).holds());
        }
    }

    private void tellSupply(ActiveJob job, List<Blob> holds) {
        Optional<ExclusionReason> impossible = pool.quotas.impossible(job);
        WorkerSupply survey = impossible.isPresent() ? WorkerSupply.NOTHING : job.survey;
        Optional<ExclusionReason> quota = impossible.or(() -> survey.slots() == 0
                ? Optional.empty()
                : pool.quotas
                        .obstacle(job)
                        .or(() -> job.hasRivals
                                ? Optional.of(new ExclusionReason(ExclusionReason.Cause.OTHER_JOBS, "", "", 0, 0, 0))
                                : Optional.empty()));
        var supply = new Message.Supply(
                job.id,
                self.lab(),
                self.name(),
                "",
                job.own
                        ? survey.slots()
                        : Math.min(
                                survey.slots(),
                                labs.policy().mostLent() / job.shape().cpus()),
                survey.workers(),
                survey.heldUp(),
                holds,
                Stream.concat(quota.stream(), survey.excluded().stream()).toList());
        if (!supply.equals(job.told)) {
            job.told = supply;
            outbox.send(job.link, supply);
        }
    }

    private Stream<ActiveJob> borrowers() {
        return loans.keySet().stream().filter(job -> !job.staysHome());
    }

    private int offered() {
        return Math.min(pool.lendableSlots, labs.policy().mostLent());
    }
}
