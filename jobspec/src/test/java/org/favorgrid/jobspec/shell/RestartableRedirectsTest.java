package org.favorgrid.jobspec.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RestartableRedirectsTest {
    private static String safe(String line) {
        return ShellReader.restartable(line, "state"::equals);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "./sim > out 2>err # ./sim >> out 2>>err",
                "cd run && ./sim | tee log &> all # cd run && ./sim | tee log &>> all",
                "while ./step; do date > now; done >| out # while ./step; do date > now; done >> out",
                "./sim 2> /dev/null; echo $? > result # ./sim 2> /dev/null; echo $? > result",
                "./next > state; [ -s log ] || echo head > log; ./sim >> log # ./next > state; [ -s log ] || echo head > log; ./sim >> log",
            })
    void theLastCommandGoesOnWithItsOutput(String line, String restartable) {
        assertThat(safe(line)).isEqualTo(restartable);
    }

    @ParameterizedTest
    @ValueSource(strings = {"./sim > out && gzip out", "echo head > out; ./sim >> out", "./sim > out & wait"})
    void aLineThatCouldLoseOutputIsRefusedWithBothRemedies(String line) {
        assertThatThrownBy(() -> safe(line)).hasMessageContainingAll("`> out`", ">>", "--checkpoint out");
    }
}
