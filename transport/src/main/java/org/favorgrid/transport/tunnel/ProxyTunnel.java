package org.favorgrid.transport.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.net.HttpProxy;
import org.favorgrid.protocol.Address;

/** Opens a connection through an HTTP proxy, which looks the host up. */
public final class ProxyTunnel {
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(8);
    private static final Pattern STATUS = Pattern.compile("HTTP/1\\.[01] ([0-9]{3})");

    private ProxyTunnel() {}

    /** Completes once the proxy has connected to the target, or fails with the cause in plain words. */
    public static CompletableFuture<ByteStream> open(HttpProxy proxy, Address target) {
        String name = "the proxy " + proxy;
        return Futures.explained(
                        HostLookup.of(proxy.host()),
                        unknown -> new IOException("the host name of " + name + " is unknown", unknown))
                .thenCompose(ip -> SocketStream.connect(ip, proxy.port(), name))
                .thenCompose(socket -> socket.write(UTF_8.encode(request(proxy, target)))
                        .thenCompose(sent -> socket.readHead())
                        .orTimeout(ANSWER_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                        .handle((head, failure) -> failure == null
                                ? refusal(head, proxy, target)
                                : Optional.of("gave no answer when asked for " + target))
                        .thenCompose(refusal -> {
                            if (refusal.isEmpty()) {
                                return CompletableFuture.<ByteStream>completedFuture(socket);
                            }
                            socket.close();
                            return CompletableFuture.failedFuture(new IOException(name + " " + refusal.get()));
                        }));
    }

    private static String request(HttpProxy proxy, Address target) {
        String login = proxy.login().isEmpty()
                ? ""
                : "Proxy-Authorization: Basic "
                        + Base64.getEncoder().encodeToString(proxy.login().getBytes(UTF_8)) + "\r\n";
        return "CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n" + login + "\r\n";
    }

    private static Optional<String> refusal(String head, HttpProxy proxy, Address target) {
        Matcher line = STATUS.matcher(head);
        if (!line.lookingAt()) {
            return Optional.of("does not answer like an HTTP proxy");
        }
        String status = line.group(1);
        if (status.startsWith("2")) {
            return Optional.empty();
        }
        String cause = switch (status) {
            case "401", "407" ->
                proxy.login().isEmpty()
                        ? "wants a login, so set HTTPS_PROXY to http://USER:PASSWORD@" + proxy
                        : "does not accept the user name and password in HTTPS_PROXY";
            case "403", "405" ->
                "does not allow connections to " + target
                        + ", so ask its administrator to, or list the host in NO_PROXY";
            default -> "cannot connect to " + target;
        };
        return Optional.of(cause + " (HTTP " + status + ")");
    }
}
