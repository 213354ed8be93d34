package org.favorgrid.peer.core;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.core.TurnAgenda.Step;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.peer.sharing.RecentUse;
import org.favorgrid.peer.sharing.TimeRules;
import org.favorgrid.peer.view.JobPages;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.protocol.Role;

/**
 * The peer's decisions, as a single-threaded state machine: which job may use which slot, and where each message goes.
 * Events and the time go in through its methods. {@link #drain} ends a turn and returns the effects, which the caller
 * performs once the turn's entries in the {@link Ledger} are durable.
 *
 * <h2>States and moves</h2>
 *
 * <p>A <b>job</b> becomes <i>active</i> with its first demand. It is <i>away</i> when a link on the way to its broker
 * closes: its leases end, its attempts run on, and a new demand makes it active again. It has <i>ended</i> when its
 * broker or the operator says so, and its attempts are then killed.
 *
 * <p>A <b>worker</b> is connected from its hello until its link closes. It is <i>open</i> while its owner and the
 * operator let it take attempts, and <i>lendable</i> if other labs' jobs may use it. Each of its <b>slots</b> is in one
 * of three states:
 *
 * <pre>
 * idle       to leased      it is granted to a job
 * leased     to idle        the lease ends with no attempt in the slot
 * leased     to lingering   the lease ends while an attempt may be running
 * lingering  to idle        the worker says that the slot is empty, or the attempt's job ends
 * lingering  to leased      that job gets it back, or another job has waited long enough
 * </pre>
 *
 * <p>Another <b>lab</b> is known once the caller names it, and linked while its peer has a link here. A link implies no
 * consent: a job goes from one lab to another only if the first sends to the second, and the second lends to the first.
 *
 * <h2>What always holds</h2>
 *
 * <ul>
 *   <li>A slot has at most one lease, and its holder is an active job.
 *   <li>A job that is on hold has no lease, here or in another lab.
 *   <li>No two leases are equal, even across restarts, since each carries the epoch and a serial number.
 *   <li>A lease is granted only where the cores, memory, GPUs and counted resources that it books are free.
 *   <li>What an attempt uses stays booked until its worker says that it has gone. A lost worker's counted resources
 *     stay booked until it returns, or must have killed the attempts.
 *   <li>A link speaks only for its own user, worker or lab. One that does otherwise is refused.
 * </ul>
 *
 * <h2>Who owns the state</h2>
 *
 * <p>This class follows the links, and passes their messages to {@link MessageRouter}. {@link SlotTable} owns the
 * workers, slots and leases, {@link JobMatchmaker} the active jobs, {@link JobQueue} their holds and priorities, and
 * {@link NeighbourLabs} the other labs. {@link GridCore} decides which of those to have links to. Events request scheduling on the {@link TurnAgenda}.
 */
public final class PeerCore {
    /** The most jobs that one of this lab's users may have here at once. */
    public static final int MAX_JOBS = 20_000;

    /** The most jobs that one other lab may have here at once. */
    public static final int MAX_JOBS_OF_A_LAB = 1000;

    private final Identity self;
    private final PeerOutbox outbox = new PeerOutbox();
    private final TurnAgenda agenda = new TurnAgenda();
    private final SlotTable slotTable;
    /** The inputs that were lately given to the only worker, and not kept. */
    private final Set<CachedBlob> passedOn = Collections.newSetFromMap(new LruMap<>(4096));

    private final NeighbourLabs labs;
    private final JobMatchmaker matchmaker;
    private final WorkerStateUpdater placement;
    private final MessageRouter router;
    private final ConnectedClusters clusters;
    private final Set<LinkEndpoint> links = new HashSet<>();
    private final WorkerArrivals workers;
    private final ConsentEnforcer consent;
    private final GridCore grid;

    /** The epoch must be higher at each start. */
    public PeerCore(Identity self, long epoch, Ledger ledger, LendingPolicy policy) {
        this.self = self;
        slotTable = new SlotTable(epoch, agenda, outbox);
        labs = new NeighbourLabs(self.lab(), ledger, policy);
        matchmaker = new JobMatchmaker(self, slotTable, labs, agenda, outbox);
        placement = new WorkerStateUpdater(self.name(), slotTable, labs, matchmaker, agenda, outbox);
        clusters = new ConnectedClusters(self.lab(), slotTable, matchmaker);
        workers = new WorkerArrivals(slotTable, labs, matchmaker, placement, clusters, agenda, outbox);
        consent = new ConsentEnforcer(slotTable, labs, matchmaker, agenda, outbox);
        grid = new GridCore(labs, slotTable, matchmaker, outbox);
        router = new MessageRouter(
                self,
                slotTable,
                labs,
                matchmaker,
                placement,
                new AttemptRelay(self.lab(), slotTable, labs::enter, outbox),
                agenda,
                outbox);
    }

    /** Replaces the lending policy. The settings give partners by name, so it can change as labs join. */
    public void policy(LendingPolicy changed, long now) {
        labs.policy(changed);
        placement.reviewAll(now);
    }

    public void rules(LabRules changed, long now) {
        LabRules old = slotTable.quotas.rules();
        slotTable.quotas.apply(changed);
        if (!changed.pools().equals(old.pools()) || !changed.workers().equals(old.workers())) {
            placement.reviewAll(now);
        } else if (!changed.equals(old)) {
            agenda.matchesChanged();
        }
    }

    public void timeRules(TimeRules changed, long now) {
        slotTable.quotas.recentUse.setHalfLife(changed.halfLifeMillis());
        placement.apply(changed, now);
    }

    /** What this lab's users have held lately. The caller keeps it across restarts. */
    public RecentUse recentUse() {
        return slotTable.quotas.recentUse;
    }

    /** How many times jobs' expressions have been evaluated, which is the measure of what matching costs. */
    public long evaluations() {
        return matchmaker.matchers.evaluations();
    }

    /** Sets the time of day, in seconds since 1970, which only expressions that call {@code time()} see. */
    public void setClock(long epochSeconds, long now) {
        matchmaker.setClock(epochSeconds);
        matchmaker.queue.expire(now);
        if (slotTable.quotas.rules().pools().stream()
                .anyMatch(each -> each.rule().readsTheTime())) {
            placement.reviewAll(now);
        }
    }

    /** Adds a lab of the grid, or updates it. Taking a grant back ends what runs under it. */
    public void know(LabId id, String name, LabGrants grants, long now) {
        consent.grant(id, name, grants, now);
        grid.known(labs.find(id).orElseThrow());
        agenda.request(Step.REVIEW_GRID);
    }

    public GridCore grid() {
        return grid;
    }

    /** Closes the link to a lab that has been shut out, and forgets the lab. */
    public void forget(LabId id, long now) {
        labs.find(id)
                .map(lab -> lab.link())
                .ifPresent(link -> refuse(link, "lab " + self.name() + " has shut you out", now));
        labs.find(id).ifPresent(grid::forgotten);
        labs.forget(id);
    }

    /** Ends the jobs of a user or lab that has been shut out, running attempts included, now and as workers connect. */
    public void endJobs(Predicate<JobId> which, long now) {
        workers.shutOut(which);
        slotTable.endJobs(which, now);
        matchmaker.leaveAll(job -> which.test(job.id), true, now);
        matchmaker.queue.forget(which);
        agenda.request(Step.DIVIDE_SHARES);
    }

    public void opened(LinkEndpoint link, long now) {
        links.add(link);
        if (link.who().lab().equals(self.lab())) {
            return;
        }
        NeighbourLab lab = labs.find(link.who().lab()).orElse(null);
        if (lab == null || link.who().role() != Role.PEER) {
            refuse(link, "only a member lab's peer may link to another lab", now);
            return;
        }
        if (!grid.admits(lab)) {
            refuse(link, "lab " + self.name() + " has as many links as it takes", now);
            return;
        }
        if (lab.link() != null) {
            drop(lab.link(), "a newer link replaced this one", now);
        }
        outbox.send(link, new Message.Consent(lab.grants()));
        lab.linked(link);
        grid.linked(lab, now);
        matchmaker.labChanged(lab);
    }

    /** Returns false once the link has been closed or refused. */
    public boolean isOpen(LinkEndpoint link) {
        return links.contains(link);
    }

    public void closed(LinkEndpoint link, long now) {
        if (!links.remove(link)) {
            return;
        }
        router.closed(link);
        clusters.closed(link);
        labs.at(link).ifPresent(lab -> {
            lab.unlinked();
            grid.unlinked(lab, now);
            matchmaker.unclaimed.unlinked(lab);
            matchmaker.usage.lenderLost(lab.id, now);
            matchmaker.labChanged(lab);
        });
        slotTable.at(link).ifPresent(worker -> workers.lost(worker, now));
        if (link.who().role() != Role.WORKER) {
            matchmaker.leaveAll(job -> job.link.equals(link), false, now);
        }
    }

    /** Closes a link, and forgets at once all that depended on it. */
    public void refuse(LinkEndpoint link, String reason, long now) {
        outbox.send(link, new Message.Refused(reason));
        drop(link, reason, now);
    }

    public void received(LinkEndpoint link, Message message, long now) {
        if (links.contains(link) && !handle(link, message, now)) {
            refuse(
                    link,
                    "%s may not send this %s"
                            .formatted(link.who().name(), message.getClass().getSimpleName()),
                    now);
        }
    }

    /** The link from which a blob can be fetched, if the asker has a right to it. */
    public Optional<LinkEndpoint> sourceOf(LinkEndpoint asker, BlobRequest request) {
        return matchmaker.find(request.job()).flatMap(job -> router.sourceOf(asker, job, request));
    }

    /**
     * Says whether to keep a copy of an input that is asked for, so that others can have it from here. A submitted job's files
     * are on this disk already. A lab's only worker has a cache of its own, so a copy is made only if it asks again.
     */
    public boolean wantsCopy(LinkEndpoint asker, BlobRequest request) {
        LinkEndpoint broker = brokerOf(request.job()).orElse(null);
        if (broker == null || broker.inProcess()) {
            return false;
        }
        boolean isOnlyReader = broker.who().role() != Role.PEER
                && slotTable.at(asker).isPresent()
                && slotTable.workers().size() == 1
                && !asker.who().isPilot();
        return !isOnlyReader
                || (request.offset() == 0
                        && !passedOn.add(new CachedBlob(request.job().owner(), request.blob())));
    }

    /** The link that leads to a job's broker, and so to its inputs. */
    public Optional<LinkEndpoint> brokerOf(JobId job) {
        return matchmaker.find(job).map(known -> known.link);
    }

    /** Ends the turn: schedules what its events call for, and returns all of its effects in order. */
    public List<PeerEffect> drain(long now) {
        grid.beginTurn();
        matchmaker.schedule(now);
        grid.endTurn(agenda.isDue(Step.REVIEW_GRID, now), now).forEach(link -> drop(link, "the link is idle", now));
        agenda.done(Step.REVIEW_GRID);
        return outbox.drain();
    }

    /** When {@link #drain} next has something to do by itself. */
    public long nextWake() {
        return Math.min(matchmaker.nextWake(), grid.nextWake());
    }

    public LabStatus status(long now) {
        return LabStatusBuilder.of(self.name(), labs, slotTable, matchmaker, clusters, now);
    }

    public PeerView view(long now) {
        return PeerViewBuilder.of(self.lab(), status(now), labs, slotTable, matchmaker, now);
    }

    public ConsentEnforcer consent() {
        return consent;
    }

    public JobQueue queue() {
        return matchmaker.queue;
    }

    public UsageMeter usage() {
        return matchmaker.usage;
    }

    /** Gives this lab's jobs their pages. */
    public void publish(JobPages pages) {
        matchmaker.statistics.publish(pages);
    }

    /** The link by which its user sees a job in full, if the peer serves pages. */
    public Optional<String> linkTo(JobId job) {
        return matchmaker.statistics.linkTo(job.whole());
    }

    /** The job as it is now, if it is active. */
    public Optional<JobView> job(JobId id) {
        return matchmaker
                .statistics
                .find(id)
                .map(JobStatistics::view)
                .filter(job -> job.ended().isEmpty());
    }

    /** The job's latest attempts, if it is active or has left lately. */
    public List<JobProgress.Span> attempts(JobId id) {
        return matchmaker.statistics.find(id).map(JobStatistics::attempts).orElse(List.of());
    }

    /** Ends one of this lab's jobs, whether or not its broker is here. Returns false if nothing of it can be running. */
    public boolean cancel(JobView job, long now) {
        JobView latest =
                matchmaker.statistics.find(job.id()).map(JobStatistics::view).orElse(job);
        if (latest.state() != JobProgress.State.RUNNING && !slotTable.hasJob(job.id())) {
            return false;
        }
        matchmaker.cancel(job.id(), job.sharedGroups(), now);
        return true;
    }

    /** Returns false for a message that its sender's role does not allow. */
    private boolean handle(LinkEndpoint link, Message message, long now) {
        Identity who = link.who();
        if (who.role() == Role.WORKER) {
            Optional<ConnectedWorker> worker = slotTable.at(link);
            if (worker.isEmpty() && message instanceof Message.Hello hello) {
                welcome(link, hello, now);
                return true;
            }
            if (worker.isEmpty() && message instanceof Message.AskWants question) {
                outbox.send(link, clusters.answer(link, question.note(), now));
                return true;
            }
            return worker.isPresent() && router.fromWorker(worker.get(), message, now);
        }
        if (who.lab().equals(self.lab())) {
            return who.role() == Role.USER && router.fromBorrower(link, message, now);
        }
        NeighbourLab lab = labs.at(link).orElseThrow();
        if (message instanceof Message.Consent theirs) {
            consent.answered(lab, theirs.grants(), now);
            return true;
        }
        // A demand may have crossed the news that its lab is no longer lent to, so it is ignored and not refused.
        return (message instanceof Message.Demand && !lab.lendsTo())
                || router.fromBorrower(link, message, now)
                || router.fromLender(lab, message, now);
    }

    private void welcome(LinkEndpoint link, Message.Hello hello, long now) {
        String name = link.who().name();
        ConnectedWorker old = slotTable.named(name);
        if (old != null && old.link.id() > link.id()) {
            // It was held up on a link that the worker has given up since.
            drop(link, Protocol.SAME_KEY, now);
            return;
        }
        if (old != null) {
            drop(old.link, Protocol.SAME_KEY, now);
        }
        workers.joined(link, hello, now);
    }

    private void drop(LinkEndpoint link, String reason, long now) {
        outbox.add(new PeerEffect.Close(link, reason));
        closed(link, now);
    }
}
