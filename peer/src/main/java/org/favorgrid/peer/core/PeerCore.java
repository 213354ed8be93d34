package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.peer.ledger.Appraiser;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.peer.sharing.Policy;
import org.favorgrid.peer.sharing.Rank;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Report;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.Site;

/**
 * The peer as one state machine. Events go in through its methods, and {@link #drain} ends a turn and returns what
 * to do. It checks that each sender speaks only for itself, and leaves the rest to its parts.
 */
public final class PeerCore {
    /** Jobs at once from one user, or from one other lab. */
    public static final int MOST_JOBS = 1000;

    /** Shares follow the ledger at most this often, and only once half the slots have finished a task. */
    private static final long REVIEW_MILLIS = 1_000;

    /** How long a job that left a slot unused gets no more. */
    private static final long REST_MILLIS = 5_000;

    private final Identity self;
    private final Ledger ledger;
    private final Outbox outbox = new Outbox();
    private final Pool pool;
    private final Relay relay;
    private final Map<LabId, Neighbour> labs = new LinkedHashMap<>();
    private final Map<JobId, Job> jobs = new LinkedHashMap<>();
    private final Map<Job, Loans> loans = new LinkedHashMap<>();
    private final Map<String, Integer> jobsByUser = new HashMap<>();
    private final Set<Endpoint> links = new HashSet<>();

    /** What each link has said of the job that it is about to state a demand for. */
    private final Map<Endpoint, Message.Inputs> announcedInputs = new HashMap<>();

    private Policy policy;
    private Predicate<JobId> unwelcome = job -> false;
    private Effect.Announce announced = new Effect.Announce(-1, -1);
    private boolean sharesStale;
    private boolean supplyStale;
    private boolean loansStale = true;
    private boolean courtingStale;
    private boolean slotsStale;
    private long lastReview;
    private int finishedSinceReview;
    private List<Job> order = List.of();
    private long wake = Long.MAX_VALUE;
    private long loansWake = Long.MAX_VALUE;

    /** The epoch must be higher at each start. */
    public PeerCore(Identity self, long epoch, Ledger ledger, Policy policy) {
        this.self = self;
        this.ledger = ledger;
        this.policy = policy;
        pool = new Pool(epoch, outbox);
        relay = new Relay(self.lab(), epoch, pool, this::enter, outbox);
    }

    /** Partners are named in the settings, so which labs they are can change as labs join. */
    public void policy(Policy changed) {
        policy = changed;
        labs.values().forEach(this::rerank);
        supplyStale = true;
        sharesStale = true;
    }

    /** Adds a lab of the grid, or updates it. */
    public void know(LabId id, String name, boolean accepted) {
        Neighbour lab = labs.computeIfAbsent(id, key -> new Neighbour(id, name));
        lab.name = name;
        lab.accepted = accepted;
        rerank(lab);
        review(lab);
    }

    /** What a lab announced, or that it is no longer heard. Running work does not depend on it. */
    public void heard(LabId id, boolean present, int slotsWanted, int slotsOffered) {
        Neighbour lab = labs.get(id);
        if (lab != null) {
            lab.heard = present;
            lab.slotsWanted = slotsWanted;
            lab.slotsOffered = slotsOffered;
            if (lab.link == null) {
                review(lab);
            }
        }
    }

    public void unreachable(LabId id, String problem) {
        Neighbour lab = labs.get(id);
        if (lab != null && lab.link == null) {
            lab.problem = problem;
            review(lab);
        }
    }

    public void opened(Endpoint link, long now) {
        links.add(link);
        if (!link.who().lab().equals(self.lab())) {
            Neighbour lab = labs.get(link.who().lab());
            if (lab == null || link.who().role() != Role.PEER) {
                refuse(link, "only a member lab's peer may link to another lab", now);
                return;
            }
            if (lab.link != null) {
                drop(lab.link, "a newer link replaced this one", now);
            }
            lab.link = link;
            lab.problem = "";
            lab.endedMeanwhile.stream()
                    .filter(job -> !jobs.containsKey(job))
                    .forEach(job -> outbox.send(link, new Message.Ended(job)));
            lab.endedMeanwhile.clear();
            review(lab);
        }
    }

    public void closed(Endpoint link, long now) {
        if (!links.remove(link)) {
            return;
        }
        announcedInputs.remove(link);
        Neighbour lab = labs.get(link.who().lab());
        if (lab != null && link.equals(lab.link)) {
            lab.link = null;
            review(lab);
        }
        hostAt(link).ifPresent(this::lose);
        if (link.who().role() != Role.WORKER) {
            jobs.values().stream().filter(job -> job.link.equals(link)).toList().forEach(job -> leave(job, false, now));
        }
    }

    /** Closes a link, and forgets at once all that depended on it. */
    public void refuse(Endpoint link, String reason, long now) {
        outbox.send(link, new Message.Refused(reason));
        drop(link, reason, now);
    }

    /** Ends the jobs of a user or lab that has been shut out, running attempts included, now and as workers connect. */
    public void endJobs(Predicate<JobId> which, long now) {
        unwelcome = which;
        pool.endAll(which, now);
        sharesStale = true;
        jobs.values().stream().filter(job -> unwelcome.test(job.id)).toList().forEach(job -> leave(job, true, now));
    }

    /** For a lab that has been shut out. */
    public void forget(LabId id, long now) {
        Neighbour lab = labs.get(id);
        if (lab != null && lab.link != null) {
            refuse(lab.link, "lab " + self.name() + " has shut you out", now);
        }
        labs.remove(id);
    }

    public void received(Endpoint link, Message message, long now) {
        if (!links.contains(link)) {
            return;
        }
        Identity who = link.who();
        boolean proper;
        if (who.role() == Role.WORKER) {
            proper = fromWorker(link, message, now);
        } else if (who.lab().equals(self.lab())) {
            proper = who.role() == Role.USER && fromBorrower(link, message, now);
        } else {
            proper = fromBorrower(link, message, now) || fromLender(requireNonNull(labs.get(who.lab())), message, now);
        }
        if (!proper) {
            refuse(
                    link,
                    "%s may not send this %s"
                            .formatted(who.name(), message.getClass().getSimpleName()),
                    now);
        }
    }

    /** Where a blob is to be had, if the one who asks has a right to it. */
    public Optional<Endpoint> sourceOf(Endpoint asker, BlobRequest request) {
        Job job = jobs.get(request.job());
        if (job == null) {
            return Optional.empty();
        }
        if (request.origin().isEmpty()) {
            Neighbour lab = labs.get(asker.who().lab());
            boolean worksForIt =
                    hostAt(asker).filter(host -> host.involved.contains(job.id)).isPresent()
                            || (lab != null
                                    && asker.equals(lab.link)
                                    && job.own
                                    && loansOf(job).knownAt(lab));
            return worksForIt ? Optional.of(job.link) : Optional.empty();
        }
        Site site = request.origin().get().site();
        if (!asker.equals(job.link)) {
            return Optional.empty();
        }
        return site.lab().equals(self.lab())
                ? Optional.ofNullable(pool.hosts.get(site.worker()))
                        .filter(host -> host.involved.contains(job.id))
                        .map(host -> host.link)
                : lender(job, site.lab()).map(lab -> requireNonNull(lab.link));
    }

    /** The way to a job's inputs. */
    public Optional<Endpoint> brokerOf(JobId job) {
        return Optional.ofNullable(jobs.get(job)).map(known -> known.link);
    }

    public List<Effect> drain(long now) {
        if (supplyStale) {
            supplyStale = false;
            jobs.values().forEach(this::tellSupply);
        }
        if (sharesStale || slotsStale || now >= wake || pool.hasSlotToHandOver()) {
            allocate(now);
        }
        pool.betweenTasks.clear();
        if (loansStale || now >= loansWake) {
            loansStale = false;
            loans.values().forEach(borrowing -> borrowing.askAgain(now));
            loansWake = loans.values().stream().mapToLong(Loans::nextWake).min().orElse(Long.MAX_VALUE);
            announce();
        }
        if (courtingStale) {
            courtingStale = false;
            court();
        }
        return outbox.drain();
    }

    /** When {@link #drain} next has something to do by itself. */
    public long nextWake() {
        return Math.min(wake, loansWake);
    }

    public LabStatus status() {
        return StatusView.of(self.name(), labs.values(), pool, jobs.values(), loans.values(), ledger);
    }

    private void allocate(long now) {
        if (sharesStale || now >= wake) {
            order = Entitlements.assign(jobs.values(), pool.slots, offered(), now);
            lastReview = now;
            finishedSinceReview = 0;
        }
        wake = new Allocator(pool, jobs, order, this::rank, policy.mostLent(), now).run();
        sharesStale = false;
        slotsStale = false;
        loansStale = true;
    }

    private boolean fromWorker(Endpoint link, Message message, long now) {
        Host host = hostAt(link).orElse(null);
        if (host == null) {
            return message instanceof Message.Hello hello && welcome(link, hello, now);
        }
        if (message instanceof Message.FromWorker report && report.site().equals(host.site)) {
            // An attempt that was killed with its job is still charged for.
            if (host.involved.contains(report.job()) || report.report() instanceof Report.Dropped) {
                relay.fromOwnWorker(host, report, now);
                Job job = jobs.get(report.job());
                if (job != null) {
                    toBroker(job, report, now);
                }
                if (report.report() instanceof Report.Finished) {
                    sharesStale |= ++finishedSinceReview >= pool.slots / 2 && now - lastReview >= REVIEW_MILLIS;
                }
            }
        } else if (message instanceof Message.Vacated vacated
                && vacated.slot() >= 0
                && vacated.slot() < host.slots.size()) {
            Slot slot = host.slots.get(vacated.slot());
            slotsStale |= pool.lingering.contains(slot);
            pool.vacated(slot, now);
        } else if (message instanceof Message.Release unused
                && unused.lease().site().equals(host.site)) {
            pool.leased(unused.job(), unused.lease()).ifPresent(slot -> {
                requireNonNull(slot.holder).restUntil = now + REST_MILLIS;
                pool.release(slot, now);
                sharesStale = true;
            });
        } else {
            return false;
        }
        return true;
    }

    private boolean welcome(Endpoint link, Message.Hello hello, long now) {
        Host old = pool.hosts.get(link.who().name());
        if (old != null) {
            drop(old.link, "another worker connected with the same key", now);
        }
        var host = new Host(
                link, hello, hello.sandboxed() && !policy.keeps(link.who().name()));
        pool.add(host, hello, now);
        hello.jobs().stream().filter(unwelcome).forEach(job -> pool.ended(job, now));
        host.involved.stream().filter(jobs::containsKey).forEach(job -> outbox.send(link, new Message.CatchUp(job)));
        sharesStale = true;
        supplyStale = true;
        return true;
    }

    private void lose(Host host) {
        for (JobId id : host.involved) {
            Job job = jobs.get(id);
            if (job != null) {
                outbox.send(job.link, new Message.WorkerLost(id, host.site));
            }
        }
        pool.remove(host);
        sharesStale = true;
        supplyStale = true;
    }

    /** From one of this lab's brokers, or from another lab on behalf of its own. */
    private boolean fromBorrower(Endpoint link, Message message, long now) {
        if (message instanceof Message.Demand demand) {
            return demand(link, demand, now);
        }
        if (message instanceof Message.Inputs inputs) {
            announcedInputs.put(link, inputs);
            return true;
        }
        if (message instanceof Message.Disown disown) {
            return link.who().role() == Role.USER && withJob(link, disown.job(), job -> disown(job, disown.lab()));
        }
        if (message instanceof Message.ToWorker order) {
            return withJob(link, order.job(), job -> toWorker(job, order, now));
        }
        if (message instanceof Message.Release release) {
            return withJob(link, release.job(), job -> {
                pool.leased(job.id, release.lease()).ifPresent(slot -> pool.release(slot, now));
                lender(job, release.lease().site().lab())
                        .ifPresent(lab -> loansOf(job).release(lab, release.lease()));
                sharesStale |= job.own;
                slotsStale = true;
            });
        }
        if (message instanceof Message.Ended ended) {
            if (!jobs.containsKey(ended.job()) && owns(link.who(), ended.job())) {
                pool.ended(ended.job(), now);
                sharesStale = true;
            }
            return withJob(link, ended.job(), job -> leave(job, true, now));
        }
        return message instanceof Message.Away away && withJob(link, away.job(), job -> leave(job, false, now));
    }

    private boolean withJob(Endpoint link, JobId id, Consumer<Job> action) {
        Job job = jobs.get(id);
        if (job != null && job.link.equals(link)) {
            action.accept(job);
            return true;
        }
        return owns(link.who(), id);
    }

    private boolean owns(Identity who, JobId job) {
        return job.lab().equals(who.lab())
                && (who.role() == Role.PEER || job.user().equals(who.name()));
    }

    private boolean demand(Endpoint link, Message.Demand demand, long now) {
        if (!owns(link.who(), demand.job())) {
            return false;
        }
        Job job = jobs.get(demand.job());
        loansStale = true;
        if (job != null && job.link.equals(link)) {
            // Beyond all that this lab has, more or less makes no difference here.
            int enough = pool.slots + job.borrowed;
            sharesStale |= Math.min(enough, demand.slots()) != Math.min(enough, job.demand.slots())
                    || demand.spare() != job.demand.spare()
                    || !demand.avoid().equals(job.demand.avoid());
            boolean sameReach = demand.homeOnly() == job.demand.homeOnly();
            job.demand = demand;
            return sameReach;
        }
        if (job != null) {
            // Its broker has come back before we noticed that it was gone.
            leave(job, false, now);
        }
        admit(new Job(link, demand, labs.get(demand.job().lab())), now);
        return true;
    }

    private void admit(Job job, long now) {
        if (count(job, 1) > MOST_JOBS) {
            count(job, -1);
            if (job.own) {
                refuse(
                        job.link,
                        "%s has reached the limit of %d jobs at once".formatted(job.id.user(), MOST_JOBS),
                        now);
            } else {
                // That lab's other jobs go on.
                outbox.send(job.link, Message.Supply.none(job.id, self.lab(), self.name(), ""));
            }
            return;
        }
        jobs.put(job.id, job);
        sharesStale |= job.demand.slots() + job.demand.spare() > 0;
        Message.Inputs inputs = announcedInputs.remove(job.link);
        job.inputs = inputs != null && inputs.job().equals(job.id) ? inputs.blobs() : List.of();
        tellSupply(job);
        pool.expect(job.id);
        if (job.own) {
            var borrowing = new Loans(job, outbox, now);
            loans.put(job, borrowing);
            // This lab's own slots come first, so that nothing is borrowed that is to be had at home.
            allocate(now);
            labs.values().forEach(borrowing::review);
            courtingStale = true;
        }
    }

    private int count(Job job, int change) {
        if (job.own) {
            return jobsByUser.merge(job.id.user(), change, Integer::sum);
        }
        Neighbour lab = requireNonNull(labs.get(job.id.lab()));
        lab.jobs += change;
        return lab.jobs;
    }

    private void leave(Job job, boolean ended, long now) {
        jobs.remove(job.id);
        count(job, -1);
        if (ended) {
            pool.ended(job.id, now);
            pool.dropLeases(job, now);
        } else {
            pool.away(job, now);
        }
        if (job.own) {
            requireNonNull(loans.remove(job)).close(ended ? new Message.Ended(job.id) : new Message.Away(job.id));
        }
        sharesStale = true;
    }

    private void toWorker(Job job, Message.ToWorker order, long now) {
        if (job.own) {
            loansOf(job).appraiser().ifPresent(appraiser -> relay.appraise(appraiser, order, now));
        }
        if (order.site().lab().equals(self.lab())) {
            relay.toOwnWorker(job, order);
        } else {
            lender(job, order.site().lab()).ifPresent(lab -> outbox.send(requireNonNull(lab.link), order));
        }
    }

    private void toBroker(Job job, Message.FromWorker report, long now) {
        if (job.own) {
            loansOf(job).appraiser().ifPresent(appraiser -> relay.appraise(appraiser, report, now));
        }
        outbox.send(job.link, report);
    }

    private boolean fromLender(Neighbour lab, Message message, long now) {
        JobId id;
        LabId speaksFor;
        if (message instanceof Message.FromWorker report) {
            id = report.job();
            speaksFor = report.site().lab();
        } else if (message instanceof Message.Granted granted) {
            id = granted.job();
            speaksFor = granted.lease().site().lab();
        } else if (message instanceof Message.Revoked revoked) {
            id = revoked.job();
            speaksFor = revoked.lease().site().lab();
        } else if (message instanceof Message.WorkerLost lost) {
            id = lost.job();
            speaksFor = lost.site().lab();
        } else if (message instanceof Message.Supply supply) {
            id = supply.job();
            speaksFor = supply.lab();
        } else {
            return message instanceof Message.Refused;
        }
        if (!speaksFor.equals(lab.id)) {
            return false;
        }
        Job job = jobs.get(id);
        if (job != null && job.own && loansOf(job).knownAt(lab)) {
            if (message instanceof Message.FromWorker report) {
                toBroker(job, report, now);
            } else {
                int want = Math.min(pool.slots, job.want(now));
                loansOf(job).received(lab, message);
                sharesStale |= Math.min(pool.slots, job.want(now)) != want || job.demand.spare() > 0;
                loansStale = true;
            }
        }
        return true;
    }

    private void drop(Endpoint link, String reason, long now) {
        outbox.add(new Effect.Close(link, reason));
        closed(link, now);
    }

    private void review(Neighbour lab) {
        loans.values().forEach(borrowing -> borrowing.review(lab));
        sharesStale |= !loans.isEmpty() && lab.link == null;
        courtingStale = true;
    }

    private void tellSupply(Job job) {
        List<String> workers = pool.hosts.values().stream()
                .filter(host -> job.own || (host.lendable && policy.mostLent() > 0))
                .limit(Message.Supply.MOST_WORKERS)
                .map(host -> host.site.worker())
                .toList();
        var supply = new Message.Supply(
                job.id,
                self.lab(),
                self.name(),
                "",
                job.own ? pool.slots : offered(),
                workers,
                job.inputs.isEmpty()
                        ? List.of()
                        : pool.hosts.values().stream()
                                .flatMap(host -> job.heldBy(host).stream())
                                .distinct()
                                .toList());
        if (!supply.equals(job.told)) {
            job.told = supply;
            outbox.send(job.link, supply);
        }
    }

    /** Only in powers of two, so that a job's progress is not broadcast task by task. */
    private void announce() {
        long unmet = loans.keySet().stream()
                .filter(job -> !job.demand.homeOnly())
                .mapToLong(Job::unmet)
                .sum();
        var now = new Effect.Announce(Integer.highestOneBit((int) Math.min(unmet, Integer.MAX_VALUE)), offered());
        if (!now.equals(announced)) {
            announced = now;
            outbox.add(now);
            courtingStale = true;
        }
    }

    private void court() {
        boolean hasJobs = loans.keySet().stream().anyMatch(job -> !job.demand.homeOnly());
        for (Neighbour lab : labs.values()) {
            boolean trade = (hasJobs && lab.accepted && lab.slotsOffered > 0) || (lab.slotsWanted > 0 && offered() > 0);
            if (!lab.courted && (trade || lab.link != null)) {
                lab.courted = true;
                outbox.add(new Effect.Connect(lab.id));
            }
        }
    }

    private int offered() {
        return Math.min(pool.lendableSlots, policy.mostLent());
    }

    private void disown(Job job, LabId lender) {
        loansOf(job).appraiser().ifPresent(appraiser -> appraiser.disown(lender));
        ledger.reverse(lender, Appraiser.keyPrefix(job.id));
        Optional.ofNullable(labs.get(lender)).ifPresent(this::rerank);
        sharesStale = true;
    }

    private void enter(Favor favor) {
        ledger.enter(favor);
        Optional.ofNullable(labs.get(favor.lab())).ifPresent(this::rerank);
    }

    private void rerank(Neighbour lab) {
        lab.rank = policy.rank(lab.id, ledger.account(lab.id));
    }

    private Rank rank(JobId job) {
        return job.lab().equals(self.lab()) ? Rank.OWN : policy.rank(job.lab(), ledger.account(job.lab()));
    }

    private Optional<Host> hostAt(Endpoint link) {
        Host host = pool.hosts.get(link.who().name());
        return host != null && host.link.equals(link) ? Optional.of(host) : Optional.empty();
    }

    private Optional<Neighbour> lender(Job job, LabId id) {
        Neighbour lab = labs.get(id);
        return lab != null && job.own && loansOf(job).knownAt(lab) ? Optional.of(lab) : Optional.empty();
    }

    private Loans loansOf(Job job) {
        return requireNonNull(loans.get(job));
    }
}
