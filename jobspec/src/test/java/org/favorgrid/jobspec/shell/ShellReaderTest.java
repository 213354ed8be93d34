package org.favorgrid.jobspec.shell;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShellReaderTest {
    private static final Map<String, String> KNOWN = Map.of("HOME", "/home/ada", "TWO", "a b", "STAR", "*.c");

    private static ShellAnalysis read(String setup, String line) {
        return ShellReader.read(setup, line, name -> Optional.ofNullable(KNOWN.get(name)));
    }

    private static ShellAnalysis read(String line) {
        return read("", line);
    }

    /** A WORD is shown bare, any other use as USE:pattern. */
    private static String mentions(ShellAnalysis reading) {
        return reading.mentions().stream()
                .map(mention -> (mention.use() == PathMention.Use.WORD ? "" : mention.use() + ":") + mention.pattern())
                .collect(joining(", ", "<", ">"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "→", quoteCharacter = '§', textBlock = """
            cat a "b c" '*' *.txt a # d → <a, b c, \\*, *.txt>
            dd if=a --out=b → <if=a, a, --out=b, b>
            cat ~/a $TWO "$TWO" $STAR "$STAR" → </home/ada/a, a, b, a b, *.c, \\*.c>
            cat r{1,2}.fq {08..10} → <r1.fq, r2.fq, 08, 09, 10>
            n=2; cat {1..$n} → <2, {1..2}>
            f=d/a.fq.gz; cat ${f%.gz} ${f%%.*} ${f##*/} ${f/a/b} → <d/a.fq.gz, d/a.fq, d/a, a.fq.gz, d/b.fq.gz>
            cat ${OUT:-res}/x → <res/x>
            for f in *.in; do x $f > ${f%.in}.out; done → <*.in, WRITE:*.out>
            for a in 1 2; do x $a/$a; done → <1, 2, 1/1, 2/2>
            if x; then f=a; else f=b; fi; cat $f.t → <a, b, a.t, b.t>
            a=(x y); cat "${a[@]}".t → <x, y, x.t, y.t>
            f=a x $f.t; y $f.u → <a>
            diff <(sort a) "$(cat b)" `cat c` → <a, b, c>
            [[ -f a && b =~ ^(c|d)$ ]] → <TESTED:-f, TESTED:a, TESTED:b>
            case a in b) cat c ;; esac → <c>
            source env.sh; x <<< text → <PROGRAM:env.sh>
            f() { cat $v; }; v=a; cd d; f → <a, CD:d, d/a>
            x out/$(date).txt $RANDOM a$RANDOM/b → <UNDER:out>
            x --to=out/$UNSET → <UNDER:--to=out, UNDER:out>
            n=0; while x; do y > o/$n; n=$((n+1)); done → <0, WRITE:o/0, UNDER:o>
            for ((i=0; i<3; i++)); do cat in/$i; done → <UNDER:in>
            """)
    void findsWordsAfterExpansion(String line, String expected) {
        assertThat(mentions(read(line))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "→", quoteCharacter = '§', textBlock = """
            cd a && cat b ../c /d → <CD:a, a/b, a/../c, /d>
            (cd a; cat b) > c; cd d | cat e → <WRITE:c, CD:a, a/b, CD:d, e>
            cd a > log → <CD:a, WRITE:log>
            for d in run*; do (cd $d; ../sim); done → <run*, CD:run*, PROGRAM:run*/../sim>
            for d in a b; do cd $d; x f; cd ..; done → <a, b, CD:a, a/f, CD:., CD:b, b/f>
            pushd a; x b; popd; x c; cd d; cd -; x e → <CD:a, a/b, c, CD:d, e>
            t=$PWD; cd a; x $t/b $(pwd)/c --d=$PWD/e → <., CD:a, b, a/c, a/e>
            cd $(mktemp); cat a /b → </b>
            cd a/$X; cat b → <UNDER:a>
            cd a || exit; cat b → <CD:a, a/b>
            cd a || mkdir a → <CD:a, MKDIR:a>
            x && cd a; cat b → <CD:a, b, a/b>
            """)
    void followsTheCurrentFolder(String line, String expected) {
        assertThat(mentions(read(line))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "→", quoteCharacter = '§', textBlock = """
            > o ./sim a < i → <PROGRAM:./sim, a, WRITE:o, i>
            /usr/bin/env A=b timeout -k 1 5 nice bin/x → <PROGRAM:/usr/bin/env, A=b, b, -k, 1, 5, PROGRAM:bin/x>
            time python3 -W ignore fit.py a → <-W, ignore, PROGRAM:fit.py, a>
            python -m mod a; perl -ne p b → <-m, mod, a, -ne, p, b>
            java -jar a.jar; awk -f b c → <-jar, PROGRAM:a.jar, -f, PROGRAM:b, c>
            bash -euo pipefail run.sh → <-euo, pipefail, PROGRAM:run.sh>
            sh -ec 'cd a; ./x > b'; cat c → <-ec, CD:a, PROGRAM:a/./x, WRITE:a/b, c>
            eval "cat a > b" → <a, WRITE:b>
            mkdir -p -m 700 a b/c → <MKDIR:a, MKDIR:b/c>
            x >> a | tee -a b | tee c → <APPEND:a, APPEND:b, c>
            x > a 2>&1 → <WRITE:a, ERROR_LOG:a>
            x 2>&1 >| a 3> b → <WRITE:a, WRITE:b>
            x &>> a; y 2> b; z >& c → <APPEND:a, ERROR_LOG:a, WRITE:b, ERROR_LOG:b, WRITE:c, ERROR_LOG:c>
            """)
    void tellsHowAPathIsUsed(String line, String expected) {
        assertThat(mentions(read(line))).isEqualTo(expected);
    }

    @Test
    void theSetupComesFirstAndItsStateHolds() {
        ShellAnalysis reading = read("cd a; export F=b G=$H", "cat $F.t $G");
        assertThat(mentions(reading)).isEqualTo("<CD:a, a/b, a/b.t>");
        assertThat(reading.variablesRead()).containsExactly("H");
        assertThat(reading.conduct().setsStateOnly()).isFalse();
    }

    @Test
    void hugeRangesBecomeUnknownOrWildcards() {
        assertThat(mentions(read("echo {1..100000}"))).isEqualTo("<>");
        assertThat(mentions(read("for i in {1..1000000}; do cat in/$i; done"))).isEqualTo("<UNDER:in>");
        assertThat(mentions(read("cat in/{1..20000}.txt"))).isEqualTo("<in/[0-9]*.txt>");
        assertThatThrownBy(() -> read("cat " + "{a,b}".repeat(14) + ".txt")).hasMessageContaining("use a wildcard");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "→", quoteCharacter = '§', textBlock = """
            echo $A "${B:-$C}" '$D' \\$E $(x $F) $((G + 1)) ${#H} → [A, B, C, F, G, H]
            echo $1 $? $$ $RANDOM $PWD $BASH_VERSION ~ → []
            A=1; export B=2; read -r C; for D in x; do echo $A$B$C$D; done → []
            A=$A:x; B=1 x $B; (C=1); echo $C → [A, B, C]
            for ((i=0; i<N; i++)); do echo $i; done → [N]
            f() { local a; echo $a $b; }; b=1; f; sh -c 'echo $c' → []
            """)
    void findsVariablesThatTheLineDoesNotSet(String line, String expected) {
        assertThat(read(line).variablesRead()).hasToString(expected);
    }

    @Test
    void knowsALineThatOnlySetsState() {
        assertThat(List.of(
                        "cd x",
                        "A=1",
                        "A=$(date)",
                        "export A=1; set -e",
                        "cd x || exit 1",
                        ". env.sh",
                        "f() { x > y; }",
                        "module load gcc",
                        "conda activate x",
                        "pushd x > /dev/null"))
                .allMatch(line -> read(line).conduct().setsStateOnly());
        assertThat(List.of(
                        "cd x && y",
                        "A=1 x",
                        "set > f",
                        "> f",
                        "true",
                        "exit 1",
                        "ulimit -a",
                        "conda list",
                        "f() { x; }; f",
                        "source a > b"))
                .noneMatch(line -> read(line).conduct().setsStateOnly());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "→", quoteCharacter = '§', textBlock = """
            echo it's → single quote
            echo "a → " has no matching "
            echo $(a → ( has no matching )
            echo ${a → ${ has no matching }
            for i in 1 2; do → do has no matching done
            if a; then b → if has no matching fi
            a | → ends too early
            a && → ends too early
            a > → ends too early
            done → unexpected "done"
            a; fi → unexpected "fi"
            echo (a) → unexpected "("
            a;; b → unexpected ";"
            cat <<EOF → here-string
            a \\ → remove the backslash
            """)
    void refusesWhatIsNotAWholeCommand(String line, String message) {
        assertThatThrownBy(() -> read(line))
                .isInstanceOf(ShellSyntaxException.class)
                .hasMessageContaining(message);
        assertThatThrownBy(() -> read(line, "true")).hasMessageStartingWith("in --setup");
    }

    @Test
    void aBackslashContinuesALineOutsideSingleQuotesAndComments() {
        assertThat(List.of(
                        "a \\",
                        "a\\",
                        "a \"it's \\",
                        "for i in 1; do\\",
                        "a | \\",
                        "a \\\nb#c \\",
                        "a $(b \\",
                        "a `b \\",
                        "((1 + \\"))
                .allMatch(ShellReader::continues);
        assertThat(List.of("a", "a \\\\", "a 'b \\", "a # b \\", "# b \\", "a \"$(b ' \\"))
                .noneMatch(ShellReader::continues);
        assertThat(mentions(read("cat a\\\nb \\\n c"))).isEqualTo("<ab, c>");
    }

    @Test
    void refusesNestingPastTheLimit() {
        assertThat(mentions(read("x $(".repeat(64) + "cat a" + ")".repeat(64)))).isEqualTo("<a>");
        for (String opener : List.of("$(", "( ", "{ ", "\"${a:-", "if ", "f() ", "a=(", "coproc ")) {
            assertThatThrownBy(() -> read(opener.repeat(10_000))).hasMessageContaining("64 levels");
        }
    }

    @Test
    @Timeout(60)
    void longAndExplosiveLinesAreReadQuickly() {
        assertThat(List.of(
                        "a b && ".repeat(30_000) + "c",
                        "a | ".repeat(30_000) + "c",
                        "x " + "{".repeat(100_000),
                        "x " + "'a'$b".repeat(30_000),
                        "a=x;" + "a=$a$a;".repeat(1_000),
                        "x && cd a; y || cd b;".repeat(50),
                        "for a in {1..99}; do ".repeat(30) + "x $a" + "; done".repeat(30),
                        "while x; do ".repeat(60) + "y" + "; done".repeat(60),
                        "f() { " + "f;".repeat(1_000) + " }; f",
                        "a='eval \"$a\"; eval \"$a\"'; eval \"$a\""))
                .allSatisfy(line -> assertThat(read(line).script()).isNotEmpty());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "gzip ::: a b|--each v=a,b,c",
                "./get :::: ids|--each v=@",
                "echo\u00a0hi|U+00A0",
                "./sim > out\u202f|U+202F",
                "if\u00a0true; then ls; fi|U+00A0"
            })
    void textThatOnlyLooksLikeSyntaxIsRefusedWithItsCause(String line, String cause) {
        assertThatThrownBy(() -> read(line)).hasMessageContaining(cause);
    }

    @Test
    void inQuotesOrForParallelItselfThatIsText() {
        assertThat(List.of("echo ':::' \"a\u00a0b\" # c\u00a0d", "parallel gzip ::: a b"))
                .allMatch(line -> read(line).conduct().programs().size() == 1);
    }

    @Test
    void sayingSoDoesNotMakeATaskOfALineThatSetsState() {
        assertThat(List.of("source env.sh && echo ready", "module load R; printf 'done\\n'", "eval 'export A=1'"))
                .allMatch(line -> read(line).conduct().setsStateOnly());
        assertThat(List.of(
                        "source env.sh && echo $A", "cd data && echo *", "( source job.sh )", "eval \"$(./generate)\""))
                .noneMatch(line -> read(line).conduct().setsStateOnly());
    }
}
