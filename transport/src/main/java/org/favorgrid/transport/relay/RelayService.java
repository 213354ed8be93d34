package org.favorgrid.transport.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.LabId;
import org.favorgrid.transport.tunnel.ByteStream;
import org.favorgrid.transport.tunnel.Futures;
import org.favorgrid.transport.tunnel.Splice;

/**
 * Passes connections on to the labs that have registered here. For each caller it sends the lab a ticket, the lab opens
 * a connection with that ticket, and the two are spliced. The labs speak TLS inside, so this sees none of it. It dials
 * nothing itself. Its refusals call the relay "it", since the caller says which relay it asked.
 */
public final class RelayService implements AutoCloseable {
    /** How long a lab may take to answer a call. */
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(6);

    /** A lab's control stream is read no more often than this, however much the lab sends. */
    private static final Duration READ_PAUSE = Duration.ofMillis(100);

    private static final Pattern FINGERPRINT = Pattern.compile("\\S{1,64}");

    /** A member, with a way to ask whether it still is one. */
    public record Lab(LabId id, BooleanSupplier welcome) {}

    /** What the relay carries now, and the bytes that it has passed on since it started. */
    public record Load(int labs, int maxLabs, int connections, long bytes) {}

    private static final class Registration {
        final Lab lab;
        final ByteStream control;
        volatile Set<String> invitations = Set.of();

        Registration(Lab lab, ByteStream control) {
            this.lab = lab;
            this.control = control;
        }
    }

    /** One caller's connection, from the call until both its streams are closed. */
    private record Connection(
            Lab caller,
            Lab callee,
            CompletableFuture<ByteStream> called,
            CompletableFuture<ByteStream> answered,
            CompletableFuture<Void> over) {}

    private final RelaySettings settings;
    private final RateLimit rate;
    private final LongAdder bytes = new LongAdder();
    private final Map<LabId, Registration> registered = new ConcurrentHashMap<>();

    /** By ticket. */
    private final Map<Long, Connection> connections = new ConcurrentHashMap<>();

    private long lastTicket = RelayRegistration.HEARTBEAT;

    public RelayService(RelaySettings settings) {
        this.settings = settings;
        rate = new RateLimit(settings.bytesPerSecond(), System.nanoTime());
    }

    public void requireOn() throws IOException {
        if (!settings.isOn()) {
            throw new IOException("its operator has turned relaying off");
        }
    }

    /** Refuses the lab, or returns what takes its control stream. */
    public Consumer<ByteStream> register(Lab lab) throws IOException {
        requireOn();
        if (!hasRoomFor(lab.id())) {
            throw new IOException(
                    "it already relays for " + Texts.count(settings.maxLabs(), "lab") + ", which is its limit");
        }
        return control -> {
            var registration = new Registration(lab, control);
            add(registration).ifPresent(dropped -> dropped.control.close());
            listen(registration);
        };
    }

    /** Says whether a registered lab has named this invitation as one of its own. */
    public boolean knowsInvitation(String id) {
        return registered.values().stream().anyMatch(each -> each.invitations.contains(id));
    }

    /** Completes, once the lab has answered, with what takes the caller's stream. */
    public CompletableFuture<Consumer<ByteStream>> call(Lab caller, LabId callee) throws IOException {
        Registration registration = registration(callee);
        var connection = new Connection(
                caller,
                registration.lab,
                new CompletableFuture<>(),
                new CompletableFuture<>(),
                new CompletableFuture<>());
        long ticket = add(connection);
        Futures.when(connection.over(), (nothing, never) -> {
            connections.remove(ticket);
            Futures.when(connection.called(), (stream, unused) -> stream.close());
            Futures.when(connection.answered(), (stream, unused) -> stream.close());
        });
        Futures.when(
                connection
                        .answered()
                        .thenCompose(answer -> connection.called())
                        .orTimeout(2 * ANSWER_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                        .thenCompose(
                                call -> Splice.join(call, connection.answered().join(), this::pause)),
                (nothing, failure) -> connection.over().complete(null));
        send(registration, ticket);
        return Futures.explained(
                connection
                        .answered()
                        .<Consumer<ByteStream>>thenApply(answer -> connection.called()::complete)
                        .orTimeout(ANSWER_WAIT.toMillis(), TimeUnit.MILLISECONDS),
                late -> {
                    connection.over().complete(null);
                    return new IOException("the lab did not answer its call");
                });
    }

    /** The same for someone who is no member yet, and may reach only the lab that invited them, on that lab's account. */
    public CompletableFuture<Consumer<ByteStream>> callInviter(String invitationId, LabId inviter) throws IOException {
        Registration registration = registration(inviter);
        if (!registration.invitations.contains(invitationId)) {
            throw new IOException("the lab has no such open invitation");
        }
        return call(registration.lab, inviter);
    }

    /** Refuses the ticket, or returns what takes the stream with which a lab answers. */
    public Consumer<ByteStream> answer(LabId lab, long ticket) throws IOException {
        Connection connection = connections.get(ticket);
        if (connection == null || !connection.callee().id().equals(lab)) {
            throw new IOException("it has no such call for this lab");
        }
        return stream -> {
            if (!connection.answered().complete(stream)) {
                stream.close();
            }
        };
    }

    public Load load() {
        return new Load(registered.size(), settings.maxLabs(), connections.size(), bytes.sum());
    }

    /** Ends all that it does for labs that are no longer welcome. */
    public void expelUnwelcome() {
        Map<LabId, Boolean> asked = new HashMap<>();
        expel(lab -> !asked.computeIfAbsent(lab.id(), id -> lab.welcome().getAsBoolean()));
    }

    @Override
    public void close() {
        expel(lab -> true);
    }

    private void expel(Predicate<Lab> which) {
        registered.values().stream().filter(each -> which.test(each.lab)).forEach(this::drop);
        connections.values().stream()
                .filter(each -> which.test(each.caller()) || which.test(each.callee()))
                .forEach(each -> each.over().complete(null));
    }

    private boolean hasRoomFor(LabId lab) {
        return registered.containsKey(lab) || registered.size() < settings.maxLabs();
    }

    /** Returns the registration that has no place now: an older one of that lab, or this one if another came between. */
    private synchronized Optional<Registration> add(Registration registration) {
        LabId lab = registration.lab.id();
        return Optional.ofNullable(hasRoomFor(lab) ? registered.put(lab, registration) : registration);
    }

    private synchronized long add(Connection connection) throws IOException {
        LabId caller = connection.caller().id();
        if (connections.size() >= settings.maxConnections()) {
            throw new IOException(
                    "it already carries " + settings.maxConnections() + " connections, which is its limit");
        }
        if (connections.values().stream()
                        .filter(each -> each.caller().id().equals(caller))
                        .count()
                >= settings.maxConnections() / 2) {
            throw new IOException(
                    "this lab already has half of the " + settings.maxConnections() + " connections that it allows");
        }
        connections.put(++lastTicket, connection);
        return lastTicket;
    }

    private Registration registration(LabId lab) throws IOException {
        requireOn();
        Registration registration = registered.get(lab);
        if (registration == null) {
            throw new IOException("the lab is not connected to it");
        }
        return registration;
    }

    /** Each message of a lab is a heartbeat, and lists its open invitations. */
    private void listen(Registration registration) {
        Futures.when(RelayRegistration.readOrGiveUp(registration.control), (message, failure) -> {
            if (failure != null || !message.hasRemaining()) {
                drop(registration);
                return;
            }
            registration.invitations = FINGERPRINT
                    .matcher(UTF_8.decode(message))
                    .results()
                    .limit(RelayRegistration.MAX_INVITATIONS)
                    .map(MatchResult::group)
                    .collect(Collectors.toUnmodifiableSet());
            send(registration, RelayRegistration.HEARTBEAT);
            Futures.when(Futures.after(READ_PAUSE), (due, never) -> listen(registration));
        });
    }

    private void send(Registration registration, long ticket) {
        Futures.when(
                registration.control.write(ByteBuffer.allocate(Long.BYTES).putLong(0, ticket)), (sent, failure) -> {
                    if (failure != null) {
                        drop(registration);
                    }
                });
    }

    private void drop(Registration registration) {
        registered.remove(registration.lab.id(), registration);
        registration.control.close();
    }

    private Duration pause(int count) {
        bytes.add(count);
        return rate.book(count, System.nanoTime());
    }
}
