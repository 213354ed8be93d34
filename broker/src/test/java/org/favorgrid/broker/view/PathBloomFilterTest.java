package org.favorgrid.broker.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PathBloomFilterTest {
    @Test
    void itKeepsEveryPathAsItGrowsAndFewOthers() {
        var filter = new PathBloomFilter();
        IntStream.range(0, 100_000).forEach(number -> filter.add("out/" + number));

        assertThat(IntStream.range(0, 100_000).allMatch(number -> filter.mayHave("out/" + number)))
                .isTrue();
        assertThat(IntStream.range(0, 100_000)
                        .filter(number -> filter.mayHave("in/" + number))
                        .count())
                .isLessThan(1000);
    }
}
