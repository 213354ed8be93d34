package org.favorgrid.peer.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.DayOfWeek;
import java.time.LocalTime;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WeeklyHoursTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mon-fri 18:00-08:00 | MONDAY   | 07:59 | false
            mon-fri 18:00-08:00 | MONDAY   | 18:00 | true
            mon-fri 18:00-08:00 | SATURDAY | 07:59 | true
            mon-fri 18:00-08:00 | SATURDAY | 08:00 | false
            Sunday 22:00-02:00  | MONDAY   | 01:00 | true
            fri-mon             | MONDAY   | 23:59 | true
            fri-mon             | TUESDAY  | 00:00 | false
            tue, thu 9:00-24:00 | THURSDAY | 23:59 | true
            12:00-13:00         | SUNDAY   | 12:30 | true
            """)
    void aPeriodBelongsToTheDayOnWhichItBegins(String period, DayOfWeek day, LocalTime time, boolean within) {
        int minute = (day.getValue() - 1) * WeeklyHours.MINUTES_A_DAY + time.toSecondOfDay() / 60;

        assertThat(WeeklyHours.parse(List.of(period)).contains(minute)).isEqualTo(within);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            9:00-5:00   | afternoon or the next morning
            08:00-08:00 | has no length
            08:00-25:00 | is no time of day
            weekends    | is no day
            6pm-8am     | is no period
            """)
    void whatIsUnclearIsRefused(String period, String why) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> WeeklyHours.parse(List.of(period)))
                .withMessageContaining(why);
    }
}
