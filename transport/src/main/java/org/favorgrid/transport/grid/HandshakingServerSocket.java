package org.favorgrid.transport.grid;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.identity.TlsContexts;
import org.jgroups.util.Util;

/**
 * A server socket that hands out connections only once their TLS handshake is done. JGroups would do the handshake on
 * its one accepting thread, which can be waiting for a lock that a dialling thread holds through its own handshake. Two
 * members that dialled each other at the same moment would then deadlock.
 */
final class HandshakingServerSocket extends ServerSocket {
    private static final int MAX_HANDSHAKES = 256;
    private static final int HANDSHAKE_MILLIS = 15_000;

    private final SSLContext tls;
    private final Semaphore room = new Semaphore(MAX_HANDSHAKES);

    /** An empty one says that this socket has closed. */
    private final BlockingQueue<Optional<Socket>> ready = new LinkedBlockingQueue<>();

    HandshakingServerSocket(SSLContext tls) throws IOException {
        this.tls = tls;
    }

    @Override
    public void bind(SocketAddress address, int backlog) throws IOException {
        super.bind(address, Math.max(backlog, MAX_HANDSHAKES));
        DaemonThreads.start("favor-grid-accept", this::acceptAll);
    }

    @Override
    public Socket accept() throws IOException {
        try {
            Optional<Socket> next = ready.take();
            if (next.isEmpty()) {
                ready.add(next);
            }
            return next.orElseThrow(() -> new SocketException("Socket is closed"));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SocketException("Socket is closed");
        }
    }

    @Override
    public void close() throws IOException {
        super.close();
        List<Optional<Socket>> unclaimed = new ArrayList<>();
        ready.drainTo(unclaimed);
        ready.add(Optional.empty());
        unclaimed.forEach(socket -> socket.ifPresent(Util::close));
    }

    private void acceptAll() {
        while (!isClosed()) {
            room.acquireUninterruptibly();
            try {
                Socket plain = super.accept();
                DaemonThreads.start("favor-grid-handshake", () -> shakeHands(plain));
            } catch (IOException closedOrOutOfDescriptors) {
                room.release();
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }
    }

    private void shakeHands(Socket plain) {
        try {
            plain.setSoTimeout(HANDSHAKE_MILLIS);
            var socket = (SSLSocket) tls.getSocketFactory().createSocket(plain, null, true);
            socket.setEnabledProtocols(new String[] {TlsContexts.VERSION});
            socket.setNeedClientAuth(true);
            socket.startHandshake();
            socket.setSoTimeout(0);
            ready.add(Optional.of(socket));
            if (isClosed()) {
                Util.close(plain);
            }
        } catch (IOException stranger) {
            Util.close(plain);
        } finally {
            room.release();
        }
    }
}
