package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.http.HttpResponse;
import org.apache.http.entity.ByteArrayEntity;
import org.apache.http.entity.EntityTemplate;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.tunnel.Futures;

/** Downloads and uploads the blobs of a {@link DialledLink}, and keeps their connections for the next ones. Safe for many threads. */
final class TransferClient {
    /** A firewall may forget a quiet connection and tell nobody, and a transfer that took it up again would wait for ever. */
    private static final long IDLE_MILLIS = 4_000;

    /** Opens the bytes to upload. */
    interface Source {
        InputStream open() throws IOException;
    }

    private record Idle(TransferConnection connection, long since) {}

    private final PeerEndpoint peer;
    private final String token;

    // Guarded by this. The most recently used comes last.
    private final Deque<Idle> idle = new ArrayDeque<>();
    private boolean closed;

    TransferClient(PeerEndpoint peer, String token) {
        this.peer = peer;
        this.token = token;
    }

    /** Asks for a blob, and gives the answer's body to the download. */
    void download(BlobRequest request, BlobDownload download) throws IOException {
        var encoded = new ByteArrayEntity(Codec.WIRE.encode(BlobRequest.class, request));
        while (true) {
            TransferConnection connection = take();
            Futures.when(download.over(), (nothing, failure) -> {
                if (failure != null) {
                    connection.close();
                }
            });
            boolean mayBeStale = connection.wasUsed();
            HttpResponse answer;
            try {
                answer = connection.send("POST", HttpPaths.of(HttpPaths.BLOB, token), encoded);
            } catch (IOException e) {
                connection.close();
                if (mayBeStale && !download.over().isDone()) {
                    continue;
                }
                download.fail(BlobDownload.BROKEN);
                return;
            }
            InputStream body = connection.body(answer);
            Futures.when(download.over(), (nothing, failure) -> {
                if (failure == null) {
                    giveBack(connection);
                }
            });
            download.begin(body);
            return;
        }
    }

    /** Sends the blob that the peer wants under that id, and returns when the peer has read it. */
    void upload(long id, Source source, ActiveTransfers.Upload upload) throws IOException {
        String path = HttpPaths.of(HttpPaths.WANT, token).replace("{id}", Long.toString(id));
        while (true) {
            try (InputStream bytes = source.open()) {
                upload.onBreak(bytes);
                if (put(path, bytes, upload)) {
                    return;
                }
            } catch (UncheckedIOException ofSource) {
                throw ofSource.getCause();
            }
        }
    }

    /** Closes the connections that have been idle for too long. */
    synchronized void expire() {
        while (!idle.isEmpty() && (closed || EventLoop.now() - idle.getFirst().since() >= IDLE_MILLIS)) {
            idle.removeFirst().connection().close();
        }
    }

    synchronized void close() {
        closed = true;
        expire();
    }

    /** Returns false if the connection may have been closed while it was idle, so that another is worth a try. */
    private boolean put(String path, InputStream bytes, ActiveTransfers.Upload upload) throws IOException {
        TransferConnection connection = take();
        upload.onBreak(connection::close);
        boolean mayBeStale = connection.wasUsed();
        var sent = new AtomicLong();
        boolean isReusable = false;
        try {
            HttpResponse answer;
            try {
                answer = connection.send("PUT", path, new EntityTemplate(body -> copy(bytes, connection, body, sent)));
            } catch (IOException e) {
                // A closed connection fails at once. A later failure means that the peer has broken the transfer off.
                if (mayBeStale && sent.get() <= 2 * NetworkLink.CHUNK_BYTES) {
                    return false;
                }
                throw new IOException(BlobDownload.BROKEN, e);
            }
            isReusable = connection.body(answer).read() < 0;
            return true;
        } finally {
            if (isReusable) {
                giveBack(connection);
            } else {
                connection.close();
            }
        }
    }

    /** A failure of the source is thrown unchecked, which tells it from one of the connection. */
    private static void copy(InputStream source, TransferConnection connection, OutputStream body, AtomicLong sent)
            throws IOException {
        byte[] chunk = new byte[NetworkLink.CHUNK_BYTES];
        for (int count = read(source, chunk); count > 0; count = read(source, chunk)) {
            connection.write(body, chunk, count);
            sent.addAndGet(count);
        }
    }

    private static int read(InputStream source, byte[] chunk) {
        try {
            return source.readNBytes(chunk, 0, chunk.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized TransferConnection take() throws IOException {
        if (closed) {
            throw new IOException(NetworkLink.LOST);
        }
        expire();
        return idle.isEmpty() ? new TransferConnection(peer) : idle.removeLast().connection();
    }

    private synchronized void giveBack(TransferConnection connection) {
        idle.add(new Idle(connection, EventLoop.now()));
        expire();
    }
}
