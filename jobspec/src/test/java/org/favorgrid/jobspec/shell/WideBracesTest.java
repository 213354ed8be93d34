package org.favorgrid.jobspec.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.protocol.Limits;
import org.junit.jupiter.api.Test;

class WideBracesTest {
    @Test
    void onceALineNamesAsMuchAsATaskCanItsFurtherRangesArePatterns() {
        String words = IntStream.range(0, 300)
                .mapToObj(word -> " f" + word + "-{1..9999}")
                .collect(Collectors.joining());

        List<String> patterns =
                ShellReader.read("", "cat" + words + " \"last\".txt", name -> Optional.empty()).mentions().stream()
                        .map(PathMention::pattern)
                        .toList();

        assertThat(patterns.size()).isLessThan(Limits.FILES + WordProduct.MAX_WORDS + 300);
        assertThat(patterns.get(0)).isEqualTo("f0-1");
        assertThat(patterns).endsWith("f299-[0-9]*", "last.txt");
    }
}
