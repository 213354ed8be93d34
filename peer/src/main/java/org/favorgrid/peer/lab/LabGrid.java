package org.favorgrid.peer.lab;

import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.peer.Peer;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.core.PeerEffect;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.overlay.KnownContact;
import org.favorgrid.peer.overlay.Overlay;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.transport.grid.GridChannel;
import org.favorgrid.transport.link.Link;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running lab's part in the grid. It carries the core's gossip over JGroups, verifies and stores the contacts in it, and
 * so meets every member. Its methods are for the peer's thread, unless they say otherwise.
 */
final class LabGrid implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LabGrid.class);

    /** The labs that the core knows, which are those in the member database that are not shut out. */
    interface Members {
        boolean has(LabId lab);

        /** The lab is new, or may have changed. */
        void learn(KnownLabTable.Lab lab);

        void forget(LabId lab);
    }

    private final LabChain self;
    private final long epoch;
    private final Peer peer;
    private final PeerCore core;
    private final MemberDatabase database;
    private final Members members;
    private final GridChannel channel;
    private final Map<LabId, VerifiedContact> contacts = new ConcurrentHashMap<>();
    private final List<BiConsumer<LabId, LabContact>> listeners = new CopyOnWriteArrayList<>();

    /** The links of labs that dialled before their contact had come. Such a lab has no grant, and is forgotten with its link. */
    private final Map<LabId, Link> strangers = new HashMap<>();

    /** The core must not know any lab yet. */
    LabGrid(
            LabAuthority authority,
            long epoch,
            LabContact contact,
            Peer peer,
            PeerCore core,
            MemberDatabase database,
            Members members) {
        self = authority.lab();
        this.epoch = epoch;
        this.peer = peer;
        this.core = core;
        this.database = database;
        this.members = members;
        channel = new GridChannel(self, this::heard);
        var signer = new LabSigner(authority, contacts);
        core.grid()
                .join(new Overlay.Member(
                        self.id(), epoch, contact, signer, new SecureRandom().nextLong(), Limits.LABS));
    }

    /** How another lab has last said that it can be reached. Any thread may ask. */
    Optional<LabContact> contactOf(LabId lab) {
        return Optional.ofNullable(contacts.get(lab)).map(VerifiedContact::contact);
    }

    /** The same with the lab's signature, to be passed on. */
    Optional<SignedContact> signedContactOf(LabId lab) {
        return Optional.ofNullable(contacts.get(lab)).map(VerifiedContact::signed);
    }

    /** Tells the grid how this lab can be reached from now on. It is for any thread but the peer's. */
    void announce(LabContact contact) {
        peer.post(ignored -> core.grid().announce(contact));
    }

    /** Has the listener called, on the peer's thread, whenever another lab's way of being reached is new or has changed. */
    void onContact(BiConsumer<LabId, LabContact> listener) {
        listeners.add(listener);
    }

    /** Takes up the stored contacts that are later than the known ones: all at a start, and then those that the operator adds. */
    void reload() {
        contacts.keySet().removeIf(lab -> !members.has(lab));
        database.with(tables -> tables.contacts().all()).stream()
                .filter(stored -> members.has(stored.lab()) && isNews(stored.lab(), stored.version()))
                .flatMap(stored -> verify(stored.signed()).stream())
                .forEach(this::adopt);
    }

    void perform(PeerEffect effect) {
        if (effect instanceof PeerEffect.Tell tell) {
            channel.send(tell.lab(), tell.gossip());
        } else if (effect instanceof PeerEffect.Announced announced) {
            KnownContact own = announced.contact();
            database.change(tables -> tables.contacts().save(own.lab(), own.version(), own.signed()));
        }
    }

    /** A link has been admitted, and the core is about to hear of it. */
    void opened(Link link) {
        LabId lab = link.remote().lab();
        if (isFromAnotherPeer(link)) {
            channel.opened(link);
            if (!members.has(lab)) {
                strangers.put(lab, link);
                core.know(lab, lab.hex(), LabGrants.NONE, EventLoop.now());
            }
        }
    }

    void closed(Link link) {
        LabId lab = link.remote().lab();
        channel.closed(link);
        if (strangers.remove(lab, link) && !members.has(lab)) {
            members.forget(lab);
        }
    }

    /** Returns false for a message that is the core's business. */
    boolean received(Link link, Message message) {
        if (message instanceof Message.GridFrame frame && isFromAnotherPeer(link)) {
            channel.received(link, frame).ifPresent(link::close);
            return true;
        }
        if (message instanceof Message.Successor successor && link.remote().role() == Role.PEER) {
            verify(successor.contact()).ifPresent(this::stopIfSucceeded);
            return true;
        }
        return false;
    }

    @Override
    public void close() {
        channel.close();
    }

    private boolean isFromAnotherPeer(Link link) {
        return link.remote().role() == Role.PEER && !link.remote().lab().equals(self.id());
    }

    private void heard(LabId from, Gossip gossip) {
        List<VerifiedContact> verified = gossip.contacts().stream()
                .flatMap(signed -> verify(signed).stream())
                .toList();
        verified.forEach(this::stopIfSucceeded);
        if (!verified.isEmpty()) {
            database.changeExclusively(tables -> verified.forEach(contact -> meet(tables, contact)));
        }
        core.grid().received(from, gossip, EventLoop.now());
    }

    private void meet(MemberDatabase.Tables tables, VerifiedContact contact) {
        LabChain chain = contact.lab();
        if (chain.id().equals(self.id())
                || !isNews(chain.id(), contact.version())
                || tables.labs().refusal(chain).isPresent()) {
            return;
        }
        boolean isNew = !members.has(chain.id());
        if (isNew && !makeRoom(tables, chain)) {
            return;
        }
        KnownLabTable.Lab lab = tables.meet(contact);
        if (isNew && !lab.isAccepted()) {
            LOG.info("lab {} has joined the grid; `favor peer labs` shows what it is allowed", lab.name());
        }
        members.learn(lab);
        adopt(contact);
    }

    private boolean makeRoom(MemberDatabase.Tables tables, LabChain newcomer) {
        if (core.grid().hasRoom()) {
            return true;
        }
        Optional<LabId> crowding = core.grid().crowding(newcomer.inviters());
        crowding.ifPresent(lab -> {
            tables.labs().delete(lab);
            contacts.remove(lab);
            members.forget(lab);
        });
        return crowding.isPresent();
    }

    private void adopt(VerifiedContact contact) {
        LabId lab = contact.lab().id();
        VerifiedContact before = contacts.put(lab, contact);
        core.grid().learn(LabSigner.known(contact));
        if (before == null || !before.contact().equals(contact.contact())) {
            listeners.forEach(listener -> listener.accept(lab, contact.contact()));
        }
    }

    private boolean isNews(LabId lab, ContactVersion version) {
        VerifiedContact known = contacts.get(lab);
        return known == null || version.isAfter(known.version());
    }

    /** Throws, and so ends the peer, if this is a contact of its own lab from a later start. */
    private void stopIfSucceeded(VerifiedContact contact) {
        if (contact.lab().id().equals(self.id()) && contact.version().epoch() > epoch) {
            database.change(tables ->
                    tables.epochs().succeededBy(contact.contact().addresses().get(0)));
            database.change(tables -> tables.epochs().requireMayRun());
        }
    }

    /** One that cannot be read may be of a later release, so it is skipped and not held against the link. */
    private Optional<VerifiedContact> verify(SignedContact signed) {
        try {
            return Optional.of(VerifiedContact.verify(signed, self.founder()));
        } catch (IllegalArgumentException e) {
            LOG.debug("skipped a contact: {}", e.getMessage());
            return Optional.empty();
        }
    }
}
