package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.favorgrid.base.loop.DaemonThreads;

/** A plain HTTP server for what Debian's registry does not do. The JDK's would wait for the end of a TLS greeting's first line. */
final class ScriptedServer implements AutoCloseable {
    private static final int TLS_HANDSHAKE = 0x16;

    private final ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

    /** The script is given a request's head, and returns an answer from its status on. */
    ScriptedServer(UnaryOperator<String> script) throws IOException {
        DaemonThreads.start("scripted-server", () -> {
            while (!socket.isClosed()) {
                try (Socket client = socket.accept()) {
                    var in = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
                    int first = in.read();
                    String answer = first == TLS_HANDSHAKE
                            ? "400 No TLS\r\n\r\n"
                            : script.apply((char) first
                                    + in.lines()
                                            .takeWhile(line -> !line.isEmpty())
                                            .collect(Collectors.joining("\n")));
                    client.getOutputStream().write(("HTTP/1.0 " + answer).getBytes(ISO_8859_1));
                } catch (IOException | UncheckedIOException closed) {
                    // By the client, or by the test.
                }
            }
        });
    }

    String host() {
        return "127.0.0.1:" + socket.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
