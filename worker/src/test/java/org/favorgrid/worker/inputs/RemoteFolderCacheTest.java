package org.favorgrid.worker.inputs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RemoteFolderCacheTest {
    @Test
    void aLargerListingIsWorthAskingForEachTimeThatTheQuestionsDouble() {
        assertThat(listingsDuring(100, new RemoteFolderCache(false))).containsExactly(1024, 2048, 4096);
    }

    @Test
    void aStreamsFolderIsNeverListedAhead() {
        assertThat(listingsDuring(100, new RemoteFolderCache(true))).isEmpty();
    }

    private static int[] listingsDuring(int questions, RemoteFolderCache cache) {
        return IntStream.range(0, questions)
                .flatMap(question -> cache.countQuestion("data").stream())
                .toArray();
    }
}
