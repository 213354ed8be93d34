package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;

/** Acts on messages and routes requests for blobs. Each method that takes a message returns false if its sender spoke for someone else. */
final class MessageRouter {
    /** How long a job that left a slot unused gets no more. */
    private static final long REST_MILLIS = 5_000;

    private final Identity self;
    private final SlotTable pool;
    private final NeighbourLabs labs;
    private final JobMatchmaker market;
    private final WorkerPlacement hosts;
    private final AttemptRelay relay;
    private final PeerOutbox outbox;

    /** What each link has said of the job that it is about to state a demand for. */
    private final Map<LinkEndpoint, Message.Introduction> introductions = new HashMap<>();

    MessageRouter(
            Identity self,
            SlotTable pool,
            NeighbourLabs labs,
            JobMatchmaker market,
            WorkerPlacement hosts,
            AttemptRelay relay,
            PeerOutbox outbox) {
        this.self = self;
        this.pool = pool;
        this.labs = labs;
        this.market = market;
        this.hosts = hosts;
        this.relay = relay;
        this.outbox = outbox;
    }

    void closed(LinkEndpoint link) {
        introductions.remove(link);
    }

    boolean fromWorker(ConnectedWorker host, Message message, long now) {
        if (message instanceof Message.FromWorker report && report.site().equals(host.site)) {
            // An attempt that was killed with its job is still charged for.
            if (host.involved.contains(report.job()) || report.report() instanceof WorkerReport.Dropped) {
                relay.fromOwnWorker(host, report, market.cpusOf(report.job()), now);
                market.find(report.job())
                        .ifPresentOrElse(job -> toBroker(job, report, now), () -> passOnCharge(report));
                if (report.report() instanceof WorkerReport.Finished finished) {
                    market.board.finished(host, report.job(), finished.result(), now);
                    market.taskFinished(report.job(), finished.result(), now);
                }
            }
        } else if (message instanceof Message.Vacated vacated
                && vacated.slot() >= 0
                && vacated.slot() < host.slots.size()) {
            WorkerSlot slot = host.slots.get(vacated.slot());
            market.slotsStale |= pool.lingering.contains(slot);
            pool.vacated(slot, now);
            // It may have crossed a new attempt on its way here.
            if (slot.holder == null
                    && host.sent.values().stream().noneMatch(sent -> sent.slot().equals(slot))) {
                pool.use(slot, null);
                market.slotsStale |= market.matches.anyLarge();
            }
        } else if (message instanceof Message.Release unused
                && unused.lease().site().equals(host.site)) {
            pool.leased(unused.job(), unused.lease()).ifPresent(slot -> {
                requireNonNull(slot.holder).restUntil = now + REST_MILLIS;
                pool.release(slot, now);
                market.sharesStale = true;
            });
        } else if (message instanceof Message.Condition condition) {
            hosts.changed(host, condition, now);
        } else if (message instanceof Message.Holding holding) {
            host.uncollected = holding.results();
        } else if (message instanceof Message.Surrender) {
            host.surrendered = true;
        } else {
            return false;
        }
        return true;
    }

    /** From one of this lab's brokers, or from another lab on behalf of its own. */
    boolean fromBorrower(LinkEndpoint link, Message message, long now) {
        if (message instanceof Message.ToWorker order) {
            return withJob(link, order.job(), job -> toWorker(job, order, now));
        }
        if (message instanceof Message.Demand demand) {
            return owns(link.who(), demand.job()) && demand(link, demand, now);
        }
        if (message instanceof Message.Release release) {
            return withJob(link, release.job(), job -> release(job, release.lease(), now));
        }
        if (message instanceof Message.Introduction introduction) {
            introductions.put(link, introduction);
            return true;
        }
        if (message instanceof Message.Progress news
                && link.who().role() == Role.USER
                && owns(link.who(), news.job())) {
            market.board.reported(news.job(), news.progress(), now);
            return true;
        }
        if (message instanceof Message.Blame blame) {
            return withJob(link, blame.job(), job -> blame(job, blame, now));
        }
        if (message instanceof Message.Disown disown) {
            return link.who().role() == Role.USER && withJob(link, disown.job(), job -> disown(job, disown.lab()));
        }
        if (message instanceof Message.Ended ended) {
            if (link.who().role() == Role.USER) {
                outbox.send(link, ended);
            }
            if (market.find(ended.job()).isEmpty() && owns(link.who(), ended.job())) {
                pool.ended(ended.job(), now);
                market.sharesStale = true;
            }
            return withJob(link, ended.job(), job -> market.leave(job, true, now));
        }
        return message instanceof Message.Away away && withJob(link, away.job(), job -> market.leave(job, false, now));
    }

    boolean fromLender(NeighbourLab lab, Message message, long now) {
        if (message instanceof Message.FromWorker report) {
            if (report.report() instanceof WorkerReport.Dropped dropped
                    && report.site().lab().equals(lab.id)) {
                market.appraiserOfDeparted(report.job())
                        .flatMap(appraiser ->
                                appraiser.stopped(report.site(), dropped.attempt(), dropped.cancelledMillis()))
                        .ifPresent(labs::enter);
            }
            return withLoan(lab, report.site().lab(), report.job(), job -> toBroker(job, report, now));
        }
        Consumer<ActiveJob> note = job -> {
            int want = Math.min(pool.slots, job.want(now));
            market.loansOf(job).orElseThrow().received(lab, message);
            market.sharesStale |= Math.min(pool.slots, job.want(now)) != want || job.demand.spare() > 0;
            market.loansStale = true;
        };
        if (message instanceof Message.Granted granted) {
            return withLoan(lab, granted.lease().site().lab(), granted.job(), note);
        }
        if (message instanceof Message.Revoked revoked) {
            return withLoan(lab, revoked.lease().site().lab(), revoked.job(), note);
        }
        if (message instanceof Message.WorkerLost lost) {
            return withLoan(lab, lost.site().lab(), lost.job(), note);
        }
        return message instanceof Message.Supply supply
                ? withLoan(lab, supply.lab(), supply.job(), note)
                : message instanceof Message.Refused;
    }

    /** Where a blob is to be had, if the one who asks has a right to it. */
    Optional<LinkEndpoint> sourceOf(LinkEndpoint asker, ActiveJob job, BlobRequest request) {
        Predicate<ConnectedWorker> involved = host -> host.involved.contains(job.id);
        if (request.origin().isEmpty()) {
            boolean worksForIt = pool.at(asker).filter(involved).isPresent()
                    || labs.at(asker).flatMap(lab -> lender(job, lab.id)).isPresent();
            return worksForIt ? Optional.of(job.link) : Optional.empty();
        }
        WorkerId site = request.origin().get().site();
        if (!asker.equals(job.link)) {
            return Optional.empty();
        }
        return site.lab().equals(self.lab())
                ? Optional.ofNullable(pool.hosts.get(site.worker()))
                        .filter(involved)
                        .map(host -> host.link)
                : lender(job, site.lab()).map(lab -> requireNonNull(lab.link));
    }

    /** Tells a lab how long an attempt had run when its job was cancelled, so that both ledgers have it. */
    private void passOnCharge(Message.FromWorker report) {
        if (report.report() instanceof WorkerReport.Dropped dropped && dropped.cancelledMillis() > 0) {
            labs.find(report.job().lab()).map(lab -> lab.link).ifPresent(link -> outbox.send(link, report));
        }
    }

    private boolean withJob(LinkEndpoint link, JobId id, Consumer<ActiveJob> action) {
        market.find(id).filter(job -> job.link.equals(link)).ifPresent(action);
        return owns(link.who(), id);
    }

    private boolean withLoan(NeighbourLab lab, LabId speaksFor, JobId id, Consumer<ActiveJob> action) {
        boolean proper = speaksFor.equals(lab.id);
        market.find(id).filter(job -> proper && lender(job, lab.id).isPresent()).ifPresent(action);
        return proper;
    }

    private static boolean owns(Identity who, JobId job) {
        return job.lab().equals(who.lab())
                && (who.role() == Role.PEER || job.user().equals(who.name()));
    }

    private boolean demand(LinkEndpoint link, Message.Demand demand, long now) {
        ActiveJob known = market.find(demand.job()).orElse(null);
        if (known != null && known.link.equals(link)) {
            boolean sameReach = demand.homeOnly() == known.demand.homeOnly();
            market.restate(known, demand);
            return sameReach;
        }
        if (known != null && known.link.id() > link.id()) {
            // It was held up on a link that its broker has given up since.
            return true;
        }
        if (known != null) {
            // Its broker has come back before we noticed that it was gone.
            market.leave(known, false, now);
        }
        Message.Introduction said = Optional.ofNullable(introductions.remove(link))
                .filter(introduction -> introduction.job().equals(demand.job()))
                .orElseGet(() -> new Message.Introduction(demand.job(), TaskNeeds.NONE, List.of()));
        var job = new ActiveJob(
                link,
                demand,
                labs.find(demand.job().lab()).orElse(null),
                market.matches.take(demand.job().lab(), said.needs()),
                said.inputs());
        if (!market.admit(job, now)) {
            // Another lab's link stays, so that its other jobs go on.
            outbox.send(
                    link,
                    job.own
                            ? new Message.Refused("%s has reached the limit of %d jobs at once"
                                    .formatted(job.id.user(), PeerCore.MAX_JOBS))
                            : Message.Supply.none(job.id, self.lab(), self.name(), ""));
        }
        return true;
    }

    private void release(ActiveJob job, Lease lease, long now) {
        pool.leased(job.id, lease).ifPresent(slot -> pool.release(slot, now));
        lender(job, lease.site().lab())
                .ifPresent(lab -> market.loansOf(job).orElseThrow().release(lab, lease));
        market.sharesStale |= job.own;
        market.slotsStale = true;
    }

    private void blame(ActiveJob job, Message.Blame blame, long now) {
        if (blame.site().lab().equals(self.lab())) {
            Optional.ofNullable(pool.hosts.get(blame.site().worker()))
                    .filter(host -> host.involved.contains(job.id))
                    .ifPresent(host -> hosts.blame(host, job.id, blame.cause(), now));
        } else {
            lender(job, blame.site().lab()).ifPresent(lab -> outbox.send(requireNonNull(lab.link), blame));
        }
    }

    private void disown(ActiveJob job, LabId lender) {
        appraiser(job).ifPresent(appraiser -> appraiser.disown(lender));
        labs.reverse(lender, job.id);
        market.sharesStale = true;
    }

    private void toWorker(ActiveJob job, Message.ToWorker order, long now) {
        appraiser(job).ifPresent(appraiser -> relay.appraise(appraiser, order, now));
        if (order.site().lab().equals(self.lab())) {
            relay.toOwnWorker(job, order, now);
        } else {
            lender(job, order.site().lab()).ifPresent(lab -> outbox.send(requireNonNull(lab.link), order));
        }
    }

    private void toBroker(ActiveJob job, Message.FromWorker report, long now) {
        appraiser(job).ifPresent(appraiser -> relay.appraise(appraiser, report, now));
        outbox.send(job.link, report);
    }

    private Optional<FavorPricer> appraiser(ActiveJob job) {
        return market.loansOf(job).flatMap(BorrowedSlots::appraiser);
    }

    /** That lab, if it has been told of this job over its present link. */
    private Optional<NeighbourLab> lender(ActiveJob job, LabId id) {
        return market.loansOf(job).flatMap(loans -> labs.find(id).filter(loans::knownAt));
    }
}
