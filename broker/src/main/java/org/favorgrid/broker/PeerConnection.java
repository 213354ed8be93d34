package org.favorgrid.broker;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.transport.link.Link;
import org.jspecify.annotations.Nullable;

/** Holds a broker's current link to its peer, if it has one, and the address of the web page that the peer has given the job. */
final class PeerConnection {
    private static final long PAGE_PATIENCE_SECONDS = 3;
    private static final long ANSWER_PATIENCE_SECONDS = 2;

    final CompletableFuture<String> page = new CompletableFuture<>();
    private final CompletableFuture<Boolean> answered = new CompletableFuture<>();
    private final CompletableFuture<Boolean> endHeard = new CompletableFuture<>();
    private volatile @Nullable Link link;
    private volatile boolean wasEverOpen;

    Optional<Link> link() {
        return Optional.ofNullable(link);
    }

    /** A peer that serves no pages gives no address. */
    void shownAt(String address) {
        if (!address.isEmpty()) {
            page.complete(address);
        }
    }

    void opened(Link opened, JobId job) {
        if (wasEverOpen) {
            opened.send(List.of(new Message.Reconnected(job)));
        }
        link = opened;
        wasEverOpen = true;
    }

    boolean wasEverOpen() {
        return wasEverOpen;
    }

    void endHeard() {
        endHeard.complete(true);
    }

    /**
     * Waits briefly for the peer to confirm the job's end, and returns whether it did. A link that has just gone silent
     * still seems open, so only an answer shows that the peer was told.
     */
    boolean awaitEndHeard() {
        return link != null
                && endHeard.completeOnTimeout(false, ANSWER_PATIENCE_SECONDS, TimeUnit.SECONDS)
                        .join();
    }

    /** Returns whether this is the current link, and not one that a newer link has replaced. */
    boolean isOn(Link some) {
        return some.equals(link);
    }

    void closed() {
        link = null;
    }

    /**
     * Ends the wait for the page's address, because the peer has answered or cannot be reached. An address that has not
     * come by now will not come soon.
     */
    void answered() {
        answered.complete(true);
    }

    Optional<String> awaitPage(CompletableFuture<?> jobEnded) {
        CompletableFuture.anyOf(
                        answered.completeOnTimeout(false, PAGE_PATIENCE_SECONDS, TimeUnit.SECONDS),
                        jobEnded.exceptionally(failure -> null))
                .join();
        return page.isDone() ? Optional.of(page.join()) : Optional.empty();
    }

    /**
     * Sends the messages, or drops them if there is no link. The task groups' cores repeat their state on the next
     * link.
     */
    void send(List<Message> messages) {
        Link current = link;
        if (current != null && !messages.isEmpty()) {
            current.send(messages);
        }
    }

    void hangUp() {
        Link last = link;
        link = null;
        if (last != null) {
            last.closeAndWait("the job has ended");
        }
    }
}
