package org.favorgrid.peer.lab;

import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.peer.Peer;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.core.PeerEffect;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.members.LabAdmissionPolicy;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.reach.LabRoutes;
import org.favorgrid.peer.reach.ReachReport;
import org.favorgrid.peer.reach.RelayKeeper;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.BlobCache;
import org.favorgrid.transport.link.Dialer;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.LinkServer;
import org.favorgrid.transport.link.LinkSettings;
import org.favorgrid.transport.link.MemoryLink;
import org.favorgrid.transport.link.UserOperation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running lab. It joins a {@link Peer} to the lab's ledger, its member database, its port and the grid's channel. */
public final class LabPeer implements PeerHandle, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LabPeer.class);

    private final LabFolder folder;
    private final PeerSettings settings;
    private final LabAuthority authority;
    private final LabId self;
    private final long epoch;
    private final MemberDatabase database;
    private final LedgerDatabase ledger;
    private final UsageRecorder usage;
    private final LabAdmissionPolicy admissions;
    private final PeerCore core;
    private final QueueService queue;
    private final ConsentService consent;
    private final Peer peer;
    private final LabDialers dialers;
    private final ResourceCapacities capacities;
    private final ScheduledExecutorService timer = DaemonThreads.timer("lab-timer");
    private final LinkServer server;
    private final LabGrid grid;
    private final ReachService reach;
    private final Optional<Dialer> predecessor;
    private volatile Credentials credentials;

    /** The labs that the core knows. Only the peer's thread changes it. */
    private final Map<LabId, KnownLabTable.Lab> labs = new ConcurrentHashMap<>();

    private LabPeer(LabFolder folder) throws IOException {
        this.folder = folder;
        settings = folder.settings();
        authority = folder.authority();
        self = authority.lab().id();
        database = folder.memberDatabase(authority.lab());
        database.change(tables -> tables.epochs().requireMayRun());
        ledger = folder.ledger();
        usage = new UsageRecorder(self, ledger);
        capacities = new ResourceCapacities(settings.resources());
        credentials = authority.issue(Role.PEER, authority.lab().name(), settings.advertise());
        credentials.save(folder.credentialsFile());
        epoch = database.with(tables -> tables.epochs().nextEpoch());
        core = new PeerCore(
                credentials.identity(), epoch, ledger, settings.lending().policy(List.of()));
        consent = new ConsentService(core, database, settings.lending(), labs);
        queue = new QueueService(core, database, settings.times());
        peer = new Peer(
                credentials.identity(),
                core,
                BlobCache.open(folder.root().resolve("cache"), settings.cacheBytes()),
                new Services());
        admissions = new LabAdmissionPolicy(authority, settings.advertise(), database, Instant::now, this::reloadSoon);
        var routes = new LabRoutes(
                () -> credentials,
                settings.local(),
                lab -> Optional.ofNullable(labs.get(lab))
                        .map(KnownLabTable.Lab::name)
                        .orElse(lab.hex()));
        dialers = new LabDialers(
                routes,
                peer,
                (lab, why) -> peer.post(core -> core.grid().unreachable(lab, why, EventLoop.now())),
                timer);
        var relays = new RelayKeeper(routes, settings.advertised(), settings.relay(), this::announce);
        LabContact contact = relays.contact();
        grid = new LabGrid(authority, epoch, contact, peer, core, database, new Members());
        grid.onContact(dialers::know);
        // Events queue until the peer starts, so nothing uses a field before it is set.
        server = LinkServer.start(
                settings.listen(),
                credentials,
                admissions,
                dialers.accepting(),
                LinkSettings.DEFAULT,
                settings.relay().offer());
        server.passOnContacts(grid::signedContactOf);
        grid.onContact((lab, moved) -> {
            if (Optional.ofNullable(labs.get(lab))
                    .filter(KnownLabTable.Lab::isAccepted)
                    .isPresent()) {
                announceAddresses();
            }
        });
        reach = new ReachService(routes, dialers, relays, server.relay());
        predecessor = database.with(tables -> tables.epochs().predecessor(Instant.now()))
                .map(former -> Dialer.keepConnected(
                        () -> credentials,
                        former,
                        self,
                        new SuccessorNotice(VerifiedContact.sign(authority, new ContactVersion(epoch, 0), contact)
                                .signed()),
                        failure -> {}));
    }

    /** The caller holds the folder's lock. */
    @SuppressWarnings("FutureReturnValueIgnored") // the renewal runs until the lab closes
    public static LabPeer start(LabFolder folder) throws IOException {
        var lab = new LabPeer(folder);
        lab.reload();
        lab.consent.start();

        lab.queue.answerAt(lab.server, lab, who -> new OperatorActions(folder, lab.self, lab.database, who));
        lab.reach.start(lab.server, lab.timer);
        lab.peer.start();
        lab.capacities.start(folder.root(), () -> lab.peer.post(ignored -> lab.applyRules()));
        lab.timer.scheduleWithFixedDelay(
                () -> lab.peer.post(core -> {
                    core.setClock(Instant.now().getEpochSecond(), EventLoop.now());
                    lab.consent.setTime();
                    lab.queue.saveRecentUse();
                }),
                0,
                1,
                TimeUnit.MINUTES);
        lab.timer.scheduleWithFixedDelay(
                () -> lab.peer.post(lab.usage::record), 1, UsageRecorder.PERIOD_SECONDS, TimeUnit.SECONDS);
        lab.timer.scheduleWithFixedDelay(lab::renew, 1, 1, TimeUnit.HOURS);
        LOG.info("lab {} is listening on {}", lab.authority.lab().name(), lab.settings.listen());
        return lab;
    }

    /** Completes when the peer stops, exceptionally if it failed. */
    public CompletableFuture<@Nullable Void> ended() {
        return peer.ended();
    }

    @Override
    public Identity user(String name) {
        return new Identity(self, Role.USER, name);
    }

    @Override
    public Link join(Identity user, LinkHandler broker) {
        return MemoryLink.connect(user, broker, credentials.identity(), peer);
    }

    @Override
    public void offer(String name, UserOperation operation) {
        server.offer(name, operation);
    }

    @Override
    public void offerToOperator(String name, UserOperation operation) {
        server.offerToOperator(name, operation);
    }

    @Override
    public <T> T ask(Function<PeerCore, T> question) throws IOException {
        return peer.ask(asked -> {
            T answer = question.apply(asked);
            queue.saveControls();
            return answer;
        });
    }

    @Override
    public void listAlso(Supplier<List<QueuedJob>> jobs) {
        queue.listAlso(jobs);
    }

    @Override
    public ReachReport reach() {
        return reach.report();
    }

    @Override
    public void reloadMembers() throws IOException {
        peer.ask(ignored -> {
            reload();
            return true;
        });
    }

    @Override
    public void close() {
        usage.stop(peer);
        peer.post(ignored -> queue.saveRecentUse());
        capacities.close();
        reach.close();
        predecessor.ifPresent(Dialer::close);
        server.close();
        peer.close();
        grid.close();
        timer.shutdownNow();
        ledger.close();
        database.close();
    }

    private void announce(LabContact contact) {
        grid.announce(contact);
    }

    private void reloadSoon() {
        peer.post(ignored -> reload());
    }

    /** Brings the core into line with the member database, which the operator may have changed. */
    private void reload() {
        Map<LabId, KnownLabTable.Lab> welcome = new HashMap<>();
        Set<LabId> shutOut = new HashSet<>();
        database.change(tables -> {
            tables.labs().notShutOut().forEach(lab -> welcome.put(lab.id(), lab));
            tables.labs().all().stream()
                    .map(KnownLabTable.Lab::id)
                    .filter(lab -> !welcome.containsKey(lab))
                    .forEach(shutOut::add);
        });
        Set<String> users = Set.copyOf(database.with(tables -> tables.members().names(Role.USER)));
        Map<String, String> groups =
                new HashMap<>(database.with(tables -> tables.groups().byUser()));
        users.forEach(user -> groups.putIfAbsent(user, ""));
        core.usage().setGroups(groups, EventLoop.now());
        usage.record(core);
        core.endJobs(
                job -> job.lab().equals(self) ? !users.contains(job.user()) : shutOut.contains(job.lab()),
                EventLoop.now());
        peer.expel(admissions::refusal);
        for (LabId lab : List.copyOf(labs.keySet())) {
            if (!welcome.containsKey(lab)) {
                forget(lab);
            }
        }
        consent.reloadHomeRule();
        welcome.values().forEach(this::learn);
        grid.reload();
        announceAddresses();
        reach.reload(database);
        applyRules();
    }

    private void announceAddresses() {
        server.announce(AddressUpdates.of(settings.memberAddresses(), labs.values(), grid::contactOf));
    }

    private void applyRules() {
        core.rules(
                database.with(tables -> new LabRules(
                        settings.pools(),
                        tables.controls().placements(),
                        tables.controls().allowances(),
                        capacities.now(),
                        tables.members().names(Role.WORKER).size())),
                EventLoop.now());
    }

    private void learn(KnownLabTable.Lab lab) {
        if (!lab.equals(labs.put(lab.id(), lab))) {
            consent.learn(lab);
            dialers.know(lab.id(), contactOf(lab));
        }
    }

    private void forget(LabId lab) {
        labs.remove(lab);
        dialers.forget(lab);
        core.forget(lab, EventLoop.now());
    }

    /** Until a lab's signed contact has come, it is dialled where it was introduced. */
    private LabContact contactOf(KnownLabTable.Lab lab) {
        return grid.contactOf(lab.id()).orElseGet(() -> LabContact.at(lab.address()));
    }

    private void renew() {
        if (credentials.dueForRenewal(Instant.now())) {
            credentials = authority.renew(credentials);
            credentials.save(folder.credentialsFile());
            server.renewed(credentials);
            // A link is checked against the certificate that it was opened with.
            peer.post(ignored ->
                    peer.hangUp(link -> link.remote().role() == Role.PEER, "the peer has a new certificate"));
        }
    }

    /** The ledger, the audit log, the announcements and the admission checks, for the peer's thread. */
    private final class Services implements Peer.LabServices {
        @Override
        public long commit(long now) {
            queue.saveControls();
            return ledger.commit(now);
        }

        @Override
        public void perform(PeerEffect effect) {
            if (effect instanceof PeerEffect.Audit run) {
                ledger.log(new LedgerDatabase.Run(
                        Instant.now(),
                        run.job().lab(),
                        run.job().user(),
                        run.job().token(),
                        run.task(),
                        run.worker(),
                        run.script()));
            } else if (effect instanceof PeerEffect.Consented news) {
                consent.save(news);
            } else if (effect instanceof PeerEffect.Connect connect) {
                Optional.ofNullable(labs.get(connect.lab())).ifPresent(lab -> dialers.want(lab.id(), contactOf(lab)));
            } else if (effect instanceof PeerEffect.Release release) {
                dialers.release(release.lab());
            } else {
                grid.perform(effect);
            }
        }

        @Override
        public boolean received(Link link, Message message) {
            return grid.received(link, message);
        }

        @Override
        public Optional<String> opened(Link link) {
            Identity who = link.remote();
            // The handshake checked this too, but the operator may have acted since.
            Optional<String> refusal = admissions.refusal(link);
            if (refusal.isEmpty()) {
                grid.opened(link);
            }
            if (refusal.isEmpty() && isLogged(who)) {
                LOG.info(
                        "{} {} connected{}",
                        who.role().word(),
                        who.name(),
                        link.version() < Protocol.NUMBER ? ", with the older protocol " + link.version() : "");
            }
            return refusal;
        }

        @Override
        public void closed(Link link, String reason) {
            grid.closed(link);
            if (isLogged(link.remote())) {
                LOG.info(
                        "{} {} disconnected: {}",
                        link.remote().role().word(),
                        link.remote().name(),
                        Texts.brief(reason, 200));
            }
        }

        @Override
        public LabStatus status(PeerCore asked) {
            reload();
            queue.saveRecentUse();
            return asked.status(EventLoop.now());
        }

        private boolean isLogged(Identity who) {
            return who.role() == Role.WORKER || !who.lab().equals(self);
        }
    }

    private final class Members implements LabGrid.Members {
        @Override
        public boolean has(LabId lab) {
            return labs.containsKey(lab);
        }

        @Override
        public void learn(KnownLabTable.Lab lab) {
            LabPeer.this.learn(lab);
        }

        @Override
        public void forget(LabId lab) {
            LabPeer.this.forget(lab);
        }
    }
}
