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
import org.favorgrid.peer.ledger.Appraiser;
import org.favorgrid.peer.sharing.Rank;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Exclusion;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Lru;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Result;

/** The jobs within reach, and their meeting with slots. Events only mark what is stale; {@link #settle} works it out once a turn. */
final class Market {
    /** Shares follow the ledger at most this often, and only once half the slots have finished a task. */
    private static final long REVIEW_MILLIS = 1_000;

    /** Jobs are owed other shares; a slot has come free; other labs are to be asked again. */
    boolean sharesStale;

    boolean slotsStale;
    boolean loansStale = true;

    final Board board;

    private final Identity self;
    private final Pool pool;
    private final Labs labs;
    private final Outbox outbox;
    private final Map<JobId, Job> jobs = new LinkedHashMap<>();
    private final Map<Job, Loans> loans = new LinkedHashMap<>();
    private final Map<Object, Integer> jobsByClaimant = new HashMap<>();
    final Matches matches = new Matches();

    /** The cores that each task of a job takes, kept past its end for the attempts that are killed with it. */
    private final Map<JobId, Integer> wideJobs = new Lru<>(4 * PeerCore.MOST_JOBS);

    /** Of this lab's jobs that have ended or are away, with attempts out that other labs may yet be credited for. */
    private final Map<JobId, Appraiser> departed = new Lru<>(PeerCore.MOST_JOBS);

    private long supplyWake = Long.MAX_VALUE;
    private List<Job> order = List.of();
    private boolean supplyStale;

    /** A worker may no longer match a job that holds a slot there. */
    private boolean leasesStale;

    private long lastReview;
    private int finishedSinceReview;
    private long wake = Long.MAX_VALUE;
    private long loansWake = Long.MAX_VALUE;

    Market(Identity self, Pool pool, Labs labs, Outbox outbox) {
        this.self = self;
        this.pool = pool;
        this.labs = labs;
        this.outbox = outbox;
        board = new Board(outbox);
    }

    Optional<Job> find(JobId id) {
        return Optional.ofNullable(jobs.get(id));
    }

    Collection<Job> jobs() {
        return jobs.values();
    }

    /** Only this lab's own jobs borrow. */
    Optional<Loans> loansOf(Job job) {
        return Optional.ofNullable(loans.get(job));
    }

    Optional<Appraiser> appraiserOfDeparted(JobId job) {
        return Optional.ofNullable(departed.get(job));
    }

    Collection<Loans> loans() {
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

    void lost(Host host) {
        matches.forget(host);
        workersChanged();
    }

    /** Returns false if its user or lab has too many already. */
    boolean admit(Job job, long now) {
        if (jobsByClaimant.getOrDefault(job.claimant(), 0) == PeerCore.MOST_JOBS) {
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
            var borrowing = new Loans(job, departed.remove(job.id), outbox, now);
            loans.put(job, borrowing);
            // This lab's own slots come first, so that nothing is borrowed that is to be had at home.
            allocate(now);
            labs.all().forEach(borrowing::review);
            labs.courtingStale = true;
        }
        return true;
    }

    void restate(Job job, Message.Demand demand) {
        // Beyond all that this lab has, more or less makes no difference here.
        int enough = pool.slots + job.borrowed;
        sharesStale |= Math.min(enough, demand.slots()) != Math.min(enough, job.demand.slots())
                || demand.spare() != job.demand.spare()
                || !demand.avoid().equals(job.demand.avoid());
        loansStale = true;
        job.demand = demand;
    }

    /** It has ended, or else its broker is away. */
    void leave(Job job, boolean ended, long now) {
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
            Loans borrowing = requireNonNull(loans.remove(job));
            borrowing.close(ended ? new Message.Ended(job.id) : new Message.Away(job.id));
            borrowing
                    .appraiser()
                    .filter(appraiser -> appraiser.left(ended, now))
                    .ifPresent(appraiser -> departed.put(job.id, appraiser));
            labs.courtingStale |= ended;
        }
        sharesStale = true;
    }

    void leaveAll(Predicate<Job> which, boolean ended, long now) {
        jobs.values().stream().filter(which).toList().forEach(job -> leave(job, ended, now));
    }

    /** A lab has come, gone or changed. */
    void review(Neighbour lab) {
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
    List<Object> viewOf(Host host, long now) {
        List<Object> view = new ArrayList<>(List.of(host.condition.availability(), host.lendable));
        for (Job job : jobs.values()) {
            view.add(job.own || host.lendable ? job.exclusion(host, now) : Optional.empty());
        }
        return view;
    }

    void taskFinished(JobId id, Result result, long now) {
        Job job = jobs.get(id);
        if (job != null
                && job.learn(result)
                && pool.hosts.values().stream().anyMatch(host -> host.endsAt != Rank.NEVER)) {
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
            loansWake = loans.values().stream().mapToLong(Loans::nextWake).min().orElse(Long.MAX_VALUE);
            labs.announce(
                    borrowers().mapToLong(Job::unmet).sum(),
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
            order = new Entitlements(pool.quotas, now).assign(jobs.values(), pool.slots, offered());
            lastReview = now;
            finishedSinceReview = 0;
        }
        wake = new Allocator(pool, jobs, order, labs::rank, labs.policy().mostLent(), now).run();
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
        for (Job job : jobs.values()) {
            // Only a job that lacks slots is told, since the others have no wait to explain.
            if (job.want(now) > job.held.size()
                    && job.hasRivals != holders.stream().anyMatch(other -> !other.equals(job.id.whole()))) {
                job.hasRivals = !job.hasRivals;
                tellSupply(job, requireNonNull(job.told).holds());
            }
        }
    }

    private void endUnmatchedLeases(Job job, long now) {
        job.held.stream().filter(slot -> !job.matches(slot.host, now)).toList().forEach(slot -> pool.revoke(slot, now));
    }

    /** Looks at the workers for these jobs, and tells each job what has changed. */
    private void survey(Collection<Job> which, long now) {
        Map<List<Object>, Survey> alike = new HashMap<>();
        Set<String> blaming = pool.hosts.values().stream()
                .filter(host -> !host.setAside.isEmpty())
                .flatMap(host -> host.setAside.keySet().stream())
                .collect(Collectors.toSet());
        for (Job job : which) {
            String owner = blaming.isEmpty() || !blaming.contains(job.id.owner()) ? "" : job.id.owner();
            job.survey = !job.own && labs.policy().mostLent() == 0
                    ? Survey.NOTHING
                    : alike.computeIfAbsent(
                            List.of(job.match, job.own, owner, job.taskMillis()),
                            key -> Survey.of(job, pool.hosts.values(), now));
            supplyWake = Math.min(supplyWake, job.survey.changesAt());

            tellSupply(job, job.inputsAmong(pool.cached));
        }
    }

    private void tellQuota(Job job) {
        if (!job.shape().uses().isEmpty() || !pool.quotas.rules.users().isEmpty()) {
            tellSupply(job, requireNonNull(job.told).holds());
        }
    }

    private void tellSupply(Job job, List<Blob> holds) {
        Optional<Exclusion> impossible = pool.quotas.impossible(job);
        Survey survey = impossible.isPresent() ? Survey.NOTHING : job.survey;
        Optional<Exclusion> quota = impossible.or(() -> survey.slots() == 0
                ? Optional.empty()
                : pool.quotas
                        .obstacle(job)
                        .or(() -> job.hasRivals
                                ? Optional.of(new Exclusion(Exclusion.Cause.OTHER_JOBS, "", "", 0, 0, 0))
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

    private Stream<Job> borrowers() {
        return loans.keySet().stream().filter(job -> !job.staysHome());
    }

    private int offered() {
        return Math.min(pool.lendableSlots, labs.policy().mostLent());
    }
}
