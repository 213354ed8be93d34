package org.favorgrid.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import org.junit.jupiter.api.Test;

class BoundedLineReaderTest {
    @Test
    void linesEndAsInAStringWhereverTheBufferDoes() {
        for (int length = 8185; length < 8195; length++) {
            String text = "x".repeat(length) + "\r\n\r\ra\n\nb";

            assertThat(new BoundedLineReader(new StringReader(text), "text", 1 << 20).stream())
                    .containsExactlyElementsOf(text.lines().toList());
        }
    }

    @Test
    void aLineOverTheLimitIsRefusedWithItsNumber() {
        String longest = "x".repeat(1 << 20);
        var lines = new BoundedLineReader(new StringReader(longest + "\n" + longest + "x"), "text", 1 << 20);

        assertThat(lines.next()).isEqualTo(longest);
        assertThatThrownBy(lines::next).hasMessageStartingWith("text:2: the line is over the limit of 1 MiB");
    }
}
