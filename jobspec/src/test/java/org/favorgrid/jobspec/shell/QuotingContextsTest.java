package org.favorgrid.jobspec.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Asks the real bash what became of a value. */
class QuotingContextsTest {
    /** A word with a gap at each §, and what bash should make of it. */
    record Setting(String word, String gives) {}

    private static final List<Setting> WORDS = List.of(
            new Setting("§", "§"),
            new Setting("a§b", "a§b"),
            new Setting("§§", "§§"),
            new Setting("'<§>'", "<§>"),
            new Setting("\"<§>\"", "<§>"),
            new Setting("$\"§\"", "§"),
            new Setting("$'\\x4§\\t'", "\004§\t"),
            new Setting("\"it's §\"'\"§'", "it's §\"§"),
            new Setting("$V§", "v§"),
            new Setting("\"$V§x\"", "v§x"),
            new Setting("\"$V§§\"", "v§§"),
            new Setting("~§", "~§"),
            new Setting("x=§:§", "x=§:§"),
            new Setting("{§}", "{§}"),
            new Setting("'\\§'", "\\§"));

    /** Each prints the word at @, then a dot. */
    private static final List<String> COMMANDS = List.of(
            "printf %s. @",
            "x=$(printf %s. @); printf %s \"$x\"",
            "printf %s \"$(printf %s \"$(printf %s. @)\")\"",
            "printf %s \"${none:-$(printf %s. @)}\"",
            "cat <(printf %s. @)",
            "for x in @; do printf %s. \"$x\"; done",
            "x=(@); printf %s. \"${x[0]}\"",
            "case @ in @) printf %s. @;; esac",
            "[[ @ == @ ]] && printf %s. @ # @");

    @Property(seed = "1", tries = 40)
    void aValueIsPlainTextWhereverItStands(@ForAll("values") String value) throws Exception {
        Map<String, String> expected = new LinkedHashMap<>();
        for (Setting setting : WORDS) {
            List<String> commands = new ArrayList<>(COMMANDS);
            if (!setting.word.contains("\\")) {
                commands.add("x=`printf %s. @`; printf %s \"$x\"");
                commands.add("printf %s \"`printf %s. @`\"");
                commands.add("x=`y=\\`printf %s. @\\`; printf %s \"$y\"`; printf %s \"$x\"");
            }
            // Those that fork are dear, so each value tries a share of them.
            for (String command : commands) {
                if (Math.floorMod((value + command + setting.word).hashCode(), 4) == 0) {
                    expected.put(
                            fill(command.replace("@", setting.word), value), setting.gives.replace("§", value) + ".");
                }
            }
        }
        expected.put(
                fill("printf %s. \"\\§\" $'\\§'; printf %s §>c; cat c; x=§; printf %s \"$x\"", value),
                "\\§.\\§.§§".replace("§", value));

        Bash.Effects effects = Bash.run("V=v; : >b\n" + String.join("\nprintf '\\0'\n", expected.keySet()))
                .effects();

        Iterator<String> printed = List.of(effects.output().split("\0", -1)).iterator();
        expected.forEach((line, output) -> assertThat(printed.next()).as(line).isEqualTo(output));
        assertThat(effects.files()).containsOnlyKeys("", "b", "c");
    }

    @Provide
    Arbitrary<String> values() {
        Arbitrary<String> pieces = Arbitraries.of(
                "'",
                "\"",
                "\\",
                "`",
                "$",
                " ",
                "\n",
                "\r",
                "\t",
                "\001",
                "\177",
                "~",
                "*",
                "?",
                "#",
                "!",
                ";",
                "&",
                "|",
                "(",
                ")",
                "{",
                "}",
                "[",
                "]",
                ",",
                "=",
                "é",
                "a",
                "1",
                "$(: >hit)",
                "`: >hit`",
                "$V",
                "\\\n",
                "'\\''");
        return Arbitraries.oneOf(
                pieces.list().ofMaxSize(6).map(list -> String.join("", list)),
                pieces.list().ofMinSize(6).ofMaxSize(20).map(list -> String.join("", list)),
                Arbitraries.of("", "2", "root", "/", "-f", "esac", "1..3", "a-c", "a,b", "~/x", "x"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"if", "time", "A=1", "echo hi", "!", "#", "{"})
    void asTheFirstWordAValueNamesACommand(String value) throws Exception {
        String script = "PATH=none; command_not_found_handle() { printf %s \"$1\"; }; " + fill("§ x", value);

        assertThat(Bash.run(script).effects().output()).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo $((§ + 1))",
                "echo $[§+1]",
                "echo \"$((1+\"§\"))\"",
                "((x = § + 1)); echo $x",
                "[[ § -eq 3 ]] && echo 4",
                "[[ a && 3 -eq '§' ]] && echo 4",
                "a[§]=4; echo ${a[3]}",
                "a=([1 + §]=4); echo ${a[4]}",
                "x=01234; echo ${x:§+1}",
                "echo $((${none:-§} + 1))"
            })
    void whereBashWouldEvaluateAValueOnlyAHarmlessOneMayStand(String line) throws Exception {
        assertThat(Bash.run(fill(line, "3")).effects().output()).isEqualTo("4\n");
        assertThatThrownBy(() -> fill(line, "a[$(: >hit)]")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aPaddedNumberIsNotTakenForOctal() throws Exception {
        assertThatThrownBy(() -> fill("echo $((§))", "010")).hasMessageContaining("10#");
        assertThat(Bash.run(fill("echo $((10#§))", "010")).effects().output()).isEqualTo("10\n");
    }

    @Test
    void aSimpleValueGetsNoQuotesAndCanEndARange() {
        assertThat(fill("./sim § '§' \"§\" {1..§} > out/§.txt", "5")).isEqualTo("./sim 5 '5' \"5\" {1..5} > out/5.txt");
    }

    @Test
    void aValueMakesNoRangeInTheLinesOwnBrackets() throws Exception {
        assertThat(Bash.run(fill(": >a >b >c; echo [§]", "a-c")).effects().output())
                .isEqualTo("a c\n");
    }

    @Test
    void aHereDocumentIsRefused() {
        assertThatThrownBy(() -> fill("cat <<END\n§\nEND", "x")).hasMessageContaining("here-document");
    }

    private static String fill(String line, String value) {
        var replaced = new BitSet();
        IntStream.range(0, line.length()).filter(at -> line.charAt(at) == '§').forEach(replaced::set);
        var gaps = new QuotingContexts(line, replaced);
        String filled = IntStream.range(0, line.length())
                .mapToObj(at ->
                        replaced.get(at) ? gaps.at(at, at + 1).orElseThrow().write(value) : line.substring(at, at + 1))
                .collect(Collectors.joining());
        // The planner has to read it too.
        ShellParser.parse(filled);
        return filled;
    }
}
