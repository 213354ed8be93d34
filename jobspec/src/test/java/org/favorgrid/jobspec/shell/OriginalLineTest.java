package org.favorgrid.jobspec.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OriginalLineTest {
    private static final List<String> LINES = List.of(
            "sort in > out",
            "./a 1; ./b '{ x' \"{ y\"",
            "cat in | tr a b | { read x; ./c $x; } | tail -1",
            "cd sub && ./run $(date +%s | cut -c1) || true",
            "echo `date` $$",
            "for i in 1 2; do ./step $i; done",
            "set -o pipefail; ./a | ./b; echo $_",
            "f() { ./a; ./b; }; f",
            "source env.sh; ./a",
            "( ./a & ./b & )");

    private static String script(String setup, String prelude, String line) {
        return ShellReader.read(setup, prelude, line, name -> Optional.empty()).script();
    }

    @Provide
    Arbitrary<String> lines() {
        return Arbitraries.of(LINES).list().ofMinSize(1).ofMaxSize(4).map(parts -> String.join("; ", parts));
    }

    @Property(seed = "1", tries = 300)
    void aLineAndItsSetupComeBackAsTheyWereWritten(
            @ForAll("lines") String line,
            @ForAll("lines") String setup,
            @ForAll boolean hasSetup,
            @ForAll boolean hasPrelude) {
        var written = new OriginalLine(hasSetup ? setup : "", line);

        assertThat(OriginalLine.of(script(written.setup(), hasPrelude ? EnvironmentPrelude.of("A B", "f") : "", line)))
                .contains(written);
    }

    @ParameterizedTest
    @ValueSource(strings = {"./a & ./b &", "./a & wait; ./b &"})
    void backgroundJobsComeBackToo(String line) {
        assertThat(OriginalLine.of(script("", "", line))).contains(new OriginalLine("", line));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{ ls; __favor_ran 'ls'$(./other) $?; }; true",
                "{ ls; __favor_ran 'other' $?; }; true",
                "{ ls; __favor_keep $? ./other x; }; true",
                "__favor_ran() { true; }; { ls; __favor_ran 'ls' $?; }",
                "{ ls; __favor_ran 'ls' $?; }; [12 characters left out] ; __favor_ran 'x' $?; }"
            })
    void textThatOnlyLooksLikeACheckIsNeverLeftOut(String script) {
        assertThat(OriginalLine.of(script)).isEmpty();
    }

    @Test
    void aCommandAmongThePreludesNamesIsNeverLeftOut() {
        assertThat(OriginalLine.of(script("", EnvironmentPrelude.of("A; ./other", ""), "source env.sh")))
                .isEmpty();
    }
}
