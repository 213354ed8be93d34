package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Protocol;

/** One end of a connection that carries ordered messages and streamed files. It is safe for any number of threads. */
public interface Link {
    Identity remote();

    /** Returns the other side's lab, or no value for a link in memory. */
    Optional<LabChain> remoteLab();

    /** Returns the fingerprint of the other side's key, or no value for a link in memory. */
    default Optional<String> remoteKey() {
        return Optional.empty();
    }

    /**
     * The version of the protocol that both ends speak. The other end skips messages of later versions. The side that
     * dialled knows it by the first message, and assumes the oldest until then.
     */
    default int version() {
        return Protocol.NUMBER;
    }

    /** Returns the lab that relays this link, in the word of the side that dialled, or no value if none does. */
    default Optional<LabId> relay() {
        return Optional.empty();
    }

    /** Queues messages in order, and never blocks. Ignored once closed. Too large a backlog closes the link. */
    void send(List<Message> messages);

    /**
     * Streams what the other side's {@link LinkHandler#serve} returns. The caller checks size and digest, and closes
     * the stream. This blocks with no time limit, but fails, also in mid-read, when the link closes or goes silent.
     */
    InputStream open(BlobRequest request) throws IOException;

    /** Sends what is queued, within a few seconds, and then the reason. Never blocks. */
    void close(String reason);

    /** Completes when nothing more will be sent, without waiting for the handler. */
    CompletableFuture<Void> whenClosed();

    /** For a process that is about to exit: closes, and waits a little for what is queued to leave. */
    default void closeAndWait(String reason) {
        close(reason);
        whenClosed().copy().completeOnTimeout(null, 2, TimeUnit.SECONDS).join();
    }
}
