package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.codec.LinkFrame;
import org.favorgrid.transport.codec.MalformedMessageException;
import org.favorgrid.transport.tunnel.Futures;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What both ends of a WebSocket link have in common: ordering, heartbeats and closing. Subclasses supply the socket and
 * transfer the blobs.
 */
abstract class NetworkLink implements Link {
    static final String LOST = "the connection was lost";
    /** How much of a blob is read and sent at once. */
    static final int CHUNK_BYTES = 128 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(NetworkLink.class);
    private static final int TICKS_PER_HEARTBEAT = 4;

    /** What all links of this process have yet to send. */
    private static final AtomicLong QUEUED_BYTES = new AtomicLong();

    final ActiveTransfers transfers = new ActiveTransfers();
    final LinkOutbox outbox;
    final CompletableFuture<Void> ended = new CompletableFuture<>();
    /** Completes when the handler's {@code opened} has returned. */
    final CompletableFuture<Void> handlerOpened = new CompletableFuture<>();
    /** Completes when its {@code closed} has returned. */
    final CompletableFuture<Void> handlerClosed = new CompletableFuture<>();

    volatile int version = Protocol.VERSIONS.oldest();

    private final MemberChain remote;
    private final LinkHandler handler;
    private final LinkSettings settings;
    private final Duration tick;
    private final LinkInbox inbox;
    private final AtomicReference<@Nullable String> closing = new AtomicReference<>();
    private final AtomicBoolean over = new AtomicBoolean();
    // Time is counted in ticks, so that a pause of this process is not taken for the other side's silence.
    private final AtomicInteger silentTicks = new AtomicInteger();
    private int quietTicks;
    private int closingTicks;

    NetworkLink(MemberChain remote, LinkHandler handler, LinkSettings settings) {
        this.remote = remote;
        this.handler = handler;
        this.settings = settings;
        tick = settings.heartbeat().dividedBy(TICKS_PER_HEARTBEAT);
        outbox = new LinkOutbox(this::write, settings.backlogBytes(), QUEUED_BYTES, this::end);
        inbox = new LinkInbox(this::handlerFailed);
    }

    /** Sends one frame, and blocks until the socket has taken it or the link has ended. */
    abstract void write(byte[] frame) throws IOException;

    abstract void disconnect();

    /** Starts the transfer, and reports what follows to the download. */
    abstract void fetch(BlobRequest request, BlobDownload download) throws IOException;

    /** Handles a frame that only one of the sides gets. Returns false for one that this side should never get. */
    abstract boolean handleOneWayFrame(LinkFrame frame);

    /** Is called several times for each heartbeat, and must not block. */
    void ticked() {}

    /** Called once, before the socket is read. */
    final void start() {
        inbox.add(0, () -> {
            try {
                handler.opened(this);
            } finally {
                handlerOpened.complete(null);
            }
        });
        Future<?> ticking = LinkThreads.every(tick, this::tick);
        Futures.when(ended, (nothing, failure) -> ticking.cancel(false));
    }

    @Override
    public final Identity remote() {
        return remote.identity();
    }

    @Override
    public final Optional<LabChain> remoteLab() {
        return Optional.of(remote.lab());
    }

    @Override
    public final Optional<String> remoteKey() {
        return Optional.of(remote.keyFingerprint());
    }

    @Override
    public final int version() {
        return version;
    }

    @Override
    public final void send(List<Message> messages) {
        if (closing.get() != null) {
            return;
        }
        List<byte[]> encoded = messages.stream()
                .map(message -> Codec.WIRE.encode(Message.class, message))
                .toList();
        List<byte[]> fitting = encoded.stream()
                .takeWhile(bytes -> bytes.length <= LinkOutbox.MESSAGE_BYTES)
                .toList();
        outbox.addMessages(fitting);
        if (fitting.size() < encoded.size()) {
            close("a message is larger than the limit of " + (Limits.FRAME_BYTES >> 20) + " MiB");
        }
    }

    @Override
    public final InputStream open(BlobRequest request) throws IOException {
        BlobDownload download = transfers.download(request.remaining());
        try {
            fetch(request, download);
            download.awaitBeginning();
            return download;
        } catch (IOException | RuntimeException e) {
            download.fail(ExceptionMessages.of(e));
            throw e;
        }
    }

    @Override
    public final void close(String reason) {
        if (closing.compareAndSet(null, reason)) {
            outbox.addLast(new LinkFrame.Close(ExceptionMessages.clean(reason)));
            transfers.end(reason);
        }
    }

    @Override
    public final CompletableFuture<Void> whenClosed() {
        return ended.copy();
    }

    @Override
    public final String toString() {
        return "link to " + remote();
    }

    final InputStream serve(BlobRequest request) throws IOException {
        LinkThreads.waitFor(handlerOpened);
        try {
            return handler.serve(this, request);
        } catch (FavorException | UncheckedIOException e) {
            throw new IOException(ExceptionMessages.of(e), e);
        } catch (RuntimeException e) {
            LOG.error("Serving a blob failed on the {}", this, e);
            throw new IOException("an internal error kept the file from being sent", e);
        }
    }

    /** Notes a sign of life. Part of a frame counts too, since a large one may take long on a slow line. */
    final void heard() {
        silentTicks.set(0);
    }

    /** Takes one frame, and completes when the socket should be read again. */
    final CompletableFuture<Void> arrived(byte[] bytes) {
        heard();
        try {
            // A frame of a later release is only a sign of life.
            LinkFrame frame = Codec.WIRE.decodeIfKnown(LinkFrame.class, bytes).orElseGet(LinkFrame.Heartbeat::new);
            if (frame instanceof LinkFrame.Close close) {
                end(ExceptionMessages.clean(close.reason()));
            } else if (closing.get() != null) {
                // Read on regardless, so that the other side's answer to our close is seen.
                return CompletableFuture.completedFuture(null);
            } else if (frame instanceof LinkFrame.Batch batch) {
                deliver(batch, bytes.length);
            } else if (!(frame instanceof LinkFrame.Heartbeat) && !handleOneWayFrame(frame)) {
                close("a frame arrived that only the other side may get");
            }
        } catch (MalformedMessageException e) {
            close(ExceptionMessages.of(e));
        }
        return inbox.room();
    }

    /** Drops the connection now. If this side was closing, its own reason stands. */
    final void end(String reason) {
        if (over.compareAndSet(false, true)) {
            closing.compareAndSet(null, reason);
            String why = Objects.requireNonNull(closing.get());
            outbox.discard();
            transfers.end(why);
            disconnect();
            inbox.addLast(() -> {
                try {
                    handler.closed(this, why);
                } finally {
                    handlerClosed.complete(null);
                }
            });
            ended.complete(null);
        }
    }

    private void deliver(LinkFrame.Batch batch, int bytes) throws MalformedMessageException {
        var messages = new ArrayList<Message>();
        for (Bytes encoded : batch.messages()) {
            Codec.WIRE.decodeIfKnown(Message.class, encoded.array()).ifPresent(messages::add);
        }
        if (!messages.isEmpty()) {
            inbox.add(bytes, () -> handler.received(this, Collections.unmodifiableList(messages)));
        }
    }

    private void tick() {
        outbox.checkBacklog();
        ticked();
        quietTicks = outbox.wasUsed() ? 0 : quietTicks + 1;
        if (quietTicks >= TICKS_PER_HEARTBEAT - 1) {
            outbox.addFrame(new LinkFrame.Heartbeat());
        }
        if (!inbox.room().isDone()) {
            // We are not listening, so the silence is ours.
            heard();
        }
        boolean silent = silentTicks.incrementAndGet() > settings.silence().dividedBy(tick);
        boolean waitedOut =
                closing.get() != null && ++closingTicks > settings.closeWait().dividedBy(tick);
        if (silent || waitedOut) {
            LinkThreads.POOL.execute(() -> end("the other side went silent"));
        }
    }

    private void handlerFailed(Throwable failure) {
        LOG.error("The handler of the {} failed", this, failure);
        close("an internal error occurred");
    }
}
