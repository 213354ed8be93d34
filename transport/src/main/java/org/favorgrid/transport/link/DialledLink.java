package org.favorgrid.transport.link;

import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.transport.codec.Codec;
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
    /** The peer may close an idle connection just as we take it up, and the JDK repeats only a GET. */
    private static final int PUT_TRIES = 2;

    private final PeerEndpoint peer;
    private final String token;
    private final WebSocket socket;
    /** Completes with the first frame, which shows that the other side is ready for transfers. */
    private final CompletableFuture<Void> answered = new CompletableFuture<>();

    private volatile CompletableFuture<?> writing = CompletableFuture.completedFuture(null);

    private DialledLink(PeerEndpoint peer, String token, WebSocket socket, LinkHandler handler, LinkSettings settings) {
        super(peer.peer(), handler, settings);
        this.peer = peer;
        this.token = token;
        this.socket = socket;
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
    }

    @Override
    void fetch(BlobRequest request, BlobDownload download) throws IOException {
        LinkThreads.waitFor(answered);
        if (socket.isOutputClosed()) {
            throw new IOException(LOST);
        }
        String encoded =
                Base64.getUrlEncoder().withoutPadding().encodeToString(Codec.WIRE.encode(BlobRequest.class, request));
        HttpRequest get = peer.request(
                        HttpPaths.of(HttpPaths.BLOB, token) + "?" + HttpPaths.REQUEST_PARAMETER + "=" + encoded)
                .build();
        var exchange = peer.http().sendAsync(get, response -> {
            if (response.statusCode() == HttpPaths.OK) {
                return HttpResponse.BodySubscribers.fromSubscriber(new DownloadSubscriber(download));
            }
            download.fail(ExceptionMessages.of(HttpPaths.failure(response)));
            return HttpResponse.BodySubscribers.discarding();
        });
        Futures.when(exchange, (response, failure) -> {
            if (failure != null) {
                download.fail(DownloadSubscriber.BROKEN);
            }
        });
        Futures.when(download.over(), (nothing, failure) -> {
            if (failure != null) {
                exchange.cancel(true);
            }
        });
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
            for (int tries = 0; tries < PUT_TRIES; tries++) {
                if (put(want, upload)) {
                    return;
                }
            }
            throw new IOException(DownloadSubscriber.BROKEN);
        } catch (IOException | RuntimeException e) {
            deny(want, e);
        }
    }

    /** Returns false if the connection failed. */
    private boolean put(LinkFrame.Want want, ActiveTransfers.Upload upload) throws IOException {
        if (socket.isOutputClosed()) {
            throw new IOException(LOST);
        }
        try (var source = new WatchedSource(serve(want.request()))) {
            upload.onBreak(source);
            String path = HttpPaths.of(HttpPaths.WANT, token).replace("{id}", Long.toString(want.id()));
            var exchange = peer.http()
                    .sendAsync(
                            peer.request(path)
                                    .PUT(HttpRequest.BodyPublishers.ofInputStream(() -> source))
                                    .build(),
                            HttpResponse.BodyHandlers.discarding());
            upload.onBreak(() -> exchange.cancel(true));
            HttpResponse<Void> response;
            try {
                response = LinkThreads.waitFor(exchange);
            } catch (IOException e) {
                source.rethrowFailure();
                return false;
            }
            if (response.statusCode() != HttpPaths.OK) {
                throw HttpPaths.failure(response.statusCode(), response.headers());
            }
            return true;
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

    /** Tells a failure of the source from one of the connection, which the JDK reports alike. */
    private static final class WatchedSource extends FilterInputStream {
        private volatile @Nullable IOException failure;

        WatchedSource(InputStream source) {
            super(source);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            try {
                return in.read(into, offset, length);
            } catch (IOException e) {
                failure = e;
                // Unchecked, since some JDKs take an IOException for the end of the body.
                throw new UncheckedIOException(e);
            }
        }

        void rethrowFailure() throws IOException {
            IOException seen = failure;
            if (seen != null) {
                throw seen;
            }
        }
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
