package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.peer.core.TurnAgenda.Step;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;

/**
 * Acts on each message from a worker, a broker or another lab, and says where blobs are to be fetched. Each method that
 * takes a message returns false if its sender had no right to send it.
 */
final class MessageRouter {
    private final Identity self;
    private final SlotTable slotTable;
    private final NeighbourLabs labs;
    private final JobMatchmaker matchmaker;
    private final WorkerStateUpdater placement;
    private final AttemptRelay relay;
    private final TurnAgenda agenda;
    private final PeerOutbox outbox;

    /** What each link has said of the job that it is about to state a demand for. */
    private final Map<LinkEndpoint, Message.Introduction> introductions = new HashMap<>();

    MessageRouter(
            Identity self,
            SlotTable slotTable,
            NeighbourLabs labs,
            JobMatchmaker matchmaker,
            WorkerStateUpdater placement,
            AttemptRelay relay,
            TurnAgenda agenda,
            PeerOutbox outbox) {
        this.self = self;
        this.slotTable = slotTable;
        this.labs = labs;
        this.matchmaker = matchmaker;
        this.placement = placement;
        this.relay = relay;
        this.agenda = agenda;
        this.outbox = outbox;
    }

    void closed(LinkEndpoint link) {
        introductions.remove(link);
    }

    boolean fromWorker(ConnectedWorker worker, Message message, long now) {
        if (message instanceof Message.FromWorker report && report.site().equals(worker.id)) {
            // An attempt that was killed with its job is still charged for.
            if (worker.worksFor(report.job()) || report.report() instanceof WorkerReport.Dropped) {
                relay.fromOwnWorker(worker, report, matchmaker.cpusPerTask(report.job()), now);
                meter(worker, report, now);
                matchmaker
                        .find(report.job())
                        .ifPresentOrElse(job -> toBroker(job, report, now), () -> passOnCharge(report));
                if (report.report() instanceof WorkerReport.Finished finished) {
                    matchmaker.taskFinished(worker, report.job(), finished.result(), now);
                }
            }
        } else if (message instanceof Message.Vacated vacated
                && vacated.slot() >= 0
                && vacated.slot() < worker.slots.size()) {
            matchmaker.usage.vacated(worker.id, vacated.slot(), now);
            boolean cleared = slotTable.vacated(worker.slots.get(vacated.slot()), now);
            agenda.requestIf(cleared && matchmaker.matchers.anyLarge(), Step.ALLOCATE_SLOTS);
        } else if (message instanceof Message.Release unused
                && unused.lease().site().equals(worker.id)) {
            slotTable.leased(unused.job(), unused.lease()).ifPresent(slot -> {
                requireNonNull(slot.holder()).leftSlotUnused(now);
                slotTable.release(slot, now);
                agenda.request(Step.DIVIDE_SHARES);
            });
        } else if (message instanceof Message.Condition condition) {
            placement.changed(worker, condition, now);
        } else if (message instanceof Message.Holding holding) {
            worker.reportedUncollected(holding.results());
        } else if (message instanceof Message.Surrender) {
            worker.surrender();
        } else {
            return false;
        }
        return true;
    }

    /** Handles a message from one of this lab's brokers, or from another lab on behalf of one of its brokers. */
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
        if (link.who().role() == Role.USER && isOwnReport(link, message, now)) {
            return true;
        }
        if (link.who().role() == Role.PEER && isBorrowersOrder(link, message, now)) {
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
            if (matchmaker.find(ended.job()).isEmpty() && owns(link.who(), ended.job())) {
                slotTable.jobEnded(ended.job(), now);
                if (link.who().role() == Role.USER) {
                    matchmaker.unclaimed.ended(ended.job());
                }
                agenda.request(Step.DIVIDE_SHARES);
            }
            boolean proper = withJob(link, ended.job(), job -> matchmaker.leave(job, true, now));
            if (proper) {
                matchmaker.queue.ended(ended.job());
            }
            return proper;
        }
        return message instanceof Message.Away away
                && withJob(link, away.job(), job -> matchmaker.leave(job, false, now));
    }

    boolean fromLender(NeighbourLab lab, Message message, long now) {
        if (message instanceof Message.FromWorker report) {
            if (report.report() instanceof WorkerReport.Dropped dropped
                    && report.site().lab().equals(lab.id)) {
                matchmaker
                        .pricerOfDeparted(report.job())
                        .flatMap(pricer -> pricer.stopped(report.site(), dropped.attempt(), dropped.cancelledMillis()))
                        .ifPresent(labs::enter);
            }
            return withLoan(lab, report.site().lab(), report.job(), job -> {
                matchmaker.usage.reported(report, job.shape(), now);
                toBroker(job, report, now);
            });
        }
        if (message instanceof Message.Unclaimed unclaimed) {
            matchmaker.unclaimed.listed(lab, unclaimed.jobs());
            agenda.request(Step.REVIEW_GRID);
            return unclaimed.jobs().stream().allMatch(job -> job.lab().equals(self.lab()));
        }
        Consumer<ActiveJob> note = job -> matchmaker.lenderAnswered(job, lab, message, now);
        if (message instanceof Message.Granted granted) {
            return withLoan(lab, granted.lease().site().lab(), granted.job(), note);
        }
        if (message instanceof Message.Revoked revoked) {
            return withLoan(lab, revoked.lease().site().lab(), revoked.job(), note);
        }
        if (message instanceof Message.WorkerLost lost) {
            return withLoan(
                    lab,
                    lost.site().lab(),
                    lost.job(),
                    note.andThen(job -> matchmaker.usage.workerLost(lost.site(), job.id, now)));
        }
        return message instanceof Message.Supply supply
                ? withLoan(lab, supply.lab(), supply.job(), note)
                : message instanceof Message.Refused;
    }

    /** The link from which a blob can be fetched, if the asker has a right to it. */
    Optional<LinkEndpoint> sourceOf(LinkEndpoint asker, ActiveJob job, BlobRequest request) {
        Predicate<ConnectedWorker> involved = worker -> worker.worksFor(job.id);
        if (request.origin().isEmpty()) {
            boolean worksForIt = slotTable.at(asker).filter(involved).isPresent()
                    || labs.at(asker).flatMap(lab -> lender(job, lab.id)).isPresent();
            return worksForIt ? Optional.of(job.link) : Optional.empty();
        }
        WorkerId site = request.origin().get().site();
        if (!asker.equals(job.link)) {
            return Optional.empty();
        }
        return site.lab().equals(self.lab())
                ? Optional.ofNullable(slotTable.named(site.worker()))
                        .filter(involved)
                        .map(worker -> worker.link)
                : lender(job, site.lab()).map(lab -> requireNonNull(lab.link()));
    }

    /** An attempt is booked at the size that its slot was booked for, which is known even while its job is away. */
    private void meter(ConnectedWorker worker, Message.FromWorker report, long now) {
        ResourceRequest shape = ResourceRequest.PLAIN;
        if (report.report() instanceof WorkerReport.Started started) {
            if (started.slot() >= worker.slots.size()) {
                return;
            }
            WorkerSlot slot = worker.slots.get(started.slot());
            shape = Optional.ofNullable(report.job().equals(slot.occupant()) ? slot.inUse() : null)
                    .or(() -> matchmaker.find(report.job()).map(ActiveJob::shape))
                    .orElse(shape);
        }
        matchmaker.usage.reported(report, shape, now);
    }

    /** Tells a lab how long an attempt had run when its job was cancelled, so that both ledgers have it. */
    private void passOnCharge(Message.FromWorker report) {
        if (report.report() instanceof WorkerReport.Dropped dropped && dropped.cancelledMillis() > 0) {
            labs.find(report.job().lab()).map(lab -> lab.link()).ifPresent(link -> outbox.send(link, report));
        }
    }

    private boolean withJob(LinkEndpoint link, JobId id, Consumer<ActiveJob> action) {
        matchmaker.find(id).filter(job -> job.link.equals(link)).ifPresent(action);
        return owns(link.who(), id);
    }

    private boolean withLoan(NeighbourLab lab, LabId speaksFor, JobId id, Consumer<ActiveJob> action) {
        boolean proper = speaksFor.equals(lab.id);
        matchmaker
                .find(id)
                .filter(job -> proper && lender(job, lab.id).isPresent())
                .ifPresent(action);
        return proper;
    }

    /** Takes in what a broker says of its own job's progress, and returns false for any other message. */
    private boolean isOwnReport(LinkEndpoint link, Message message, long now) {
        Identity user = link.who();
        if (message instanceof Message.Progress news && owns(user, news.job())) {
            matchmaker.statistics.reported(news.job().whole(), news.progress(), now);
            matchmaker.queue.reported(news.job(), news.progress());
        } else if (message instanceof Message.Failures news && owns(user, news.job())) {
            matchmaker.statistics.failed(news.job().whole(), news.groups());
        } else if (message instanceof Message.Outcome news && owns(user, news.job())) {
            matchmaker.statistics.concluded(news.job().whole(), news.state(), now);
            matchmaker.queue.concluded(news.job(), news.state());
        } else if (message instanceof Message.Reconnected news && owns(user, news.job())) {
            matchmaker.queue.reconnected(news.job(), link);
        } else {
            return false;
        }
        return true;
    }

    /** Takes in what only a borrowing peer may say of one of its jobs, and returns false for any other message. */
    private boolean isBorrowersOrder(LinkEndpoint link, Message message, long now) {
        if (message instanceof Message.TaskTime time && owns(link.who(), time.job())) {
            withJob(link, time.job(), job -> job.time.told(time.millis()));
            agenda.matchesChanged();
        } else if (message instanceof Message.Prioritized news && owns(link.who(), news.job())) {
            withJob(link, news.job(), job -> job.prioritize(news.priority()));
        } else if (message instanceof Message.Vacate vacate && owns(link.who(), vacate.job())) {
            matchmaker
                    .find(vacate.job())
                    .ifPresentOrElse(
                            job -> slotTable.stop(job, now), () -> slotTable.stopAttempts(vacate.job()::equals));
        } else {
            return false;
        }
        agenda.request(Step.DIVIDE_SHARES);
        return true;
    }

    private static boolean owns(Identity who, JobId job) {
        return job.lab().equals(who.lab())
                && (who.role() == Role.PEER || job.user().equals(who.name()));
    }

    private boolean demand(LinkEndpoint link, Message.Demand demand, long now) {
        ActiveJob known = matchmaker.find(demand.job()).orElse(null);
        if (known != null && known.link.equals(link)) {
            boolean sameReach = demand.homeOnly() == known.demand().homeOnly();
            matchmaker.restate(known, demand);
            return sameReach;
        }
        if (known != null && known.link.id() > link.id()) {
            // It was held up on a link that its broker has given up since.
            return true;
        }
        if (known != null) {
            // Its broker has come back before we noticed that it was gone.
            matchmaker.leave(known, false, now);
        }
        Message.Introduction said = Optional.ofNullable(introductions.remove(link))
                .filter(introduction -> introduction.job().equals(demand.job()))
                .orElseGet(() -> new Message.Introduction(demand.job(), TaskNeeds.NONE, List.of()));
        var job = new ActiveJob(
                link,
                demand,
                labs.find(demand.job().lab()).orElse(null),
                matchmaker.matchers.take(demand.job().lab(), said.needs()),
                said.inputs());
        if (!matchmaker.admit(job, now)) {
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
        slotTable.leased(job.id, lease).ifPresent(slot -> slotTable.release(slot, now));
        lender(job, lease.site().lab())
                .ifPresent(lab -> matchmaker.loansOf(job).orElseThrow().release(lab, lease));
        agenda.requestIf(job.own, Step.DIVIDE_SHARES);
        agenda.request(Step.ALLOCATE_SLOTS);
    }

    private void blame(ActiveJob job, Message.Blame blame, long now) {
        if (blame.site().lab().equals(self.lab())) {
            Optional.ofNullable(slotTable.named(blame.site().worker()))
                    .filter(worker -> worker.worksFor(job.id))
                    .ifPresent(worker -> placement.blame(worker, job.id, blame.cause(), now));
        } else {
            lender(job, blame.site().lab()).ifPresent(lab -> outbox.send(requireNonNull(lab.link()), blame));
        }
    }

    private void disown(ActiveJob job, LabId lender) {
        pricer(job).ifPresent(pricer -> pricer.disown(lender));
        labs.reverse(lender, job.id);
        agenda.request(Step.DIVIDE_SHARES);
    }

    private void toWorker(ActiveJob job, Message.ToWorker order, long now) {
        pricer(job).ifPresent(pricer -> relay.price(pricer, order, now));
        matchmaker.usage.ordered(order, now);
        if (order.site().lab().equals(self.lab())) {
            relay.toOwnWorker(job, order, now);
        } else {
            lender(job, order.site().lab()).ifPresent(lab -> outbox.send(requireNonNull(lab.link()), order));
        }
    }

    private void toBroker(ActiveJob job, Message.FromWorker report, long now) {
        pricer(job).ifPresent(pricer -> relay.price(pricer, report, now));
        outbox.send(job.link, report);
    }

    private Optional<FavorPricer> pricer(ActiveJob job) {
        return matchmaker.loansOf(job).flatMap(BorrowedSlots::pricer);
    }

    /** That lab, if it has been told of this job over its present link. */
    private Optional<NeighbourLab> lender(ActiveJob job, LabId id) {
        return matchmaker.loansOf(job).flatMap(loans -> labs.find(id).filter(loans::knownAt));
    }
}
