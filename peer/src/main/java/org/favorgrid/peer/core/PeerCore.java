package org.favorgrid.peer.core;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.protocol.Role;

/**
 * The peer as one state machine. Events go in through its methods, and {@link #drain} ends a turn and returns what
 * to do. It follows who is connected, and leaves the rest to its parts.
 */
public final class PeerCore {
    /** Jobs at once from one user, or from one other lab. */
    public static final int MAX_JOBS = 1000;

    private final Identity self;
    private final PeerOutbox outbox = new PeerOutbox();
    private final SlotTable pool;
    private final NeighbourLabs labs;
    private final JobMatchmaker market;
    private final WorkerPlacement hosts;
    private final MessageRouter switchboard;
    private final ConnectedClusters clusters;
    private final Set<LinkEndpoint> links = new HashSet<>();
    private Predicate<JobId> unwelcome = job -> false;

    /** The epoch must be higher at each start. */
    public PeerCore(Identity self, long epoch, Ledger ledger, LendingPolicy policy) {
        this.self = self;
        pool = new SlotTable(epoch, outbox);
        labs = new NeighbourLabs(self.lab(), ledger, policy, outbox);
        market = new JobMatchmaker(self, pool, labs, outbox);
        hosts = new WorkerPlacement(self.name(), pool, labs, market, outbox);
        clusters = new ConnectedClusters(self.lab(), pool, market);
        switchboard = new MessageRouter(
                self, pool, labs, market, hosts, new AttemptRelay(self.lab(), pool, labs::enter, outbox), outbox);
    }

    /** Partners are named in the settings, so which labs they are can change as labs join. */
    public void policy(LendingPolicy changed, long now) {
        labs.policy(changed);
        hosts.reviewAll(now);
    }

    public void rules(LabRules changed, long now) {
        LabRules old = pool.quotas.rules;
        pool.quotas.rules = changed;
        if (!changed.pools().equals(old.pools()) || !changed.workers().equals(old.workers())) {
            hosts.reviewAll(now);
        } else if (!changed.equals(old)) {
            market.supplyChanged();
        }
    }

    /** The time of day, in seconds since 1970, which only expressions that call {@code time()} see. */
    public void setClock(long epochSeconds, long now) {
        market.setClock(epochSeconds);
        if (pool.quotas.rules.pools().stream().anyMatch(each -> each.rule().readsTheTime())) {
            hosts.reviewAll(now);
        }
    }

    /** Adds a lab of the grid, or updates it. */
    public void know(LabId id, String name, boolean accepted) {
        market.review(labs.know(id, name, accepted));
    }

    /** What a lab announced, or that it is no longer heard. Running work does not depend on it. */
    public void heard(LabId id, boolean present, int slotsWanted, int slotsOffered) {
        labs.find(id).ifPresent(lab -> {
            lab.heard = present;
            lab.slotsWanted = slotsWanted;
            lab.slotsOffered = slotsOffered;
            if (lab.link == null) {
                market.review(lab);
            }
        });
    }

    /** What a lab says that it is doing, which is only ever shown. */
    public void heard(LabId id, LabActivity activity) {
        labs.find(id).ifPresent(lab -> lab.activity = activity);
    }

    public void unreachable(LabId id, String problem) {
        labs.find(id).filter(lab -> lab.link == null).ifPresent(lab -> {
            lab.problem = problem;
            market.review(lab);
        });
    }

    /** For a lab that has been shut out. */
    public void forget(LabId id, long now) {
        labs.find(id)
                .map(lab -> lab.link)
                .ifPresent(link -> refuse(link, "lab " + self.name() + " has shut you out", now));
        labs.forget(id);
    }

    /** Ends the jobs of a user or lab that has been shut out, running attempts included, now and as workers connect. */
    public void endJobs(Predicate<JobId> which, long now) {
        unwelcome = which;
        pool.endAll(which, now);
        market.leaveAll(job -> which.test(job.id), true, now);
        market.sharesStale = true;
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
        if (lab.link != null) {
            drop(lab.link, "a newer link replaced this one", now);
        }
        lab.link = link;
        lab.problem = "";
        lab.endedMeanwhile.stream()
                .filter(job -> market.find(job).isEmpty())
                .forEach(job -> outbox.send(link, new Message.Ended(job)));
        lab.endedMeanwhile.clear();
        market.review(lab);
    }

    /** False once it has been refused. */
    public boolean isOpen(LinkEndpoint link) {
        return links.contains(link);
    }

    public void closed(LinkEndpoint link, long now) {
        if (!links.remove(link)) {
            return;
        }
        switchboard.closed(link);
        clusters.closed(link);
        labs.at(link).ifPresent(lab -> {
            lab.link = null;
            market.review(lab);
        });
        pool.at(link).ifPresent(host -> lose(host, now));
        if (link.who().role() != Role.WORKER) {
            market.leaveAll(job -> job.link.equals(link), false, now);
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

    /** Where a blob is to be had, if the one who asks has a right to it. */
    public Optional<LinkEndpoint> sourceOf(LinkEndpoint asker, BlobRequest request) {
        return market.find(request.job()).flatMap(job -> switchboard.sourceOf(asker, job, request));
    }

    /** The way to a job's inputs. */
    public Optional<LinkEndpoint> brokerOf(JobId job) {
        return market.find(job).map(known -> known.link);
    }

    public List<PeerEffect> drain(long now) {
        market.settle(now);
        return outbox.drain();
    }

    /** When {@link #drain} next has something to do by itself. */
    public long nextWake() {
        return market.nextWake();
    }

    public LabStatus status(long now) {
        return LabStatusBuilder.of(self.name(), labs, pool, market, clusters, now);
    }

    public PeerView view(long now) {
        return PeerViewBuilder.of(self.lab(), status(now), labs, pool, market, now);
    }

    public LabActivity activity() {
        return PeerViewBuilder.activity(pool, market);
    }

    /** Says where the page of the job with a given key is. Until then, no broker reports its progress. */
    public void publish(UnaryOperator<String> pageOfKey) {
        market.board.publish(pageOfKey);
    }

    /** Ends one of this lab's jobs, whether or not its broker answers. Returns false if none with that key runs. */
    public boolean cancel(String key, long now) {
        List<ActiveJob> parts = market.board.present.values().stream()
                .filter(entry -> entry.key.equals(key))
                .flatMap(entry -> entry.parts.stream())
                .filter(part -> part.own)
                .toList();
        for (ActiveJob part : parts) {
            outbox.send(part.link, new Message.Cancelled());
            market.leave(part, true, now);
        }
        return !parts.isEmpty();
    }

    /** Returns false for a message that its sender's role does not allow. */
    private boolean handle(LinkEndpoint link, Message message, long now) {
        Identity who = link.who();
        if (who.role() == Role.WORKER) {
            Optional<ConnectedWorker> host = pool.at(link);
            if (host.isEmpty() && message instanceof Message.Hello hello) {
                welcome(link, hello, now);
                return true;
            }
            if (host.isEmpty() && message instanceof Message.AskWants question) {
                outbox.send(link, clusters.answer(link, question.note(), now));
                return true;
            }
            return host.isPresent() && switchboard.fromWorker(host.get(), message, now);
        }
        if (who.lab().equals(self.lab())) {
            return who.role() == Role.USER && switchboard.fromBorrower(link, message, now);
        }
        return switchboard.fromBorrower(link, message, now)
                || switchboard.fromLender(labs.at(link).orElseThrow(), message, now);
    }

    private void welcome(LinkEndpoint link, Message.Hello hello, long now) {
        String name = link.who().name();
        ConnectedWorker old = pool.hosts.get(name);
        if (old != null && old.link.id() > link.id()) {
            // It was held up on a link that the worker has given up since.
            drop(link, Protocol.SAME_KEY, now);
            return;
        }
        if (old != null) {
            drop(old.link, Protocol.SAME_KEY, now);
        }
        var host = new ConnectedWorker(link, hello, now);
        pool.add(host, hello, now);
        hosts.joined(host, now);
        clusters.joined(host, now);
        hello.jobs().stream().filter(unwelcome).forEach(job -> pool.ended(job, now));
        // To the worker this also says that its counted resources are booked again, whether or not their job is here.
        host.involved.stream()
                .filter(job -> market.find(job).isPresent()
                        || hello.occupied().stream()
                                .anyMatch(busy -> busy.job().equals(job)
                                        && !busy.shape().uses().isEmpty()))
                .forEach(job -> outbox.send(link, new Message.CatchUp(job)));
        market.workersChanged();
    }

    private void lose(ConnectedWorker host, long now) {
        Message.WorkerLost.Cause cause = host.whyLost(now);
        if (cause == Message.WorkerLost.Cause.TIME_UP) {
            host.running.forEach((attempt, slot) ->
                    market.find(attempt.job()).ifPresent(job -> job.times.cutOff(now - slot.lastStart)));
        }
        host.involved.forEach(id ->
                market.find(id).ifPresent(job -> outbox.send(job.link, new Message.WorkerLost(id, host.site, cause))));
        hosts.left(host);
        pool.remove(host, now);
        market.lost(host);
    }

    private void drop(LinkEndpoint link, String reason, long now) {
        outbox.add(new PeerEffect.Close(link, reason));
        closed(link, now);
    }
}
