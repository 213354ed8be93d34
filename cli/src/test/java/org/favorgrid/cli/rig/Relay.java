package org.favorgrid.cli.rig;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.IOUtils;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;

/** Forwards one loopback port to another, as a router with port forwarding would. */
public final class Relay implements AutoCloseable {
    private final ServerSocket server;
    private final int target;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicInteger cuts = new AtomicInteger();
    private final AtomicLong forwarded = new AtomicLong();
    private final AtomicLong cutAt = new AtomicLong(Long.MAX_VALUE);
    private volatile long outageMillis;
    private volatile long downUntil;
    private volatile long memoryMillis = Long.MAX_VALUE;

    public Relay(int port, int target) throws IOException {
        this.server = new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
        this.target = target;
        DaemonThreads.start("relay", this::accept);
    }

    /** In both directions. */
    public long forwarded() {
        return forwarded.get();
    }

    public int cuts() {
        return cuts.get();
    }

    /** Cuts, once, the connection that carries the byte so many from now. */
    public void cutAfter(long bytes) {
        cutAt.set(forwarded.get() + bytes);
    }

    /** At that byte it cuts nothing, but carries nothing on any connection for a while. */
    public void goDownAfter(long bytes, Duration outage) {
        outageMillis = outage.toMillis();
        cutAfter(bytes);
    }

    /** As a firewall does: a connection that has been quiet for so long carries nothing more, and neither end is told. */
    public void forgetAfter(Duration quiet) {
        memoryMillis = quiet.toMillis();
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void accept() {
        while (!server.isClosed()) {
            try {
                Socket near = server.accept();
                sockets.add(near);
                connect(near);
            } catch (IOException closedOrRefused) {
                // The dialler sees its connection end, as it should.
            }
        }
    }

    private void connect(Socket near) throws IOException {
        Socket far;
        try {
            far = new Socket(InetAddress.getLoopbackAddress(), target);
        } catch (IOException e) {
            near.close();
            throw e;
        }
        sockets.add(far);
        near.setTcpNoDelay(true);
        far.setTcpNoDelay(true);
        var lastUsed = new AtomicLong(EventLoop.now());
        DaemonThreads.start("relay", () -> pump(near, far, lastUsed));
        DaemonThreads.start("relay", () -> pump(far, near, lastUsed));
    }

    private void pump(Socket from, Socket to, AtomicLong lastUsed) {
        byte[] buffer = new byte[64 * 1024];
        try {
            for (int read; (read = from.getInputStream().read(buffer)) > 0 && !isForgotten(lastUsed); ) {
                lastUsed.set(EventLoop.now());
                long limit = cutAt.get();
                if (forwarded.addAndGet(read) > limit && read > 1024 && cutAt.compareAndSet(limit, Long.MAX_VALUE)) {
                    cuts.incrementAndGet();
                    if (outageMillis == 0) {
                        break;
                    }
                    downUntil = EventLoop.now() + outageMillis;
                }
                TimeUnit.MILLISECONDS.sleep(downUntil - EventLoop.now());
                to.getOutputStream().write(buffer, 0, read);
            }
        } catch (IOException | InterruptedException ended) {
            // Either side may go first.
        }
        if (!isForgotten(lastUsed)) {
            IOUtils.closeQuietly(from, to);
        }
    }

    private boolean isForgotten(AtomicLong lastUsed) {
        return EventLoop.now() - lastUsed.get() >= memoryMillis;
    }
}
