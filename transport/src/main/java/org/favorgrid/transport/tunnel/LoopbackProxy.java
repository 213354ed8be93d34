package org.favorgrid.transport.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.protocol.Address;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leads the JDK's HTTP client into {@link Tunnel}s, since that client takes no socket from outside. It listens on loopback
 * from the first tunnel on. Other users of the machine can connect to it, but it serves only requests with a secret that
 * never leaves this process.
 */
final class LoopbackProxy {
    /** The JDK sends this header to the proxy alone, because of its name. */
    static final String SECRET_HEADER = "Proxy-Favor-Secret";

    private static final Logger LOG = LoggerFactory.getLogger(LoopbackProxy.class);
    private static final int ACCEPT_QUEUE = 1024;
    private static final Duration REQUEST_WAIT = Duration.ofSeconds(10);
    private static final Duration ACCEPT_PAUSE = Duration.ofMillis(100);
    private static final Pattern TARGET = Pattern.compile("CONNECT (\\S+) ");
    private static final Pattern SECRET = Pattern.compile("(?im)^" + SECRET_HEADER + ": (\\S+)");

    private static @Nullable LoopbackProxy running;

    final String secret = UUID.randomUUID().toString();
    final Proxy address;
    private final AsynchronousServerSocketChannel listener;

    private LoopbackProxy() throws IOException {
        listener = AsynchronousServerSocketChannel.open(SocketStream.THREADS)
                .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), ACCEPT_QUEUE);
        address = new Proxy(Proxy.Type.HTTP, listener.getLocalAddress());
    }

    /** Returns the proxy of this process, which starts at the first call. */
    static synchronized LoopbackProxy get() {
        if (running == null) {
            try {
                running = new LoopbackProxy();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            running.accept();
        }
        return running;
    }

    private void accept() {
        var accepted = new SocketStream.Completion<AsynchronousSocketChannel>();
        Futures.when(accepted.future, (channel, failure) -> {
            if (failure == null) {
                accept();
                serve(channel);
            } else {
                // The process is out of descriptors, which may pass.
                Futures.when(Futures.after(ACCEPT_PAUSE), (due, never) -> accept());
            }
        });
        listener.accept(null, accepted);
    }

    private void serve(AsynchronousSocketChannel channel) {
        SocketStream client;
        try {
            client = new SocketStream(channel);
        } catch (IOException e) {
            LOG.debug("A connection ended as it was accepted", e);
            return;
        }
        CompletableFuture<ByteStream> opened = client.readHead()
                .orTimeout(REQUEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .thenCompose(head -> tunnel(head).orElseThrow().open().thenApply(ByteStream.class::cast));
        Futures.when(opened, (server, failure) -> {
            String answer =
                    "HTTP/1.1 " + (failure == null ? "200 OK" : "502 Bad Gateway\r\nContent-Length: 0") + "\r\n\r\n";
            Futures.when(
                    client.write(UTF_8.encode(answer))
                            .handle((sent, lost) -> failure == null)
                            .thenCompose(open ->
                                    open ? Splice.join(client, server) : CompletableFuture.completedFuture(null)),
                    (ended, broken) -> client.close());
        });
    }

    private Optional<Tunnel> tunnel(String head) {
        Matcher target = TARGET.matcher(head);
        Matcher given = SECRET.matcher(head);
        return target.lookingAt()
                        && given.find()
                        && MessageDigest.isEqual(given.group(1).getBytes(UTF_8), secret.getBytes(UTF_8))
                ? Tunnel.at(Address.parse(target.group(1)))
                : Optional.empty();
    }
}
