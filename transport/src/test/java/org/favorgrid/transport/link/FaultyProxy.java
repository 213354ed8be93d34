package org.favorgrid.transport.link;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.favorgrid.protocol.Address;

/** A loopback relay that can be slow, or stop carrying bytes without closing anything. */
final class FaultyProxy implements AutoCloseable {
    volatile boolean cut;
    volatile int millisPerChunk;
    private final ServerSocket entrance = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    FaultyProxy(Address target) throws IOException {
        LinkThreads.POOL.execute(() -> {
            try {
                while (true) {
                    Socket near = entrance.accept();
                    Socket far = new Socket(target.host(), target.port());
                    sockets.addAll(List.of(near, far));
                    LinkThreads.POOL.execute(() -> carry(near, far));
                    LinkThreads.POOL.execute(() -> carry(far, near));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    Address address() {
        return new Address("127.0.0.1", entrance.getLocalPort());
    }

    private void carry(Socket from, Socket to) {
        byte[] chunk = new byte[16 * 1024];
        try {
            for (int count; (count = from.getInputStream().read(chunk)) >= 0 && !cut; ) {
                to.getOutputStream().write(chunk, 0, count);
                Thread.sleep(millisPerChunk);
            }
        } catch (IOException | InterruptedException closed) {
            // The other end finds out by the silence.
        }
    }

    @Override
    public void close() throws IOException {
        entrance.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
