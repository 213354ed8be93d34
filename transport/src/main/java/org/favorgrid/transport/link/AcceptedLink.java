package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.LabId;
import org.favorgrid.transport.codec.LinkFrame;
import org.favorgrid.transport.tunnel.Futures;

/**
 * A link as the side that accepted it sees it. This side cannot make HTTP requests, so it gets a blob by asking the
 * other side to upload it.
 */
final class AcceptedLink extends NetworkLink {
    private final Session session;
    private final Optional<LabId> relay;
    private final AtomicLong wantIds = new AtomicLong();
    private final Map<Long, BlobDownload> wants = new ConcurrentHashMap<>();

    AcceptedLink(
            MemberChain remote, Session session, Optional<LabId> relay, LinkHandler handler, LinkSettings settings) {
        super(remote, handler, settings);
        this.session = session;
        this.relay = relay;
    }

    @Override
    public Optional<LabId> relay() {
        return relay;
    }

    @Override
    void write(byte[] frame) throws IOException {
        var written = new CompletableFuture<Void>();
        session.sendBinary(
                ByteBuffer.wrap(frame), Callback.from(() -> written.complete(null), written::completeExceptionally));
        LinkThreads.waitFor(written);
    }

    @Override
    void disconnect() {
        session.disconnect();
    }

    @Override
    void fetch(BlobRequest request, BlobDownload download) {
        long id = wantIds.incrementAndGet();
        wants.put(id, download);
        Futures.when(download.over(), (nothing, failure) -> wants.remove(id));
        outbox.addFrame(new LinkFrame.Want(id, request));
    }

    @Override
    boolean handleOneWayFrame(LinkFrame frame) {
        if (!(frame instanceof LinkFrame.Unavailable denial)) {
            return false;
        }
        BlobDownload download = wants.get(denial.id());
        if (download != null) {
            download.fail(ExceptionMessages.clean(denial.reason()));
        }
        return true;
    }

    /** Answers a request for a blob. */
    void sendBlob(BlobRequest request, BlobExchange exchange) throws IOException {
        try (ActiveTransfers.Upload upload = transfers.upload()) {
            upload.onBreak(exchange::breakOff);
            try (InputStream source = serve(request)) {
                upload.onBreak(source);
                OutputStream body = exchange.responseBody();
                byte[] chunk = new byte[exchange.expect(request.remaining())];
                // Whole chunks, since a source that is itself a connection gives one record at a time.
                for (int count; (count = source.readNBytes(chunk, 0, chunk.length)) > 0; ) {
                    body.write(chunk, 0, count);
                }
                // Not on failure, when it would pass a part off as the whole.
                body.close();
            }
        }
    }

    /** Takes the body of a PUT. */
    void receiveBlob(long id, BlobExchange exchange) throws IOException {
        BlobDownload download = wants.remove(id);
        if (download == null) {
            throw new IOException("the file is no longer wanted");
        }
        Futures.when(download.over(), (nothing, failure) -> {
            if (failure != null) {
                exchange.breakOff();
            }
        });
        try {
            exchange.expect(download.expectedBytes());
            download.begin(exchange.requestBody());
            download.awaitEnd();
        } finally {
            download.fail(BlobDownload.BROKEN);
        }
    }
}
