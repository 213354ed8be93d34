package org.favorgrid.jobspec.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckedScriptWriterTest {
    private static String script(String setup, String line) {
        return ShellReader.read(setup, line, name -> Optional.empty()).script();
    }

    private static void assertFaults(String line, String faults) throws Exception {
        Bash.Run checked = Bash.run(script("", line));
        assertThat(checked.effects()).isEqualTo(Bash.run(line).effects());
        assertThat(checked.faults()).hasToString(faults);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "→", quoteCharacter = '§', textBlock = """
            no-tool; echo a # comment → [ran no-tool]
            no-tool && echo a; echo b → [ran no-tool]
            false || no-tool; true → [ran no-tool]
            no-tool | sort > a → [stage no-tool]
            false |& cat | cat → [stage false]
            (exit 3) | cat → [stage (...)]
            cd nowhere; echo a > b → [cd nowhere]
            echo "$(no-tool)" → [ran no-tool]
            echo "`echo \\`false | cat\\``" → [stage false]
            echo ${a:-$(no-tool)} $((1 $(no-sum))) → [ran no-tool, ran no-sum]
            cat <(no-tool) → [ran no-tool]
            for i in 1; do no-tool; done; true → [ran no-tool]
            case a in a) no-tool;; esac; true → [ran no-tool]
            f() { no-tool; true; }; f → [ran no-tool]
            no-tool & wait → [ran no-tool]
            echo $(time no-tool) → [ran no-tool]
            set -o pipefail; false | cat; echo $? → [stage false]
            no-tool a; echo $_ $? → [ran no-tool]
            """)
    void recordsFailuresThatBashPassesOver(String line, String faults) throws Exception {
        assertFaults(line, faults);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "→", quoteCharacter = '§', textBlock = """
            no-tool || echo a
            no-tool && true || echo a
            ! no-tool | cat
            if false | cat; then echo a; fi
            while no-tool; do :; done
            { cd nowhere; echo $(no-tool); } || true
            f() { false | cat; }; f || true
            yes | head -1
            echo a | grep b; echo $?
            false | cat; echo ${PIPESTATUS[@]}
            mkdir d && cd $_ && touch a
            sleep 9 & kill $!; wait $!; echo $?
            set -e; cat nothing; echo a
            set -eu; cat nothing && echo a; echo b | cat
            echo a > f; echo $(< f)
            f() { basename a; }; export -f f; bash -c f
            trap 'echo caught' ERR; cat nothing; echo a
            if true; then(echo a)|(cat)fi
            ((basename a); basename b); echo $((basename c) )
            echo $(case a in a) basename b;; esac)
            function f { basename "$1"; }; f a
            for i in 1 2; { basename $i; }
            declare -A m=([a]=$(basename b)); echo ${m[a]}
            exec {fd}>f; basename a >&$fd; cat f
            [[ "a b" =~ ^(a b|c)$ && ! ( 1 < 0 ) ]] && basename a
            echo "${a:-'}'}" $'\\'' $[1<<2] | cat
            coproc A { basename a > f; }; wait
            echo if then done {} }| cat
            """)
    void leavesHandledFailuresAndShellStateAlone(String line) throws Exception {
        assertFaults(line, "[]");
    }

    @Test
    void leavesOneSimpleCommandUntouched() {
        assertThat(script("", "./sim $A > out # note")).isEqualTo("./sim $A > out # note");
    }

    @Test
    void aFailedSetupEndsTheTaskWithItsStatus() throws Exception {
        assertThat(Bash.run(script("(exit 7) # note", "echo a")).effects())
                .isEqualTo(Bash.run("exit 7").effects());
        assertThat(Bash.run(script("set -e; false; true", "echo a")).effects().status())
                .isEqualTo(1);
        assertThat(Bash.run(script("shopt -s extglob; touch a b", "echo !(a)"))
                        .effects()
                        .output())
                .isEqualTo("b\n");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "→", textBlock = """
            (sleep 0.1; touch a) & # note → 0
            (exit 3) &sleep 0.1; touch a & → 3
            (exit 3) & wait; touch a & → 0
            for i in 1 2 3; do wait; touch a & done → 0
            touch a; no-tool & → 127
            for i in 0 4; do (sleep 0.1; touch a; exit $i) & done → 4
            """)
    void waitsForTheJobsOfALineThatEndsInTheBackground(String line, int status) throws Exception {
        Bash.Effects effects = Bash.run(script("", line)).effects();
        assertThat(effects.status()).isEqualTo(status);
        assertThat(effects.files()).containsKey("a");
    }

    @Test
    void asksForItsOwnShellIfItUsesTheProcessId() {
        assertThat(script("", "touch tmp.$$")).startsWith("#own-shell\n");
        assertThat(script("a=${PPID}", "true")).startsWith("#own-shell\n");
    }
}
