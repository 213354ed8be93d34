package org.favorgrid.transport.codec;

import java.util.List;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Require;

/** One WebSocket message of a link. */
public sealed interface Frame {
    /** Messages, each encoded as it was queued, so that the sender could count its backlog in bytes. */
    record Batch(List<Bytes> messages) implements Frame {
        public static final int MOST_MESSAGES = 4096;

        public Batch {
            messages = List.copyOf(messages);
            Require.that(messages.size() <= MOST_MESSAGES, "too many messages in one frame");
        }
    }

    record Heartbeat() implements Frame {}

    /** Asks the dialler to PUT a blob. */
    record Want(long id, BlobRequest request) implements Frame {}

    /** The dialler could not meet a want. */
    record Unavailable(long id, String reason) implements Frame {}

    /** The sender's last frame. The receiver answers by dropping the connection. */
    record Close(String reason) implements Frame {}
}
