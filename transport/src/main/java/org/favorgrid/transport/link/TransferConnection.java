package org.favorgrid.transport.link;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLSocket;
import org.apache.http.Header;
import org.apache.http.HttpEntity;
import org.apache.http.HttpException;
import org.apache.http.HttpHeaders;
import org.apache.http.HttpRequest;
import org.apache.http.HttpResponse;
import org.apache.http.config.MessageConstraints;
import org.apache.http.impl.DefaultBHttpClientConnection;
import org.apache.http.message.BasicHttpEntityEnclosingRequest;
import org.apache.http.message.BasicHttpRequest;
import org.apache.http.protocol.HTTP;
import org.favorgrid.identity.TlsContexts;
import org.favorgrid.protocol.Address;
import org.jspecify.annotations.Nullable;

/**
 * An HTTPS connection to a peer, which carries one blob at a time on the caller's thread. The JDK's client hands every 16 KB
 * from thread to thread, which costs more than the cipher does. An interrupt drops the connection, as does {@link #close} from
 * any thread.
 */
final class TransferConnection implements AutoCloseable {
    private static final int HANDSHAKE_MILLIS = 25_000;
    private static final int BUFFER_BYTES = 8 * 1024;
    /** A chunk of a blob fits, with its framing. */
    private static final int SOCKET_BUFFER_BYTES = NetworkLink.CHUNK_BYTES + 1024;

    private static final MessageConstraints HEAD_LIMITS = MessageConstraints.custom()
            .setMaxLineLength(64 * 1024)
            .setMaxHeaderCount(32)
            .build();

    private final PeerEndpoint peer;
    private final SocketChannel channel = SocketChannel.open();
    private final DefaultBHttpClientConnection http = newHttp();
    /** Is set once the connection is open. */
    private @Nullable BufferedSocket socket;

    TransferConnection(PeerEndpoint peer) throws IOException {
        this.peer = peer;
    }

    /** Says whether an earlier request has used it, in which case the peer may have closed it since. */
    boolean wasUsed() {
        return socket != null;
    }

    /** Sends a request, and returns the head of the answer. */
    HttpResponse send(String method, String path, HttpEntity body) throws IOException {
        var request = new BasicHttpEntityEnclosingRequest(method, path);
        addHeaders(request, peer.headers());
        if (body.getContentLength() < 0) {
            request.addHeader(HttpHeaders.TRANSFER_ENCODING, HTTP.CHUNK_CODING);
        } else {
            request.addHeader(HttpHeaders.CONTENT_LENGTH, Long.toString(body.getContentLength()));
        }
        request.setEntity(body);
        try {
            if (socket == null) {
                connect();
            }
            http.sendRequestHeader(request);
            http.sendRequestEntity(request);
            http.flush();
            return http.receiveResponseHeader();
        } catch (HttpException e) {
            throw new IOException(e);
        }
    }

    /** Writes part of a request's body, and sends its records together. */
    void write(OutputStream body, byte[] chunk, int length) throws IOException {
        requireNonNull(socket).gather();
        body.write(chunk, 0, length);
        requireNonNull(socket).sendGathered();
    }

    /** Returns the body of the answer, or throws the peer's reason for a refusal. Once that is read, another request may follow. */
    InputStream body(HttpResponse answer) throws IOException {
        int status = answer.getStatusLine().getStatusCode();
        if (status != HttpPaths.OK) {
            throw HttpPaths.failure(
                    status,
                    Optional.ofNullable(answer.getFirstHeader(HttpPaths.REASON_HEADER))
                            .map(Header::getValue));
        }
        try {
            http.receiveResponseEntity(answer);
        } catch (HttpException e) {
            throw new IOException(BlobDownload.BROKEN, e);
        }
        return answer.getEntity().getContent();
    }

    /** Closes the socket below TLS, so that it never waits for the other side. */
    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            // It is of no further use either way.
        }
    }

    private void connect() throws IOException, HttpException {
        Address to = peer.authority();
        Socket plain = channel.socket();
        plain.setTcpNoDelay(true);
        plain.setSoTimeout(HANDSHAKE_MILLIS);
        plain.connect(
                peer.tunnel().isPresent()
                        ? peer.tunnel().get().entrance()
                        : new InetSocketAddress(to.host(), to.port()),
                HANDSHAKE_MILLIS);
        if (peer.tunnel().isPresent()) {
            enterTunnel(plain, peer.tunnel().get().headers());
        }
        var buffered = new BufferedSocket(plain, SOCKET_BUFFER_BYTES);
        var tls = (SSLSocket) peer.tls().getSocketFactory().createSocket(buffered, to.host(), to.port(), true);
        tls.setEnabledProtocols(new String[] {TlsContexts.VERSION});
        tls.startHandshake();
        // From now on the link's heartbeats tell whether the peer is there.
        tls.setSoTimeout(0);
        http.bind(tls);
        socket = buffered;
    }

    private void enterTunnel(Socket plain, Map<String, String> headers) throws IOException, HttpException {
        var request = new BasicHttpRequest("CONNECT", peer.authority().toString());
        addHeaders(request, headers);
        DefaultBHttpClientConnection proxy = newHttp();
        proxy.bind(plain);
        proxy.sendRequestHeader(request);
        proxy.flush();
        if (proxy.receiveResponseHeader().getStatusLine().getStatusCode() != HttpPaths.OK) {
            throw new IOException("the tunnel did not open");
        }
    }

    private void addHeaders(HttpRequest request, Map<String, String> headers) {
        request.addHeader(HttpHeaders.HOST, peer.authority().toString());
        headers.forEach(request::addHeader);
    }

    private static DefaultBHttpClientConnection newHttp() {
        return new DefaultBHttpClientConnection(
                BUFFER_BYTES, BUFFER_BYTES, null, null, HEAD_LIMITS, null, null, null, null);
    }
}
