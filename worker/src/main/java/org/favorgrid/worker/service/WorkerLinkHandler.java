package org.favorgrid.worker.service;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.transport.link.Dialer;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.worker.Worker;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes a link's events to the worker. It also notices when the session must end, because the peer refuses the worker
 * or another machine uses the same key.
 */
final class WorkerLinkHandler implements LinkHandler {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerLinkHandler.class);
    private static final long NEWCOMER_MILLIS = 30_000;

    /** Completes when it should leave its key to a twin, and fails if the peer refuses it. */
    final CompletableFuture<Boolean> displaced = new CompletableFuture<>();

    private final Worker worker;
    private final long started = EventLoop.now();
    private volatile boolean connected;
    private long yieldUntil = started + NEWCOMER_MILLIS;
    private String lastProblem = "";

    WorkerLinkHandler(Worker worker) {
        this.worker = worker;
    }

    boolean isConnected() {
        return connected;
    }

    void failed(Dialer.Failure failure) {
        if (failure.refused()) {
            displaced.completeExceptionally(new FavorException(
                    "the peer refused this worker: " + failure.reason() + ". Ask the lab's operator."));
        } else if (!failure.reason().equals(lastProblem)) {
            lastProblem = failure.reason();
            LOG.warn("cannot reach the peer: {}; trying again", Texts.brief(lastProblem, 300));
        }
    }

    @Override
    public void opened(Link link) {
        connected = true;
        worker.opened(link);
    }

    @Override
    public void received(Link link, List<Message> messages) {
        worker.received(link, messages);
    }

    @Override
    public void closed(Link link, String reason) {
        connected = false;
        worker.closed(link, reason);
        if (reason.contains(Protocol.SAME_KEY)) {
            // The peer drops the older link. A settled worker dials once more, so that the newcomer is the one to go.
            if (EventLoop.now() < yieldUntil) {
                displaced.complete(true);
            }
            yieldUntil = EventLoop.now() + NEWCOMER_MILLIS;
        }
    }

    @Override
    public InputStream serve(Link link, BlobRequest request) throws IOException {
        return worker.serve(link, request);
    }
}
