package org.favorgrid.transport.link;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Limits;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.codec.LinkFrame;

/**
 * Queues what a link has yet to send. One writer at a time empties it, joining neighbouring messages into one frame.
 *
 * <p>All links together may queue twice as much as one. As that room fills, the links that hold more than is left of it
 * are ended, so many receivers that do not read cost no more than two, and a link that keeps up is never touched.
 */
final class LinkOutbox {
    /** More than a message's or a batch's length prefix. It also stands for the heap that a queued item takes. */
    private static final int OVERHEAD_BYTES = 64;

    static final int MESSAGE_BYTES = Limits.FRAME_BYTES - 2 * OVERHEAD_BYTES;

    /** What a link may queue however much the others have. */
    static final int OWN_BYTES = 1 << 20;

    interface Writer {
        void write(byte[] frame) throws IOException;
    }

    /** An encoded message, or else an encoded frame. */
    private record Item(Bytes bytes, boolean message) {
        int cost() {
            return bytes.array().length + OVERHEAD_BYTES;
        }
    }

    private final Writer writer;
    private final long backlogBytes;
    private final AtomicLong queuedByAll;
    private final Consumer<String> onFailure;
    private final Queue<Item> items = new ArrayDeque<>();
    private long queuedBytes;
    private boolean writing;
    private boolean sealed;
    private boolean used;

    LinkOutbox(Writer writer, long backlogBytes, AtomicLong queuedByAll, Consumer<String> onFailure) {
        this.writer = writer;
        this.backlogBytes = backlogBytes;
        this.queuedByAll = queuedByAll;
        this.onFailure = onFailure;
    }

    void addMessages(List<byte[]> messages) {
        add(messages.stream().map(bytes -> new Item(new Bytes(bytes), true)).toList());
    }

    void addFrame(LinkFrame frame) {
        add(List.of(new Item(new Bytes(Codec.WIRE.encode(LinkFrame.class, frame)), false)));
    }

    synchronized void addLast(LinkFrame frame) {
        addFrame(frame);
        sealed = true;
    }

    synchronized void discard() {
        sealed = true;
        items.clear();
        count(-queuedBytes);
    }

    /** Fails the link if it has queued too much. Others' queues change that limit, so call it now and then. */
    synchronized void checkBacklog() {
        long left = 2 * backlogBytes - queuedByAll.get();
        if (queuedBytes > Math.min(backlogBytes, Math.max(OWN_BYTES, left))) {
            discard();
            LinkThreads.POOL.execute(() -> onFailure.accept("the other side fell too far behind"));
        }
    }

    /** Whether anything was on its way since the last call. */
    synchronized boolean wasUsed() {
        boolean was = used || writing;
        used = false;
        return was;
    }

    private synchronized void add(List<Item> more) {
        if (sealed || more.isEmpty()) {
            return;
        }
        used = true;
        items.addAll(more);
        count(more.stream().mapToLong(Item::cost).sum());
        checkBacklog();
        if (!writing && !items.isEmpty()) {
            writing = true;
            LinkThreads.POOL.execute(this::drain);
        }
    }

    private void count(long bytes) {
        queuedBytes += bytes;
        queuedByAll.addAndGet(bytes);
    }

    private void drain() {
        try {
            for (List<Item> next = take(); !next.isEmpty(); next = take()) {
                writer.write(
                        next.get(0).message()
                                ? Codec.WIRE.encode(
                                        LinkFrame.class,
                                        new LinkFrame.Batch(
                                                next.stream().map(Item::bytes).toList()))
                                : next.get(0).bytes().array());
            }
        } catch (IOException | RuntimeException e) {
            onFailure.accept(NetworkLink.LOST);
        }
    }

    /** One frame, or the messages for one. */
    private synchronized List<Item> take() {
        var taken = new ArrayList<Item>();
        int bytes = OVERHEAD_BYTES;
        for (Item next = items.peek(); next != null; next = items.peek()) {
            boolean fits = bytes + next.cost() <= Limits.FRAME_BYTES && taken.size() < LinkFrame.Batch.MAX_MESSAGES;
            if (!taken.isEmpty() && !(fits && next.message() && taken.get(0).message())) {
                break;
            }
            taken.add(items.remove());
            bytes += next.cost();
        }
        count(OVERHEAD_BYTES - bytes);
        writing = !taken.isEmpty();
        return taken;
    }
}
