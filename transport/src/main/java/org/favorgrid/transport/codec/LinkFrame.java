package org.favorgrid.transport.codec;

import java.util.List;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.AddressUpdate;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Bytes;

/** One WebSocket message of a link. */
public sealed interface LinkFrame {
    /** Messages, each encoded as it was queued, so that the sender could count its backlog in bytes. */
    record Batch(List<Bytes> messages) implements LinkFrame {
        public static final int MAX_MESSAGES = 4096;

        public Batch {
            messages = List.copyOf(messages);
            Require.that(messages.size() <= MAX_MESSAGES, "too many messages in one frame");
        }
    }

    /** The first frame from the side that accepted, with the version of the protocol that both sides speak. */
    record Accepted(int version) implements LinkFrame {}

    /** From a peer to its own worker or user, at the start and after each change. */
    record Addresses(AddressUpdate update) implements LinkFrame {}

    record Heartbeat() implements LinkFrame {}

    /** Asks the side that dialled to upload a blob. */
    record Want(long id, BlobRequest request) implements LinkFrame {}

    /** Says that the side that dialled could not upload that blob. */
    record Unavailable(long id, String reason) implements LinkFrame {}

    /** The sender's last frame. The receiver answers by dropping the connection. */
    record Close(String reason) implements LinkFrame {}
}
