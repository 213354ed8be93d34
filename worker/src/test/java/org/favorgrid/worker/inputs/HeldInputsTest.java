package org.favorgrid.worker.inputs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeldInputsTest {
    private static final int SIZE = 100_000;

    @TempDir
    Path folder;

    private final List<Integer> fetched = new ArrayList<>();

    private void open(HeldInputs attempt, int... files) throws IOException {
        for (int which : files) {
            byte[] bytes = new byte[SIZE];
            bytes[0] = (byte) which;
            Blobs.Source source = blob -> {
                fetched.add(which);
                return new ByteArrayInputStream(bytes);
            };
            try (InputStream in = Channels.newInputStream(attempt.open(Blob.of(bytes), source))) {
                assertThat(in.readAllBytes()).isEqualTo(bytes);
            }
        }
    }

    @Test
    void whatAnAttemptOpenedStaysUntilItEndsAndWhatDoesNotFitIsSpilled() throws IOException {
        BlobCache cache = BlobCache.open(folder.resolve("cache"), 2 * SIZE);
        var first = new HeldInputs(cache, "ana", folder.resolve("spill"));

        open(first, 1, 2, 3, 1, 2, 3);
        assertThat(fetched).containsExactly(1, 2, 3);
        assertThat(FileTrees.children(folder.resolve("spill"))).hasSize(1);

        first.release();
        open(new HeldInputs(cache, "ana", folder.resolve("other")), 4, 2);
        assertThat(fetched).containsExactly(1, 2, 3, 4);
        assertThat(folder.resolve("other")).doesNotExist();
    }
}
