package org.favorgrid.jobspec.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.favorgrid.base.Glob;

/** Compares the reader with the real bash. */
class ShellReaderPropertiesTest {
    private static final Map<String, String> VARIABLES = Map.of("A", "p q", "F", "d/e.tar.gz", "E", "", "S", "* x");

    private static ShellAnalysis read(String line) {
        return ShellReader.read("", line, name -> Optional.ofNullable(VARIABLES.get(name)));
    }

    @Property(seed = "1", tries = 200)
    void findsTheWordsThatBashPasses(@ForAll("words") String words) throws Exception {
        String output = Bash.run("set -f; A='p q' F=d/e.tar.gz E= S='* x'; printf '%s\\0' " + words)
                .effects()
                .output();
        assertThat(read("x " + words).mentions().stream()
                        .map(mention -> Glob.unescape(mention.pattern()))
                        .distinct())
                .containsExactlyElementsOf(Arrays.stream(output.split("\0", -1))
                        .filter(word -> !word.isEmpty())
                        .distinct()
                        .toList());
    }

    @Property(seed = "2", tries = 120)
    void theScriptDoesWhatTheLineDoes(@ForAll("lines") String line) throws Exception {
        assertThat(Bash.run(read(line).script()).effects())
                .isEqualTo(Bash.run(line).effects());
    }

    /** The text is only read, never run. */
    @Property(seed = "3", tries = 20_000)
    void anyTextIsReadOrRefusedWithAReason(@ForAll("noise") String text) {
        ShellReader.continues(text);
        try {
            assertThat(read(text).mentions())
                    .noneMatch(mention -> mention.pattern().isEmpty()
                            || mention.pattern().contains(ShellVariables.UNKNOWN)
                            || mention.pattern().contains(ShellVariables.JOB_FOLDER));
        } catch (ShellSyntaxException e) {
            assertThat(e).hasMessageContaining(";");
        }
    }

    @Provide
    Arbitrary<String> words() {
        return joined(
                6,
                "a",
                "b.c",
                " ",
                " ",
                "*",
                "é",
                "'x y'",
                "''",
                "'{1,2}'",
                "\"\\$\\a\\\"\"",
                "\\ ",
                "\\\\",
                "\\\n",
                "$'\\t\\x41\\''",
                "${A}",
                "\"$A\"",
                "${E}",
                "${S}",
                "\"$S\"",
                "${F%.*}",
                "${F%%.*}",
                "${F#*.}",
                "${F##*/}",
                "${F/tar/z}",
                "${E:-m n}",
                "\"${A:+y}\"",
                "{a,b}",
                "{,c{1,2}}",
                "{\"$A\",'}'}",
                "{1..3}",
                "{08..12..2}",
                "{c..a}",
                "{x}",
                "{1..b}");
    }

    @Provide
    Arbitrary<String> lines() {
        Arbitrary<String> prefix = Arbitraries.of("", "", "set -e; ", "set -o pipefail; ", "set -u; ");
        return Combinators.combine(prefix, commands(3)).as(String::concat);
    }

    private static Arbitrary<String> commands(int depth) {
        Arbitrary<String> simple = Arbitraries.of(
                "echo a",
                "basename b",
                "false",
                "no-tool",
                "echo $?",
                "expr $? + 1",
                "cd nowhere",
                "basename c >> f",
                "mkdir -p d",
                "(exit 3)",
                "v=1",
                "cat nothing",
                "basename \"`basename e`\"");
        if (depth == 0) {
            return simple;
        }
        // The last stage reads all its input, so that no stage dies of SIGPIPE at a random moment.
        Arbitrary<String> form = Arbitraries.of(
                "@1; @2",
                "@1 && @2",
                "@1 || @2",
                "@1 | sort; @2",
                "{ @1; } | { cat; @2; }",
                "( @1 ); @2",
                "! { @1; }; @2",
                "if @1; then @2; fi",
                "for i in 1 2; do @1; done; @2",
                "echo \"$( @1 )\"; @2",
                "v=$( @1 ) && @2",
                "cat <( @1 ); @2",
                "case a in a) @1;; esac; @2",
                "g@0() { @1; }; g@0 && @2",
                "time { @1; } \\\n && @2",
                "{ @1; } & wait $!; @2");
        Arbitrary<String> inner = commands(depth - 1);
        return Arbitraries.oneOf(
                inner,
                Combinators.combine(form, inner, inner)
                        .as((text, one, two) -> text.replace("@0", "" + depth)
                                .replace("@1", one)
                                .replace("@2", two)));
    }

    @Provide
    Arbitrary<String> noise() {
        return joined(
                10,
                " ",
                " ",
                "a",
                "x=",
                "/",
                "..",
                ",",
                "1",
                "-",
                "~",
                "*",
                "#",
                "%",
                ":",
                "=",
                "!",
                ";",
                "&",
                "|",
                "<",
                ">",
                "(",
                ")",
                "{",
                "}",
                "[",
                "]",
                "'",
                "\"",
                "`",
                "\\",
                "\n",
                "$",
                "${",
                "$(",
                "$'",
                "$A",
                "$PWD",
                "[[ ",
                " ]]",
                "if ",
                "; then ",
                "; fi",
                "for a in ",
                "; do ",
                "; done",
                "case a in ",
                " esac",
                "cd ",
                "popd ",
                "eval ",
                "bash -c ",
                "env ",
                "time ",
                "function ",
                "export ",
                "😀");
    }

    private static Arbitrary<String> joined(int most, String... pieces) {
        return Arbitraries.of(pieces).list().ofMaxSize(most).map(list -> String.join("", list));
    }
}
