package org.favorgrid.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.junit.jupiter.api.Test;

class JoinedBlobsTest {
    @Test
    void aCutTransferGoesOnFromAnyOffset() throws IOException {
        List<Bytes> contents = Stream.of("", "abc", "", "d", "efgh")
                .map(text -> new Bytes(text.getBytes(StandardCharsets.UTF_8)))
                .toList();
        List<Blob> blobs =
                contents.stream().map(bytes -> Blob.of(bytes.array())).toList();
        Blobs.Source source = Blobs.inlineOr(contents, blob -> InputStream.nullInputStream());

        for (int offset = 0; offset <= 8; offset++) {
            try (var joined = new JoinedBlobs(source, blobs, offset)) {
                assertThat(joined).hasContent("abcdefgh".substring(offset));
            }
        }
    }
}
