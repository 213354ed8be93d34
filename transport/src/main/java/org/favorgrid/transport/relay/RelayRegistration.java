package org.favorgrid.transport.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Limits;
import org.favorgrid.transport.tunnel.ByteStream;
import org.favorgrid.transport.tunnel.Futures;
import org.favorgrid.transport.tunnel.HostLookup;
import org.favorgrid.transport.tunnel.SocketStream;
import org.favorgrid.transport.tunnel.Splice;

/**
 * A lab's standing connection to one of its relays. The relay sends a ticket of eight bytes for each caller. The lab then
 * opens another connection to the relay and splices it to its own port, where the caller is checked like any other.
 */
public final class RelayRegistration implements AutoCloseable {
    /** How many invitations of one lab a relay knows. */
    public static final int MAX_INVITATIONS = 64;

    /** The ticket that calls nobody. */
    static final long HEARTBEAT = 0;

    private static final Duration HEARTBEAT_PAUSE = Duration.ofSeconds(2);
    private static final Executor THREAD = DaemonThreads.pool("favor-relay", 1);

    private final ByteStream control;
    private final LongFunction<CompletableFuture<ByteStream>> answer;
    private final Address local;
    private final Supplier<List<String>> invitations;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final ByteBuffer ticket = ByteBuffer.allocate(Long.BYTES);

    /** A relay that sends more tickets than any relay may have connections is not believed. */
    private final Semaphore places = new Semaphore(RelaySettings.MAX_CONNECTIONS);

    private volatile CompletableFuture<Void> nextHeartbeat = new CompletableFuture<>();

    private RelayRegistration(
            ByteStream control,
            LongFunction<CompletableFuture<ByteStream>> answer,
            Address local,
            Supplier<List<String>> invitations) {
        this.control = control;
        this.answer = answer;
        this.local = local;
        this.invitations = invitations;
    }

    /**
     * Starts to answer calls.
     *
     * @param answer opens the connection for a ticket
     * @param invitations the ids of the invitations whose holders may call. It must not block.
     */
    public static RelayRegistration start(
            ByteStream control,
            LongFunction<CompletableFuture<ByteStream>> answer,
            Address local,
            Supplier<List<String>> invitations) {
        var registration = new RelayRegistration(control, answer, local, invitations);
        registration.beat();
        registration.listen();
        return registration;
    }

    /** Completes when the relay is lost or this is closed. */
    public CompletableFuture<Void> whenEnded() {
        return ended.copy();
    }

    /** Tells the relay the invitations now, and not with the next heartbeat. */
    public void invitationsChanged() {
        nextHeartbeat.complete(null);
    }

    /** Takes no more calls. The connections that it has answered go on. */
    @Override
    public void close() {
        control.close();
        ended.complete(null);
    }

    static CompletableFuture<ByteBuffer> readOrGiveUp(ByteStream control) {
        return control.read().orTimeout(Limits.SILENCE_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void beat() {
        CompletableFuture<Void> next = Futures.after(HEARTBEAT_PAUSE);
        nextHeartbeat = next;
        // The line break keeps the message from being empty.
        String list = invitations.get().stream().limit(MAX_INVITATIONS).collect(Collectors.joining(" ", "", "\n"));
        Futures.when(control.write(UTF_8.encode(list)).thenCompose(sent -> next), (due, failure) -> {
            if (failure == null) {
                THREAD.execute(this::beat);
            } else {
                close();
            }
        });
    }

    private void listen() {
        Futures.when(
                readOrGiveUp(control),
                (bytes, failure) -> THREAD.execute(() -> {
                    if (failure != null || !bytes.hasRemaining()) {
                        close();
                        return;
                    }
                    while (bytes.hasRemaining()) {
                        if (!ticket.put(bytes.get()).hasRemaining()) {
                            called(ticket.clear().getLong(0));
                        }
                    }
                    listen();
                }));
    }

    private void called(long number) {
        if (number != HEARTBEAT && places.tryAcquire()) {
            Futures.when(answer.apply(number).thenCompose(this::spliceToOwnPort), (over, failure) -> places.release());
        }
    }

    private CompletableFuture<Void> spliceToOwnPort(ByteStream caller) {
        return HostLookup.of(local.host())
                .thenCompose(ip -> SocketStream.connect(ip, local.port(), local.toString()))
                .thenCompose(own -> Splice.join(caller, own))
                .whenComplete((over, failure) -> caller.close());
    }
}
