package org.favorgrid.transport.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.favorgrid.protocol.Address;

/** An HTTP proxy on loopback that alone knows some host names, and keeps its requests. */
final class TestHttpProxy implements AutoCloseable {
    final Map<String, Address> hosts = new ConcurrentHashMap<>();
    final List<String> requests = new CopyOnWriteArrayList<>();
    volatile String refusal = "";
    private final ServerSocket entrance = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

    TestHttpProxy() throws IOException {
        LinkThreads.POOL.execute(() -> {
            try {
                while (true) {
                    Socket client = entrance.accept();
                    LinkThreads.POOL.execute(() -> serve(client));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    String address() {
        return "127.0.0.1:" + entrance.getLocalPort();
    }

    private void serve(Socket client) {
        try (client) {
            var head = new StringBuilder();
            for (int next;
                    head.indexOf("\r\n\r\n") < 0
                            && (next = client.getInputStream().read()) >= 0; ) {
                head.append((char) next);
            }
            requests.add(head.toString());
            Address target = hosts.get(head.toString().split("[ :]", -1)[1]);
            String status = !refusal.isEmpty() ? refusal : target == null ? "502 Unknown" : "200 OK";
            client.getOutputStream().write(("HTTP/1.0 " + status + "\r\n\r\n").getBytes(UTF_8));
            if (status.startsWith("200")) {
                var server = new Socket(target.host(), target.port());
                LinkThreads.POOL.execute(() -> carry(server, client));
                carry(client, server);
            }
        } catch (IOException lost) {
            // The client finds out by the closed connection.
        }
    }

    private void carry(Socket from, Socket to) {
        byte[] chunk = new byte[16 * 1024];
        try (to) {
            for (int count; (count = from.getInputStream().read(chunk)) >= 0; ) {
                to.getOutputStream().write(chunk, 0, count);
            }
        } catch (IOException closed) {
            // So is the other end now.
        }
    }

    @Override
    public void close() throws IOException {
        entrance.close();
    }
}
