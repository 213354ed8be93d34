package org.favorgrid.web.page;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PageQueryTest {
    @ParameterizedTest
    @CsvSource({"Host 64, 1", "host   6, 1", "Host 86, 0", "linux Host 7 idle, 1", "x86_64 linux, 68", "'', 68", "(, 0"
    })
    void aNumberIsSearchedForWithTheWordBeforeIt(String search, long found) {
        assertThat(IntStream.rangeClosed(1, 68)
                        .mapToObj(host -> List.of("Host " + host, "idle", "linux", "x86_64", "Owner 6"))
                        .filter(new PageQuery("/hosts", Map.of("q", search)).search())
                        .count())
                .isEqualTo(found);
    }

    @Test
    void namesSortAsPeopleReadThem() {
        List<String> sorted = List.of("0.9.2", "0.10.1", "oak", "pc", "PC9", "pc9b", "pc10", "pc19", "pc100", "pca");

        assertThat(Stream.of(7, 2, 9, 0, 4, 6, 1, 8, 3, 5).map(sorted::get).sorted(NaturalOrder.by(name -> name)))
                .containsExactlyElementsOf(sorted);
    }
}
