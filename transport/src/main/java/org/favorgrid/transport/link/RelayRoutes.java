package org.favorgrid.transport.link;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.websocket.WsContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.protocol.LabId;
import org.favorgrid.transport.relay.RelayService;
import org.favorgrid.transport.tunnel.ByteStream;
import org.favorgrid.transport.tunnel.PushedStream;

/** The peer's HTTP routes to its {@link RelayService}. Each is a WebSocket that is read as a stream of bytes. */
final class RelayRoutes {
    private static final String USE_ATTRIBUTE = "favor.relay";
    private static final int MAX_MESSAGE_BYTES = 64 * 1024;

    /** Decides on a request before its upgrade, while a reason can still be given, and returns what to do with its stream. */
    private interface Admission {
        Consumer<ByteStream> admit(Context request) throws IOException;
    }

    private final RequestAuthenticator authenticator;
    private final RelayService relay;

    /** By WebSocket session. */
    private final Map<String, AcceptedStream> streams = new ConcurrentHashMap<>();

    RelayRoutes(RequestAuthenticator authenticator, RelayService relay) {
        this.authenticator = authenticator;
        this.relay = relay;
    }

    void addTo(RoutesConfig routes) {
        add(routes, HttpPaths.RELAY_REGISTER, request -> relay.register(lab(request)));
        add(routes, HttpPaths.RELAY_CALL, this::call);
        add(
                routes,
                HttpPaths.RELAY_ANSWER,
                request -> relay.answer(lab(request).id(), Long.parseLong(request.pathParam("ticket"))));
    }

    private Consumer<ByteStream> call(Context request) throws IOException {
        var callee = new LabId(request.pathParam("lab"));
        Optional<String> invitation = RequestAuthenticator.loneKey(request);
        return LinkThreads.waitFor(
                invitation.isPresent()
                        ? relay.callInviter(invitation.get(), callee)
                        : relay.call(lab(request), callee));
    }

    private RelayService.Lab lab(Context request) throws RefusedException {
        MemberChain member = authenticator.peer(request);
        return new RelayService.Lab(member.lab().id(), () -> authenticator.isWelcome(member));
    }

    private void add(RoutesConfig routes, String path, Admission admission) {
        routes.wsBeforeUpgrade(path, request -> request.attribute(USE_ATTRIBUTE, admission.admit(request)));
        routes.ws(path, socket -> {
            socket.onConnect(this::accept);
            socket.onBinaryMessage(message -> {
                AcceptedStream stream = streams.get(message.sessionId());
                if (stream != null) {
                    // Jetty reads no further until this returns.
                    stream.push(message.data()).join();
                }
            });
            socket.onClose(this::ended);
            socket.onError(this::ended);
        });
    }

    private void accept(WsContext socket) {
        Consumer<ByteStream> use = socket.attribute(USE_ATTRIBUTE);
        if (use == null) {
            socket.session.disconnect();
            return;
        }
        socket.session.setMaxBinaryMessageSize(MAX_MESSAGE_BYTES);
        var stream = new AcceptedStream(socket.session);
        streams.put(socket.sessionId(), stream);
        use.accept(stream);
    }

    private void ended(WsContext socket) {
        Optional.ofNullable(streams.remove(socket.sessionId())).ifPresent(AcceptedStream::end);
    }

    private static final class AcceptedStream extends PushedStream {
        private final Session session;

        AcceptedStream(Session session) {
            this.session = session;
        }

        @Override
        public CompletableFuture<Void> write(ByteBuffer bytes) {
            var written = new CompletableFuture<Void>();
            session.sendBinary(bytes, Callback.from(() -> written.complete(null), written::completeExceptionally));
            return written;
        }

        @Override
        public void finish() {
            session.close();
        }

        @Override
        public void close() {
            end();
            session.disconnect();
        }
    }
}
