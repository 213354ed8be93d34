package org.favorgrid.transport.tunnel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousChannelGroup;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.CompletionHandler;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.favorgrid.base.loop.DaemonThreads;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A TCP connection. Its futures complete on two threads that all connections share, so nothing may block there. */
public final class SocketStream implements ByteStream {
    static final AsynchronousChannelGroup THREADS = threads();

    private static final Logger LOG = LoggerFactory.getLogger(SocketStream.class);
    private static final Duration CONNECT_WAIT = Duration.ofSeconds(8);
    private static final int BUFFER_BYTES = 32 * 1024;

    /** The longest head of an HTTP request or answer. */
    private static final int MAX_HEAD_BYTES = 16 * 1024;

    private final AsynchronousSocketChannel channel;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);

    SocketStream(AsynchronousSocketChannel channel) throws IOException {
        this.channel = channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    /** Connects, or fails with the cause in plain words, in which the other side is called by the given name. */
    public static CompletableFuture<SocketStream> connect(InetAddress ip, int port, String name) {
        SocketStream stream;
        try {
            stream = new SocketStream(AsynchronousSocketChannel.open(THREADS));
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
        var connected = new Completion<Void>();
        stream.channel.connect(new InetSocketAddress(ip, port), null, connected);
        return Futures.explained(
                connected
                        .future
                        .orTimeout(CONNECT_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                        .thenApply(nothing -> stream),
                failure -> {
                    stream.close();
                    String cause = failure instanceof TimeoutException
                            ? "no answer comes from "
                            : failure instanceof ConnectException ? "nothing listens at " : "no route leads to ";
                    return new IOException(cause + name, failure);
                });
    }

    @Override
    public CompletableFuture<ByteBuffer> read() {
        buffer.clear();
        return readMore().thenApply(count -> buffer.flip());
    }

    /** Reads the head of an HTTP message, as the first thing on a connection. Bytes that came with it are dropped. */
    CompletableFuture<String> readHead() {
        return readMore().thenCompose(count -> {
            int length = buffer.position();
            int from = Math.max(0, length - count - 3);
            if (count > 0 && new String(buffer.array(), from, length - from, ISO_8859_1).contains("\r\n\r\n")) {
                return CompletableFuture.completedFuture(new String(buffer.array(), 0, length, ISO_8859_1));
            }
            return count < 0 || length > MAX_HEAD_BYTES
                    ? CompletableFuture.failedFuture(new IOException("no HTTP message came"))
                    : readHead();
        });
    }

    @Override
    public CompletableFuture<Void> write(ByteBuffer bytes) {
        var written = new Completion<Integer>();
        channel.write(bytes, null, written);
        return written.future.thenCompose(
                count -> bytes.hasRemaining() ? write(bytes) : CompletableFuture.completedFuture(null));
    }

    @Override
    public void finish() {
        try {
            channel.shutdownOutput();
        } catch (IOException e) {
            close();
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            LOG.debug("Closing a socket failed", e);
        }
    }

    private CompletableFuture<Integer> readMore() {
        var read = new Completion<Integer>();
        channel.read(buffer, null, read);
        return read.future;
    }

    private static AsynchronousChannelGroup threads() {
        try {
            return AsynchronousChannelGroup.withFixedThreadPool(2, DaemonThreads.named("favor-tunnel"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Turns the outcome of a channel's operation into a future. */
    static final class Completion<T> implements CompletionHandler<T, @Nullable Void> {
        final CompletableFuture<T> future = new CompletableFuture<>();

        @Override
        public void completed(T result, @Nullable Void nothing) {
            future.complete(result);
        }

        @Override
        public void failed(Throwable failure, @Nullable Void nothing) {
            future.completeExceptionally(failure);
        }
    }
}
