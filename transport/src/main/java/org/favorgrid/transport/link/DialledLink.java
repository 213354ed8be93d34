package org.favorgrid.transport.link;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.transport.codec.LinkFrame;
import org.favorgrid.transport.tunnel.Futures;
import org.jspecify.annotations.Nullable;

/**
 * A link as the side that dialled sees it. This side makes every HTTP request: it downloads the blobs that it wants,
 * and uploads those that the other side asks for.
 */
final class DialledLink extends NetworkLink {
    /**
     * Frames go in pieces of this size, each followed by a ping. Javalin shows only whole messages, and would otherwise
     * seem to hear nothing.
     */
    private static final int PIECE_BYTES = 32 * 1024;

    private final PeerEndpoint peer;
    private final String token;
    private final WebSocket socket;
    private final TransferClient blobs;
    /** Completes with the first frame, which shows that the other side is ready for transfers. */
    private final CompletableFuture<Void> answered = new CompletableFuture<>();

    private volatile CompletableFuture<?> writing = CompletableFuture.completedFuture(null);

    private DialledLink(PeerEndpoint peer, String token, WebSocket socket, LinkHandler handler, LinkSettings settings) {
        super(peer.peer(), handler, settings);
        this.peer = peer;
        this.token = token;
        this.socket = socket;
        blobs = new TransferClient(peer, token);
    }

    /** Completes after the handler's {@code opened}. */
    static CompletableFuture<DialledLink> dial(PeerEndpoint peer, LinkHandler handler, LinkSettings settings) {
        String token = UUID.randomUUID().toString();
        var reader = new Reader();
        return peer.webSocket(HttpPaths.of(HttpPaths.LINK, token), reader).thenCompose(socket -> {
            var link = new DialledLink(peer, token, socket, handler, settings);
            link.start();
            reader.link.complete(link);
            socket.request(1);
            return link.handlerOpened.thenApply(opened -> link);
        });
    }

    @Override
    public Optional<LabId> relay() {
        return peer.route().relay();
    }

    String token() {
        return token;
    }

    @Override
    void write(byte[] frame) throws IOException {
        for (int offset = 0; offset < frame.length; offset += PIECE_BYTES) {
            int length = Math.min(PIECE_BYTES, frame.length - offset);
            boolean last = offset + length == frame.length;
            awaitWrite(socket.sendBinary(ByteBuffer.wrap(frame, offset, length), last));
            if (!last) {
                awaitWrite(socket.sendPing(ByteBuffer.allocate(0)));
            }
        }
    }

    @Override
    void disconnect() {
        socket.abort();
        writing.cancel(false);
        answered.complete(null);
        blobs.close();
    }

    @Override
    void ticked() {
        blobs.expire();
    }

    @Override
    void fetch(BlobRequest request, BlobDownload download) throws IOException {
        LinkThreads.waitFor(answered);
        blobs.download(request, download);
    }

    @Override
    boolean handleOneWayFrame(LinkFrame frame) {
        if (frame instanceof LinkFrame.Accepted accepted) {
            version = accepted.version();
            return true;
        }
        if (frame instanceof LinkFrame.Addresses addresses) {
            peer.announced(addresses.update());
            return true;
        }
        if (!(frame instanceof LinkFrame.Want want)) {
            return false;
        }
        try {
            ActiveTransfers.Upload upload = transfers.upload();
            LinkThreads.POOL.execute(() -> meet(want, upload));
        } catch (IOException e) {
            deny(want, e);
        }
        return true;
    }

    private void meet(LinkFrame.Want want, ActiveTransfers.Upload upload) {
        try (upload) {
            blobs.upload(want.id(), () -> serve(want.request()), upload);
        } catch (IOException | RuntimeException e) {
            deny(want, e);
        }
    }

    private void deny(LinkFrame.Want want, Exception cause) {
        outbox.addFrame(new LinkFrame.Unavailable(want.id(), ExceptionMessages.of(cause)));
    }

    private void awaitWrite(CompletableFuture<WebSocket> write) throws IOException {
        writing = write;
        if (socket.isOutputClosed()) {
            throw new IOException(LOST);
        }
        LinkThreads.waitFor(write);
    }

    /** Puts frames together from their pieces. It asks for nothing until the link exists. */
    private static final class Reader implements WebSocket.Listener {
        final CompletableFuture<DialledLink> link = new CompletableFuture<>();
        private ByteArrayOutputStream frame = new ByteArrayOutputStream();

        @Override
        public void onOpen(WebSocket socket) {}

        @Override
        public @Nullable CompletionStage<?> onBinary(WebSocket socket, ByteBuffer data, boolean last) {
            DialledLink target = link.join();
            target.heard();
            if (frame.size() + data.remaining() > Limits.FRAME_BYTES) {
                target.end("too large a frame arrived");
                return null;
            }
            byte[] piece = new byte[data.remaining()];
            data.get(piece);
            frame.writeBytes(piece);
            if (last) {
                byte[] whole = frame.toByteArray();
                frame = new ByteArrayOutputStream();
                target.answered.complete(null);
                Futures.when(target.arrived(whole), (nothing, failure) -> socket.request(1));
            } else {
                socket.request(1);
            }
            return null;
        }

        @Override
        public @Nullable CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
            lost();
            return null;
        }

        @Override
        public void onError(WebSocket socket, Throwable error) {
            lost();
        }

        private void lost() {
            Futures.when(link, (target, failure) -> target.end(LOST));
        }
    }
}
