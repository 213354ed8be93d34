package org.favorgrid.cluster.service;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Message;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the link of a pilot's worker. It tells the peer the pilot's name before the worker says anything, and notes
 * when the peer was last heard.
 */
public final class PilotLinkHandler implements LinkHandler {
    private final String name;
    private final LinkHandler worker;
    private volatile @Nullable Link current;
    public volatile long heardAt = EventLoop.now();

    public PilotLinkHandler(String name, LinkHandler worker) {
        this.name = name;
        this.worker = worker;
    }

    public boolean isConnected() {
        return current != null;
    }

    /** Ends the link in such a way that the running tasks are not held to blame. */
    public void surrender() {
        Link link = current;
        if (link != null) {
            link.send(List.of(new Message.Surrender()));
            link.closeAndWait("the cluster wants its node back");
        }
    }

    @Override
    public void opened(Link link) {
        link.send(List.of(new Message.AsPilot(name)));
        current = link;
        worker.opened(link);
    }

    @Override
    public void received(Link link, List<Message> messages) {
        heardAt = EventLoop.now();
        worker.received(link, messages);
    }

    @Override
    public void closed(Link link, String reason) {
        current = null;
        heardAt = EventLoop.now();
        worker.closed(link, reason);
    }

    @Override
    public InputStream serve(Link link, BlobRequest request) throws IOException {
        return worker.serve(link, request);
    }
}
