package org.favorgrid.worker.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.IOUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.store.FileTrees;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import oshi.util.FileUtil;

/**
 * The Unix socket through which an owner's commands reach the running worker. A request is one word, and its answer is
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

    private interface SocketUse<T> {
        T at(UnixDomainSocketAddress address) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(ControlSocket.class);
    private static final String SOCKET = "control";
    private static final int REQUEST_BYTES = 16;
    private static final long ANSWER_SECONDS = 20;

    private final Path file;
    private final ServerSocketChannel server;

    /** The caller holds the folder's lock. */
    public ControlSocket(Path folder, Handler handler) throws IOException {
        file = folder.resolve(SOCKET);
        Files.deleteIfExists(file);
        server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        withAddress(folder, server::bind);
        FileTrees.setMode(file, 0600);
        DaemonThreads.start("control", () -> accept(handler));
    }

    /** Sends a request to the worker in this folder. Returns no value if none listens there. */
    public static Optional<String> ask(Path folder, Request request) throws IOException {
        SocketChannel channel;
        try {
            channel = withAddress(folder, SocketChannel::open);
        } catch (SocketException e) {
            return Optional.empty();
        }
        CompletableFuture.delayedExecutor(ANSWER_SECONDS, TimeUnit.SECONDS)
                .execute(() -> IOUtils.closeQuietly(channel));
        try (channel) {
            channel.write(ByteBuffer.wrap(request.name().getBytes(UTF_8)));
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
            Request request =
                    Request.valueOf(new String(Channels.newInputStream(channel).readNBytes(REQUEST_BYTES), UTF_8));
            synchronized (this) {
                channel.write(ByteBuffer.wrap(handler.answer(request).getBytes(UTF_8)));
            }
        } catch (IOException | IllegalArgumentException e) {
            LOG.warn("a command to the worker failed: {}", Texts.brief(e.toString(), 300));
        }
    }

    /** A socket's path may have only 107 bytes, so it goes by way of a descriptor of its folder. */
    @SuppressWarnings("try") // the folder is only held open
    private static <T> T withAddress(Path folder, SocketUse<T> use) throws IOException {
        Path real = folder.toRealPath();
        try (FileChannel held = FileChannel.open(real)) {
            for (Path descriptor : FileTrees.children(Path.of("/proc/self/fd"))) {
                if (real.toString().equals(FileUtil.readSymlinkTarget(descriptor.toFile()))) {
                    return use.at(UnixDomainSocketAddress.of(descriptor.resolve(SOCKET)));
                }
            }
        }
        throw new IOException("/proc does not show this process's files");
    }
}
