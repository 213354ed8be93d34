package org.favorgrid.worker.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.IOUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The socket through which an owner's commands reach the running worker. A request is one word, and its answer is
 * JSON.
 */
public final class ControlSocket implements AutoCloseable {
    public enum Request {
        STATUS,
        PAUSE,
        RESUME,
        DRAIN,
        PROBE
    }

    public interface Handler {
        /** Acts, and gives the worker's status as JSON. */
        String answer(Request request) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(ControlSocket.class);
    private static final String SOCKET = "control";
    private static final int REQUEST_BYTES = 16;
    private static final long ANSWER_SECONDS = 20;

    private final Path file;
    private final ServerSocketChannel server;
    private final String secret;

    /** The caller holds the folder's lock. */
    public ControlSocket(Path folder, Handler handler) throws IOException {
        file = folder.resolve(SOCKET);
        ControlEndpoint<ServerSocketChannel> endpoint = ControlEndpoint.listen(file);
        server = endpoint.channel();
        secret = endpoint.secret();
        DaemonThreads.start("control", () -> accept(handler));
    }

    /** Sends a request to the worker in this folder. Returns no value if none listens there. */
    public static Optional<String> ask(Path folder, Request request) throws IOException {
        Optional<ControlEndpoint<SocketChannel>> endpoint = ControlEndpoint.connect(folder.resolve(SOCKET));
        if (endpoint.isEmpty()) {
            return Optional.empty();
        }
        SocketChannel channel = endpoint.get().channel();
        CompletableFuture.delayedExecutor(ANSWER_SECONDS, TimeUnit.SECONDS)
                .execute(() -> IOUtils.closeQuietly(channel));
        try (channel) {
            channel.write(ByteBuffer.wrap((endpoint.get().secret() + request.name()).getBytes(UTF_8)));
            channel.shutdownOutput();
            String answer = new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
            if (answer.isEmpty()) {
                throw new EOFException();
            }
            return Optional.of(answer);
        } catch (IOException e) {
            throw new FavorException("the worker gave no answer. Look at its log, or try again.", e);
        }
    }

    /** Waits for an answer that is being written, since a drain may be what ends the worker. */
    @Override
    public synchronized void close() throws IOException {
        server.close();
        Files.deleteIfExists(file);
    }

    private void accept(Handler handler) {
        while (server.isOpen()) {
            try {
                SocketChannel channel = server.accept();
                DaemonThreads.start("control-request", () -> serve(channel, handler));
            } catch (IOException e) {
                // Closed, or out of file descriptors for now.
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            }
        }
    }

    private void serve(SocketChannel channel, Handler handler) {
        CompletableFuture.delayedExecutor(ANSWER_SECONDS, TimeUnit.SECONDS)
                .execute(() -> IOUtils.closeQuietly(channel));
        try (channel) {
            InputStream asked = Channels.newInputStream(channel);
            if (!MessageDigest.isEqual(asked.readNBytes(secret.length()), secret.getBytes(UTF_8))) {
                return;
            }
            Request request = Request.valueOf(new String(asked.readNBytes(REQUEST_BYTES), UTF_8));
            synchronized (this) {
                channel.write(ByteBuffer.wrap(handler.answer(request).getBytes(UTF_8)));
            }
        } catch (IOException | IllegalArgumentException e) {
            LOG.warn("a command to the worker failed: {}", Texts.brief(e.toString(), 300));
        }
    }
}
