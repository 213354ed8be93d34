package org.favorgrid.peer.reach;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.transport.link.PeerClient;
import org.favorgrid.transport.link.PeerEndpoint;
import org.favorgrid.transport.link.Route;
import org.jspecify.annotations.Nullable;

/** The other labs' latest contacts, and the one client that dials them all. It is safe for any thread. */
public final class LabRoutes {
    private final Supplier<Credentials> credentials;
    private final Address local;
    private final Function<LabId, String> names;
    private final Map<LabId, LabContact> contacts = new ConcurrentHashMap<>();
    private volatile Consumer<LabId> onChange = lab -> {};
    private @Nullable PeerClient client;
    private @Nullable MemberChain clientChain;

    /**
     * Makes no connection yet.
     *
     * @param local where this machine reaches its own peer
     * @param names gives a lab's name, on any thread
     */
    public LabRoutes(Supplier<Credentials> credentials, Address local, Function<LabId, String> names) {
        this.credentials = credentials;
        this.local = local;
        this.names = names;
    }

    public LabId self() {
        return credentials.get().lab().id();
    }

    public String name(LabId lab) {
        return lab.equals(self()) ? credentials.get().lab().name() : names.apply(lab);
    }

    /** Returns whether the contact is new. */
    public boolean know(LabId lab, LabContact contact) {
        boolean changed = !contact.equals(contacts.put(lab, contact));
        if (changed) {
            onChange.accept(lab);
        }
        return changed;
    }

    public void forget(LabId lab) {
        contacts.remove(lab);
        onChange.accept(lab);
    }

    /** Finds a way to the lab: to one of its addresses if it can, or else through one of its relays. */
    public CompletableFuture<PeerEndpoint> reach(LabId lab) {
        return known(lab)
                .thenCompose(contact -> client().reach(
                                lab,
                                new LabContact(
                                        contact.addresses(),
                                        contact.relays().stream()
                                                .map(this::latest)
                                                .toList(),
                                        false),
                                this::name));
    }

    public CompletableFuture<PeerEndpoint> reachDirectly(LabId lab) {
        return known(lab).thenCompose(contact -> client().reach(lab, contact.addresses()));
    }

    public List<LabId> labs() {
        return List.copyOf(contacts.keySet());
    }

    /** Puts a route into words. This peer's own address is left out where it is the relay itself. */
    public String describe(Route route) {
        return route.relay().equals(Optional.of(self()))
                ? ReachReport.Way.through(List.of(name(self())))
                : route.describe(this::name);
    }

    /** Says how a lab to which there is no link would be dialled. */
    public Optional<ReachReport.Way> expectedWay(LabId lab) {
        return contact(lab).map(contact -> {
            List<String> relays =
                    contact.relays().stream().map(relay -> name(relay.lab())).toList();
            String way =
                    relays.isEmpty() ? "directly at " + either(contact.addresses()) : ReachReport.Way.through(relays);
            return new ReachReport.Way(relays, way + ", when a link is needed");
        });
    }

    static String either(List<Address> addresses) {
        return addresses.stream().map(Address::toString).collect(Collectors.joining(" or "));
    }

    Optional<LabContact> contact(LabId lab) {
        return Optional.ofNullable(contacts.get(lab));
    }

    Address local() {
        return local;
    }

    /** Tells the listener of every lab that is known now, and of each change from now on. */
    void watch(Consumer<LabId> listener) {
        onChange = listener;
        contacts.keySet().forEach(listener);
    }

    /** A relay's own word on its addresses counts, since the lab that names it may not have heard of a move yet. */
    private LabContact.Relay latest(LabContact.Relay relay) {
        if (relay.lab().equals(self())) {
            return new LabContact.Relay(relay.lab(), List.of(local));
        }
        Stream<Address> own = contact(relay.lab()).stream().flatMap(contact -> contact.addresses().stream());
        return new LabContact.Relay(
                relay.lab(),
                Stream.concat(own, relay.addresses().stream())
                        .distinct()
                        .limit(LabContact.MAX_ADDRESSES)
                        .toList());
    }

    private CompletableFuture<LabContact> known(LabId lab) {
        return contact(lab)
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> CompletableFuture.failedFuture(new IOException("its address is not known")));
    }

    private synchronized PeerClient client() {
        Credentials now = credentials.get();
        if (client == null || !now.chain().equals(clientChain)) {
            client = PeerClient.of(now);
            clientChain = now.chain();
        }
        return client;
    }
}
