package org.favorgrid.peer.reach;

import java.security.SecureRandom;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.transport.link.DialBack;
import org.favorgrid.transport.link.ExceptionMessages;
import org.favorgrid.transport.link.PeerEndpoint;
import org.favorgrid.transport.relay.RelayRegistration;
import org.favorgrid.transport.tunnel.Futures;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this lab within the others' reach. It does what its {@link RelayChoice} decides, holds the registrations at the
 * relays, and announces the contact that results. No method blocks.
 */
public final class RelayKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RelayKeeper.class);
    private static final long TICK_MILLIS = 250;

    /** How many labs a report names for each finding. */
    private static final int MAX_NAMED = 3;

    private final LabRoutes routes;
    private final List<Address> advertised;
    private final RelayOptions options;
    private final Consumer<LabContact> announce;
    private final RelayChoice choice = new RelayChoice(new SecureRandom().nextLong());
    private final Map<LabId, RelayRegistration> registrations = new LinkedHashMap<>();

    /** Why each lab that was asked in vain is no relay. */
    private final Map<LabId, String> problems = new LinkedHashMap<>();

    private volatile List<String> invitations = List.of();
    private LabContact contact;
    private @Nullable Future<?> ticking;
    private boolean closed;

    /** The consumer gets each new contact, on any thread, and must not block. */
    public RelayKeeper(
            LabRoutes routes, List<Address> advertised, RelayOptions options, Consumer<LabContact> announce) {
        this.routes = routes;
        this.advertised = advertised;
        this.options = options;
        this.announce = announce;
        contact = currentContact();
    }

    public synchronized void start(ScheduledExecutorService timer) {
        routes.watch(this::contactChanged);
        ticking = timer.scheduleWithFixedDelay(this::askNext, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Returns how this lab can be reached now. */
    public synchronized LabContact contact() {
        return contact;
    }

    /** Sets the ids of the invitations whose holders may call this lab through its relays. */
    public synchronized void invitations(List<String> ids) {
        if (!ids.equals(invitations)) {
            invitations = ids;
            registrations.values().forEach(RelayRegistration::invitationsChanged);
        }
    }

    /** Says whether labs that cannot dial this one have no other way to it. */
    public synchronized boolean isCutOff() {
        return registrations.isEmpty() && isClosed();
    }

    /** Says how other labs reach this one, or why they cannot. */
    public synchronized ReachReport.Way way() {
        String at = LabRoutes.either(advertised);
        String cause = options.use() == RelayOptions.Use.ALWAYS
                ? "[relay] has use = \"always\""
                : named(choice.thatFound(DialBack.FAILED)) + " could not dial " + at;
        List<String> relays = registrations.keySet().stream().map(routes::name).toList();
        List<LabId> witnesses = Stream.of(DialBack.OUTSIDE, DialBack.INSIDE)
                .flatMap(outcome -> choice.thatFound(outcome).stream())
                .toList();
        String text;
        if (!relays.isEmpty()) {
            text = ReachReport.Way.through(relays) + ", since " + cause;
        } else if (isClosed()) {
            text = "only by the links that it dials, since " + cause + " and it has no relay: " + whyNoRelay();
        } else if (witnesses.isEmpty()) {
            text = "directly at " + at + ", if the firewalls on the way allow it";
        } else {
            text = "directly at " + at + ", as " + named(witnesses) + " confirmed";
        }
        return new ReachReport.Way(relays, text);
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (ticking != null) {
            ticking.cancel(false);
        }
        List.copyOf(registrations.keySet()).forEach(this::drop);
    }

    private synchronized void contactChanged(LabId lab) {
        if (routes.contact(lab).filter(LabContact::relaysForOthers).isPresent()) {
            choice.offers(lab);
        } else {
            choice.withdraws(lab);
            problems.remove(lab);
            drop(lab);
        }
        publish();
    }

    private synchronized void askNext() {
        if (!closed) {
            choice.next(EventLoop.now())
                    .ifPresent(lab -> Futures.when(
                            routes.reachDirectly(lab).thenCompose(relay -> ask(lab, relay)), (nothing, failure) -> {
                                if (failure != null) {
                                    failed(lab, failure);
                                }
                            }));
        }
    }

    private CompletableFuture<Void> ask(LabId lab, PeerEndpoint relay) {
        CompletableFuture<DialBack> outcome = options.use() == RelayOptions.Use.ALWAYS
                ? CompletableFuture.completedFuture(DialBack.FAILED)
                : relay.dialBack(advertised);
        return outcome.thenCompose(found -> needsRegistration(lab, found)
                ? relay.register(routes.local(), () -> invitations).thenAccept(made -> registered(lab, made))
                : CompletableFuture.completedFuture(null));
    }

    private synchronized boolean needsRegistration(LabId lab, DialBack found) {
        problems.remove(lab);
        if (!choice.found(lab, found, options.use() != RelayOptions.Use.NEVER, EventLoop.now())) {
            drop(lab);
            publish();
            return false;
        }
        if (registrations.containsKey(lab)) {
            choice.registered(lab, EventLoop.now());
            return false;
        }
        return true;
    }

    private synchronized void registered(LabId lab, RelayRegistration registration) {
        if (closed || !choice.registered(lab, EventLoop.now())) {
            registration.close();
            return;
        }
        drop(lab);
        registrations.put(lab, registration);
        publish();
        Futures.when(registration.whenEnded(), (nothing, never) -> lost(lab, registration));
    }

    private synchronized void lost(LabId lab, RelayRegistration registration) {
        if (registrations.remove(lab, registration)) {
            choice.lost(lab, EventLoop.now());
            problems.put(lab, "the connection was lost");
            publish();
        }
    }

    private synchronized void failed(LabId lab, Throwable failure) {
        choice.failed(lab, EventLoop.now());
        if (routes.contact(lab).isPresent()) {
            problems.put(lab, ExceptionMessages.of(failure));
        }
        publish();
    }

    private void drop(LabId lab) {
        RelayRegistration registration = registrations.remove(lab);
        if (registration != null) {
            registration.close();
        }
    }

    private void publish() {
        LabContact now = currentContact();
        if (!closed && !now.equals(contact)) {
            contact = now;
            LOG.info("other labs reach this one {}", way().text());
            announce.accept(now);
        }
    }

    private LabContact currentContact() {
        List<LabContact.Relay> relays = registrations.keySet().stream()
                .flatMap(lab -> routes.contact(lab).map(its -> new LabContact.Relay(lab, its.addresses())).stream())
                .toList();
        return new LabContact(advertised, relays, options.offer().isOn() && !isClosed());
    }

    /** A lab that always uses relays has not let anyone try its addresses. */
    private boolean isClosed() {
        return options.use() != RelayOptions.Use.ALWAYS && choice.isClosed();
    }

    private String whyNoRelay() {
        if (options.use() == RelayOptions.Use.NEVER) {
            return "[relay] has use = \"never\"";
        }
        return problems.isEmpty()
                ? "it is asking for one"
                : problems.entrySet().stream()
                        .limit(MAX_NAMED)
                        .map(problem -> "at " + routes.name(problem.getKey()) + ", " + problem.getValue())
                        .collect(Collectors.joining("; "));
    }

    private String named(List<LabId> labs) {
        return labs.stream().limit(MAX_NAMED).map(routes::name).sorted().collect(Collectors.joining(" and "));
    }
}
