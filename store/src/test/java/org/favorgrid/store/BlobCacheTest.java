package org.favorgrid.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.favorgrid.protocol.Blob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlobCacheTest {
    private static final int SIZE = 100_000;

    @TempDir
    Path folder;

    private final AtomicInteger fetches = new AtomicInteger();

    private static byte[] content(int which) {
        byte[] bytes = new byte[SIZE];
        Arrays.fill(bytes, (byte) which);
        return bytes;
    }

    private byte[] read(BlobCache cache, String owner, int which) {
        try {
            return Blobs.read(
                    blob -> cache.open(owner, blob, 0, offset -> {
                        fetches.incrementAndGet();
                        return new ByteArrayInputStream(content(which));
                    }),
                    Blob.of(content(which)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void manyAskingAtOnceCauseOneFetchButAnotherOwnerCausesItsOwn() throws IOException {
        BlobCache cache = BlobCache.open(folder, 10 * SIZE);

        IntStream.range(0, 16)
                .mapToObj(n ->
                        CompletableFuture.supplyAsync(() -> read(cache, "ana", 1), task -> new Thread(task).start()))
                .toList()
                .forEach(bytes -> assertThat(bytes.join()).isEqualTo(content(1)));
        assertThat(fetches).hasValue(1);

        read(cache, "eve", 1);
        assertThat(fetches).hasValue(2);
    }

    @Test
    void whatWasUsedLongestAgoGoesFirstAndTheRestOutlivesARestart() throws IOException {
        BlobCache cache = BlobCache.open(folder, 2 * SIZE);
        IntStream.of(1, 2, 1, 3).forEach(which -> read(cache, "ana", which));
        BlobCache again = BlobCache.open(folder, 2 * SIZE);

        IntStream.of(1, 3).forEach(which -> read(again, "ana", which));

        assertThat(fetches).hasValue(3);
        assertThat(FileTrees.children(folder.resolve("ana"))).hasSize(2);
    }

    @Test
    void roomIsMadeBeforeBytesArriveAndABlobWithNoRoomIsPassedThrough() throws IOException {
        BlobCache cache = BlobCache.open(folder, SIZE);
        read(cache, "ana", 1);

        cache.openChannel("ana", Blob.of(content(2)), offset -> {
                    assertThat(folder.resolve("ana").resolve(Blob.of(content(1)).digest()))
                            .doesNotExist();
                    assertThat(read(cache, "ana", 3)).isEqualTo(content(3));
                    return new ByteArrayInputStream(content(2));
                })
                .close();

        assertThat(FileTrees.children(folder.resolve("ana")))
                .extracting(FileNames::of)
                .containsExactly(Blob.of(content(2)).digest());
    }

    @Test
    void whatACrashLeftUnfinishedIsDeletedAndPlainFilesAreKept() throws IOException {
        String digest = Blob.of(content(1)).digest();
        Path kept = Files.write(Files.createDirectory(folder.resolve("ana")).resolve(digest), content(1));
        Files.createFile(
                Files.createDirectory(kept.resolveSibling(digest + ".layer")).resolve("0"));
        Files.createFile(kept.resolveSibling(digest + ".partial"));

        assertThat(read(BlobCache.open(folder, SIZE), "ana", 1)).isEqualTo(content(1));
        assertThat(fetches).hasValue(0);
        assertThat(FileTrees.children(folder.resolve("ana"))).containsExactly(kept);
    }

    @Test
    void aBlobIsPassedOnWhileItArrivesAndKeptAfterItsReaderHasGone() throws IOException {
        byte[] bytes = new byte[1_000_000];
        new Random(1).nextBytes(bytes);
        Blob blob = Blob.of(bytes);
        BlobCache cache = BlobCache.open(folder, 2L * bytes.length);
        var sender = new PipedOutputStream();
        var upstream = new PipedInputStream(sender, bytes.length);
        sender.write(bytes, 0, 600_000);

        try (InputStream early = cache.open("ana", blob, 0, offset -> upstream)) {
            assertThat(early.readNBytes(400_000)).isEqualTo(Arrays.copyOf(bytes, 400_000));
        }
        try (InputStream resumed = cache.open("ana", blob, 300_000, offset -> fail("fetched twice"))) {
            assertThat(cache.has("ana", blob)).isFalse();
            sender.write(bytes, 600_000, 400_000);
            sender.flush();
            assertThat(resumed).hasBinaryContent(Arrays.copyOfRange(bytes, 300_000, bytes.length));
        }
        assertThat(cache.has("ana", blob)).isTrue();
    }

    @Test
    void aBlobThatEndsEarlyFailsItsReaderAndLeavesNothing() throws IOException {
        BlobCache cache = BlobCache.open(folder, 2 * SIZE);

        assertThatThrownBy(
                        () -> cache.open("ana", Blob.of(content(1)), 0, offset -> new ByteArrayInputStream(new byte[7]))
                                .readAllBytes())
                .hasMessage("a file arrived with 7 bytes in place of 100000");
        assertThat(FileTrees.children(folder.resolve("ana"))).isEmpty();
        assertThat(read(cache, "ana", 1)).isEqualTo(content(1));
    }

    @Test
    void wrongBytesThatWerePassedOnAreNeverOpenedForATask() throws IOException {
        BlobCache cache = BlobCache.open(folder, 2 * SIZE);
        Blob blob = Blob.of(content(1));
        assertThatThrownBy(() -> Blobs.read(
                        wanted -> cache.open("ana", blob, 0, offset -> new ByteArrayInputStream(content(9))), blob))
                .isInstanceOf(Blobs.MismatchException.class);

        assertThat(Channels.newInputStream(
                        cache.openChannel("ana", blob, offset -> new ByteArrayInputStream(content(1)))))
                .hasBinaryContent(content(1));
    }

    @Test
    void aDamagedOrMissingFileIsFetchedAgain() throws IOException {
        BlobCache cache = BlobCache.open(folder, 2 * SIZE);
        read(cache, "ana", 1);
        Path file = FileTrees.children(folder.resolve("ana")).get(0);

        Files.write(file, content(9));
        assertThatThrownBy(() -> read(cache, "ana", 1)).hasCauseInstanceOf(Blobs.MismatchException.class);
        assertThat(read(cache, "ana", 1)).isEqualTo(content(1));

        Files.delete(file);
        assertThat(read(cache, "ana", 1)).isEqualTo(content(1));
    }
}
