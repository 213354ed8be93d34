package org.favorgrid.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileUsageCodecTest {
    private static FileUsage usage(int size) {
        var random = new Random(size);
        return new FileUsage(
                IntStream.range(0, size)
                        .mapToObj(n -> new FileUse(
                                "data/é" + random.nextLong() + random.nextLong(),
                                FileUse.Kind.OPENED,
                                random.nextLong()))
                        .toList(),
                true,
                size % 2 == 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 63, 64, 5000})
    void aUsageComesBackAsItWas(int size) throws IOException {
        assertThat(FileUsageCodec.decode(FileUsageCodec.encode(usage(size)))).isEqualTo(usage(size));
    }

    @Test
    void oneThatIsCutShortIsRefused() {
        byte[] whole = FileUsageCodec.encode(usage(3)).array();

        for (int length = 1; length < whole.length; length++) {
            var cut = new Bytes(Arrays.copyOf(whole, length));
            assertThatIOException()
                    .isThrownBy(() -> FileUsageCodec.decode(cut))
                    .withMessageContaining("cannot be read");
        }
    }

    @Test
    void oneThatIsTooLongForAMessageBecomesUnknown() throws IOException {
        assertThat(FileUsageCodec.decode(FileUsageCodec.encodeForMessage(usage(100_000))))
                .isEqualTo(FileUsage.UNKNOWN);
    }
}
