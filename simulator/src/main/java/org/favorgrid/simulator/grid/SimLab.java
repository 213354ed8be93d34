package org.favorgrid.simulator.grid;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.peer.core.LinkEndpoint;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.core.PeerEffect;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.peer.overlay.Overlay;
import org.favorgrid.peer.sharing.HomeOnlyRule;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.peer.sharing.TimeRules;
import org.favorgrid.peer.view.JobChange;
import org.favorgrid.peer.view.JobControls;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.WorkerAttribute;

/** A simulated lab, which runs the shipped peer core. Its ledger outlasts a restart, as one on disk would. */
public final class SimLab extends SimProcess {
    private static final LabContact CONTACT = LabContact.at(new Address("lab.invalid", 7400));

    public final Ledger ledger;

    /** The line over which this lab downloads other labs' inputs. */
    public SimDownlink downlink = new SimDownlink(Double.POSITIVE_INFINITY);

    /**
     * The number of messages to other labs about running tasks. The next two fields count messages about slots, and
     * those of gossip.
     */
    public long taskMessages;

    public long slotMessages;
    public long announcements;

    /** How many notices, contacts and reports its gossip has held. */
    public long gossipEntries;

    private final SimLedger storedLedger;
    private final Map<SimLink.End, LinkEndpoint> endpoints = new LinkedHashMap<>();
    private final Map<LinkEndpoint, SimLink.End> ends = new HashMap<>();
    private final Map<LabId, SimLink.End> links = new LinkedHashMap<>();
    private final Set<LabId> courted = new LinkedHashSet<>();
    private final Map<LabId, LabGrants> grants = new HashMap<>();
    private final Set<LabId> cutOff = new HashSet<>();
    private LendingPolicy policy;
    private LabRules rules = LabRules.NONE;
    private TimeRules timeRules = TimeRules.USUAL;
    private PeerCore core;
    private long epoch;
    private long nextLink;

    SimLab(SimGrid grid, Identity identity, LendingPolicy policy, Ledger ledger) {
        super(grid, identity);
        this.policy = policy;
        this.ledger = ledger;
        storedLedger = new SimLedger(
                ledger, (favor, cause) -> grid.observers.forEach(observer -> observer.booked(this, favor, cause)));
        core = new PeerCore(identity, epoch, storedLedger, policy);
    }

    public LabId id() {
        return identity.lab();
    }

    public SimWorker worker(String name, int slots) {
        return worker(name, slots, MachineModel.steady(1));
    }

    public SimWorker worker(String name, int slots, MachineModel machine) {
        return worker(name, WorkerCapacity.of(slots), machine);
    }

    public SimWorker worker(String name, WorkerCapacity capacity, MachineModel machine, WorkerAttribute... attributes) {
        var worker = new SimWorker(this, name, capacity, List.of(attributes), machine);
        worker.start();
        return worker;
    }

    /** Starts the worker of a pilot of the cluster "hpc", which lives for the given time. */
    public SimWorker pilot(int id, int slots, long millis) {
        var worker = new SimWorker(this, id + "@hpc", WorkerCapacity.of(slots), List.of(), MachineModel.steady(1));
        worker.startFor(millis);
        return worker;
    }

    public SimJob submit(Workload workload) {
        var job = new SimJob(this, workload);
        job.start();
        return job;
    }

    public void resetCounts() {
        taskMessages = 0;
        slotMessages = 0;
        announcements = 0;
        gossipEntries = 0;
    }

    /** How many other labs it has links to. */
    public int linkedLabs() {
        return links.size();
    }

    public LabStatus status() {
        return core.status(now());
    }

    public void policy(LendingPolicy changed) {
        policy = changed;
        core.policy(changed, now());
        requestTurn();
    }

    public void rules(LabRules changed) {
        rules = changed;
        core.rules(changed, now());
        requestTurn();
    }

    public void timeRules(TimeRules changed) {
        timeRules = changed;
        core.timeRules(changed, now());
        requestTurn();
    }

    public List<QueuedJob> queue() {
        return core.queue().list();
    }

    public Optional<JobControls> change(SimJob job, JobChange change, boolean byOperator) {
        requestTurn();
        return core.queue().change(job.id.user(), JobId.shortId(job.id.token()), change, byOperator, now());
    }

    /** Sets the time of day that requirement expressions see. */
    public void setClock(long epochSeconds) {
        core.setClock(epochSeconds, now());
        requestTurn();
    }

    /** Sets the local time that lending hours go by. */
    public void setMinuteOfWeek(int minute) {
        core.consent().setMinuteOfWeek(minute, now());
        requestTurn();
    }

    public void keepHome(HomeOnlyRule rule) {
        core.consent().keepHome(rule);
        requestTurn();
    }

    /** Sets what this lab allows the other. Simulated labs begin with both grants. */
    public void grant(SimLab other, LabGrants granted) {
        grants.put(other.id(), granted);
        meet(other);
    }

    @Override
    public void kill() {
        stopped = true;
        storedLedger.rollBack();
        endpoints.keySet().forEach(SimLink.End::cut);
        endpoints.clear();
        ends.clear();
        links.clear();
        courted.clear();
    }

    @Override
    public void start() {
        boot();
        core = new PeerCore(identity, ++epoch, storedLedger, policy);
        var signer = new SimSigner(id(), grid.contacts);
        core.grid().join(new Overlay.Member(id(), epoch, CONTACT, signer, id().hashCode() + epoch, Limits.LABS));
        core.rules(rules, now());
        core.timeRules(timeRules, now());
        setClock(wallClock() / 1000);
        for (SimLab other : grid.labs.values()) {
            if (!other.equals(this)) {
                meet(other);
            }
        }
        requestTurn();
    }

    @Override
    public List<SimLink.End> links() {
        return List.copyOf(endpoints.keySet());
    }

    @Override
    public void moveWallClock(long millis) {
        super.moveWallClock(millis);
        after(0, () -> setClock(wallClock() / 1000));
    }

    /** Stops or restores all traffic between the two labs, without closing their link. */
    public void partition(SimLab other, boolean apart) {
        if (apart) {
            cutOff.add(other.id());
            other.cutOff.add(id());
        } else {
            cutOff.remove(other.id());
            other.cutOff.remove(id());
        }
        SimLink.End link = links.get(other.id());
        if (apart && link != null) {
            link.fallSilent();
        }
    }

    void meet(SimLab other) {
        core.know(other.id(), other.identity.name(), grants.getOrDefault(other.id(), LabGrants.BOTH), now());
        if (!grants.containsKey(other.id()) && !other.grants.containsKey(id())) {
            // The two told each other long ago.
            core.consent().restore(other.id(), LabGrants.BOTH, LabGrants.BOTH);
        }
        requestTurn();
    }

    void forget(SimLab other) {
        courted.remove(other.id());
        core.forget(other.id(), now());
        requestTurn();
    }

    /** Opens a link to this peer, and returns the caller's end of it, or nothing if the peer is down. */
    Optional<SimLink.End> dial(SimProcess from, long latency) {
        if (!isUp()) {
            return Optional.empty();
        }
        var simLink = new SimLink(from, this, latency);
        open(simLink.far, from.identity);
        return Optional.of(simLink.near);
    }

    @Override
    void received(SimLink.End end, Message message) {
        LinkEndpoint from = endpoints.get(end);
        if (from != null) {
            storedLedger.hearing = message;
            core.received(from, message, now());
        }
    }

    void received(SimLink.End end, Gossip gossip) {
        LinkEndpoint from = endpoints.get(end);
        if (from != null && core.isOpen(from)) {
            gossip.contacts().forEach(signed -> core.grid().learn(requireNonNull(grid.contacts.get(signed))));
            core.grid().received(from.who().lab(), gossip, now());
            requestTurn();
        }
    }

    @Override
    void closed(SimLink.End end) {
        LinkEndpoint link = endpoints.remove(end);
        if (link != null) {
            tell("has lost its link to " + link.who().name());
            ends.remove(link);
            core.closed(link, now());
            LabId lab = link.who().lab();
            if (links.remove(lab, end)) {
                after(SimGrid.REDIAL_MILLIS, () -> connect(lab));
            }
        }
    }

    @Override
    boolean serves(SimLink.End asker, BlobRequest request) {
        return Optional.ofNullable(endpoints.get(asker))
                .flatMap(link -> core.sourceOf(link, request))
                .map(ends::get)
                .filter(source -> source.fetches(request))
                .isPresent();
    }

    @Override
    long endTurn() {
        List<PeerEffect.Send> outbox = new ArrayList<>();
        List<LinkEndpoint> closing = new ArrayList<>();
        for (PeerEffect effect : core.drain(now())) {
            if (effect instanceof PeerEffect.Send send) {
                outbox.add(send);
            } else if (effect instanceof PeerEffect.Close close) {
                closing.add(close.link());
            } else if (effect instanceof PeerEffect.Connect connect) {
                courted.add(connect.lab());
                after(SimGrid.DIAL_MILLIS, () -> connect(connect.lab()));
            } else if (effect instanceof PeerEffect.Release release) {
                courted.remove(release.lab());
            } else if (effect instanceof PeerEffect.Tell tell) {
                gossip(tell.lab(), tell.gossip());
            }
        }
        if (!commit() || !sendAll(outbox, send -> send(send.to(), send.message()))) {
            return Long.MAX_VALUE;
        }
        closing.forEach(link -> Optional.ofNullable(ends.get(link)).ifPresent(SimLink.End::cut));
        return core.nextWake();
    }

    /** Commits the ledger, and returns whether the peer has survived that. */
    private boolean commit() {
        if (storedLedger.isWriting() && isDiskFull()) {
            tell("ends, since it cannot write its ledger");
            crash(0);
            return false;
        }
        if (storedLedger.isWriting() && diesAt(CrashPoint.BEFORE_COMMIT)) {
            return false;
        }
        storedLedger.commit();
        return true;
    }

    private void send(LinkEndpoint to, Message message) {
        grid.observers.forEach(observer -> observer.said(this, to.who(), message));
        SimLink.End end = ends.get(to);
        if (end != null) {
            end.send(message);
            if (to.who().role() == Role.PEER) {
                boolean aboutATask = message instanceof Message.ToWorker || message instanceof Message.FromWorker;
                taskMessages += aboutATask ? 1 : 0;
                slotMessages += aboutATask ? 0 : 1;
            }
        }
    }

    private void gossip(LabId to, Gossip gossip) {
        SimLink.End end = links.get(to);
        if (end != null) {
            end.send(gossip);
            announcements++;
            gossipEntries += gossip.notices().size()
                    + gossip.contacts().size()
                    + gossip.reports().size();
        }
    }

    private void connect(LabId id) {
        SimLab other = grid.labs.get(id);
        if (stopped || other == null || !courted.contains(id) || links.containsKey(id)) {
            return;
        }
        Optional<SimLink.End> end = cutOff.contains(id) ? Optional.empty() : other.dial(this, SimGrid.WAN_MILLIS);
        end.ifPresentOrElse(near -> open(near, other.identity), () -> {
            core.grid().unreachable(id, "it does not answer", now());
            requestTurn();
            after(SimGrid.REDIAL_MILLIS, () -> connect(id));
        });
    }

    private void open(SimLink.End end, Identity who) {
        var link = new LinkEndpoint(nextLink++, who);
        endpoints.put(end, link);
        ends.put(link, end);
        if (who.role() == Role.PEER) {
            links.put(who.lab(), end);
        }
        core.opened(link, now());
        linked(end);
        requestTurn();
    }
}
