package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.Test;

class BufferedSocketTest {
    private static final int ROUNDS = 40;

    /** They are kept, or a garbage collection would close what they had opened. */
    private final List<Socket> used = new ArrayList<>();

    @Test
    void closingThePlainSocketLeavesNoDescriptor() throws IOException {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            beginHandshake(server);
            long before = descriptors();

            for (int round = 0; round < ROUNDS; round++) {
                beginHandshake(server);
            }

            assertThat(descriptors() - before).isLessThan(used.size() / 2);
        }
    }

    private void beginHandshake(ServerSocket server) throws IOException {
        try (var plain = new Socket(server.getInetAddress(), server.getLocalPort())) {
            server.accept().close();
            var buffered = new BufferedSocket(plain, 1024);
            used.add(buffered);
            var tls = (SSLSocket) ((SSLSocketFactory) SSLSocketFactory.getDefault())
                    .createSocket(buffered, "peer", server.getLocalPort(), true);
            assertThatIOException().isThrownBy(tls::startHandshake);
        }
    }

    private static long descriptors() {
        return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getOpenFileDescriptorCount();
    }
}
