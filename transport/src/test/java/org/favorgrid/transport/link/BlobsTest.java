package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(30)
class BlobsTest {
    private final TestLinkServer peer = new TestLinkServer();
    private final RecordingHandler dialler = new RecordingHandler();
    private final CompletableFuture<Void> release = new CompletableFuture<>();

    @BeforeEach
    void connect() throws IOException {
        peer.dial(peer.worker(), dialler);
    }

    @AfterEach
    void stop() {
        release.complete(null);
        peer.close();
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void blobsOfAnySizeArriveWhole(LinkEnd side) throws IOException {
        for (int size : new int[] {0, 1, 32 * 1024, 5_000_001}) {
            assertThat(Blob.of(fetch(side, size))).isEqualTo(Blob.of(RecordingHandler.content(size)));
        }
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void smallTransfersDoNotWaitForDelayedAcknowledgements(LinkEnd side) throws IOException {
        long[] nanos = new long[41];
        for (int i = 0; i < nanos.length; i++) {
            long start = System.nanoTime();
            fetch(side, 20_000);
            nanos[i] = System.nanoTime() - start;
        }
        // Such a stall takes 40 ms.
        assertThat(Duration.ofNanos(Arrays.stream(nanos).sorted().toArray()[10]))
                .isLessThan(Duration.ofMillis(35));
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void theReasonForNotServingReachesTheOtherSide(LinkEnd side) {
        side.far(dialler, peer).source = request -> {
            throw new IOException("ação.txt has changed");
        };

        assertThatThrownBy(() -> side.near(dialler, peer).link().open(RecordingHandler.request(1)))
                .isInstanceOf(IOException.class)
                .hasMessage("ação.txt has changed");
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void aSourceThatFailsHalfwayIsNotTakenForAShortBlob(LinkEnd side) {
        release.complete(null);
        side.far(dialler, peer).source = request -> stallingAfter(200_000);

        assertThatThrownBy(() -> fetch(side, 400_000)).isInstanceOf(IOException.class);
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void aBlockedReadFailsWhenTheLinkCloses(LinkEnd side) throws IOException {
        side.far(dialler, peer).source = request -> stallingAfter(200_000);
        try (InputStream in = side.near(dialler, peer).link().open(RecordingHandler.request(400_000))) {
            in.readNBytes(100_000);

            side.far(dialler, peer).link().close("bedtime");

            assertThatThrownBy(in::readAllBytes).isInstanceOf(IOException.class);
        }
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void closingAStreamEarlyStopsAnEndlessSource(LinkEnd side) throws IOException {
        var open = new AtomicInteger();
        side.far(dialler, peer).source = request -> {
            open.incrementAndGet();
            return new InputStream() {
                @Override
                public int read() {
                    return 0;
                }

                @Override
                public int read(byte[] into, int offset, int length) {
                    return length;
                }

                @Override
                public void close() {
                    open.decrementAndGet();
                }
            };
        };

        side.near(dialler, peer)
                .link()
                .open(RecordingHandler.request(Limits.BLOB_BYTES))
                .close();

        await().until(() -> open.get() <= 0);
        assertThat(dialler.closings).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(LinkEnd.class)
    void messagesPassWhileMoreTransfersWaitThanMayRun(LinkEnd side) {
        var serving = new AtomicInteger();
        side.far(dialler, peer).source = request -> {
            serving.incrementAndGet();
            release.join();
            return new ByteArrayInputStream(new byte[7]);
        };
        List<Future<byte[]>> transfers = IntStream.range(0, ActiveTransfers.MAX_DOWNLOADS + 10)
                .mapToObj(i -> LinkThreads.POOL.submit(() -> fetch(side, 7)))
                .toList();
        await().atMost(Duration.ofSeconds(20)).until(() -> serving.get() == ActiveTransfers.MAX_DOWNLOADS);

        side.near(dialler, peer).link().send(List.of(new Message.AskStatus()));
        await().until(() -> !side.far(dialler, peer).messages().isEmpty());
        release.complete(null);

        assertThat(transfers).allSatisfy(transfer -> assertThat(transfer.get()).hasSize(7));
    }

    private byte[] fetch(LinkEnd side, int size) throws IOException {
        try (InputStream in = side.near(dialler, peer).link().open(RecordingHandler.request(size))) {
            return in.readAllBytes();
        }
    }

    /** Gives some bytes, then waits for the release, then fails. */
    private InputStream stallingAfter(int bytes) {
        return new SequenceInputStream(new ByteArrayInputStream(new byte[bytes]), new InputStream() {
            @Override
            public int read() throws IOException {
                release.join();
                throw new IOException("the disk failed");
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return read();
            }
        });
    }
}
