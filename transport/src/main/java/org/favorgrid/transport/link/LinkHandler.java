package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Message;

/**
 * Receives the events of links. For each link it gets {@code opened}, then {@code received} in order, then
 * {@code closed} once, and never two calls at a time.
 */
public interface LinkHandler {
    void opened(Link link);

    /** May block, which slows the other side down and does not count as its silence. */
    void received(Link link, List<Message> messages);

    void closed(Link link, String reason);

    /**
     * Runs on a transfer thread, after {@code opened}, and may block. An exception's message reaches the other side.
     * The link closes the stream, from another thread if the transfer is cut short.
     */
    InputStream serve(Link link, BlobRequest request) throws IOException;
}
