package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LinkOutboxTest {
    private static final long BACKLOG = 64L << 20;
    private static final List<byte[]> MESSAGE = List.of(new byte[64 * 1024]);

    private final AtomicLong queued = new AtomicLong();
    private final CompletableFuture<Void> reading = new CompletableFuture<>();

    @Test
    void receiversThatDoNotReadShareOneLimitAndOneThatDoesKeepsItsLink() {
        List<LinkOutbox> stuck = IntStream.range(0, 8)
                .mapToObj(n -> new LinkOutbox(frame -> reading.join(), BACKLOG, queued, reason -> {}))
                .toList();
        var written = new AtomicLong();
        var healthy = new LinkOutbox(frame -> written.incrementAndGet(), BACKLOG, queued, reason -> {});
        long most = 0;
        for (int round = 1; round <= 900; round++) {
            stuck.forEach(outbox -> outbox.addMessages(MESSAGE));
            most = Math.max(most, queued.get());
        }
        healthy.addMessages(MESSAGE);
        reading.complete(null);

        assertThat(most).isBetween(BACKLOG, 2 * BACKLOG);
        await().until(() -> written.get() == 1 && queued.get() == 0);
    }
}
