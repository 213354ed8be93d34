package org.favorgrid.worker.owner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllowedHoursTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Mon-Fri 18:00-08:00, Sat-Sun | 1 | 1079 | false
            Mon-Fri 18:00-08:00, Sat-Sun | 1 | 1080 | true
            Mon-Fri 18:00-08:00, Sat-Sun | 2 | 479  | true
            Mon-Fri 18:00-08:00, Sat-Sun | 2 | 480  | false
            Mon-Fri 18:00-08:00, Sat-Sun | 7 | 720  | true
            SUNDAY 22 – 6                | 1 | 300  | true
            fri-mon                      | 7 | 0    | true
            fri-mon                      | 2 | 0    | false
            0-24                         | 3 | 1439 | true
            """)
    void spansPassMidnightAndTheWeeksEnd(String text, int day, int minute, boolean allowed) {
        assertThat(AllowedHours.parse(text).allow(day, minute)).isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nights         | not a day
            6pm-8am        | not days and times
            18-25          | past 24:00
            8-8            | same time
            Mon, Wed 18-08 | unclear which days
            """)
    void whatCannotBeReadForSureIsRefused(String text, String complaint) {
        assertThatThrownBy(() -> AllowedHours.parse(text)).hasMessageContaining(complaint);
    }

    @Property(seed = "6", tries = 100)
    void aSpanAndItsReverseShareNoMinuteAndMissNone(
            @ForAll @IntRange(max = 11) int from,
            @ForAll @IntRange(min = 12, max = 23) int to,
            @ForAll @IntRange(max = 1439) int minute) {
        assertThat(AllowedHours.parse(from + "-" + to).allow(1, minute))
                .isNotEqualTo(AllowedHours.parse(to + "-" + from).allow(1, minute));
    }
}
