package org.favorgrid.worker.speed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpeedRatingTest {
    @Property(tries = 20, seed = "6")
    void eliminationFindsTheKnownSolution(@ForAll long seed) {
        var linpack = new LinpackBenchmark(seed);
        linpack.run();
        linpack.run();

        assertThat(linpack.isRight()).isTrue();
        assertThat(Arrays.stream(linpack.solution()))
                .allSatisfy(unknown -> assertThat(unknown).isCloseTo(1, within(1e-8)));
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-9, Double.NaN})
    void theResidualShowsOneWrongUnknown(double error) {
        var linpack = new LinpackBenchmark(1);
        linpack.run();
        linpack.solution()[40] += error;

        assertThat(linpack.isRight()).isFalse();
    }

    @Test
    void everyRunOfTheIntegerKernelEndsWithTheSameChecksum() {
        var integers = new IntegerBenchmark();
        assertThat(integers.isRight()).isFalse();

        for (int run = 0; run < 3; run++) {
            integers.run();
            assertThat(integers.isRight()).isTrue();
        }
    }

    @Test
    void slowedSamplesAndAFewGlitchesLeaveTheRatingAlone() throws IOException {
        String disturbed = ("600 6000\n".repeat(80) + "1000 9000\n".repeat(19) + "5000 90000\n").repeat(5);

        assertThat(SpeedRating.of(0, "a warning from the JVM\n" + disturbed))
                .isEqualTo(new SpeedRating(1000, 0, 9000, 0));
    }

    @Test
    void theSpreadShowsASlowStretch() throws IOException {
        assertThat(SpeedRating.of(0, "1000 9000\n".repeat(80) + "750 8100\n".repeat(20)))
                .isEqualTo(new SpeedRating(1000, 0.25, 9000, 0.1));
    }

    @Test
    void aMachineThatMiscalculatesGetsNoRating() {
        assertThatThrownBy(() -> SpeedRating.of(BenchmarkMain.WRONG_ANSWER, "")).hasMessageContaining("wrong answer");
    }
}
