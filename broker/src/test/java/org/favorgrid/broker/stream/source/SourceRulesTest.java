package org.favorgrid.broker.stream.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.favorgrid.jobspec.pipeline.WatchPattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceRulesTest {
    @ParameterizedTest
    @CsvSource({
        "in/*.png, in/a.png, true",
        "in/*.png, in/.a.png, false",
        "in/*.png, in/a.png.part, false",
        "in/*.png, in/x/a.png, false",
        "./in/, in/a, true",
        "in, in/a, true",
        "/job/in/*, in/a, true",
        "in/**/*.png, in/a.png, true",
        "in/**/*.png, in/x/y/a.png, true",
        "in/**/*.png, in/.x/a.png, false",
        "in/**, in/x/a, true",
        "*/done, run1/done, true"
    })
    void aPatternMatchesAsInBash(String pattern, String path, boolean matches) {
        assertThat(new WatchPattern(Path.of("/job"), pattern, 1).matches(path)).isEqualTo(matches);
    }

    @Property(seed = "9", tries = 100)
    void aRerunSkipsWhatWasTakenAndNeverALineThatDiffers(
            @ForAll @IntRange(min = 1, max = 3000) int taken, @ForAll @IntRange(min = 1, max = 4000) int firstChanged) {
        NavigableMap<Long, Long> marks = new TreeMap<>();
        for (long line = 1; line <= taken; line++) {
            if (RepeatedLineFilter.isMarked(line) || line == taken) {
                marks.put(line, line);
            }
        }
        var repeats = new RepeatedLineFilter(marks);
        List<Long> passed = new ArrayList<>();
        for (long line = 1; line <= 3500; line++) {
            repeats.take(new ItemArrival.Line("", line, line < firstChanged ? line : -line, 0, ""))
                    .forEach(each -> passed.add(each.number()));
        }

        assertThat(passed.get(0)).isLessThanOrEqualTo(firstChanged);
        assertThat(passed).isSorted().hasSize((int) (3501 - passed.get(0)));
        if (firstChanged > taken) {
            assertThat(passed.get(0)).isEqualTo(taken + 1);
        }
    }
}
