package org.favorgrid.jobspec.windows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.protocol.TaskShell;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value reaches a program as it was given, or is refused. */
class WindowsTemplateTest {
    private static final List<String> PIECES = List.of(
            "a", "n", "7", "0", ".", "-", " ", " ", "\\", "/", "&", "|", "<", ">", "^", "(", ")", "!", ",", ";", "=",
            "'", "`", "$", "@", "#", "{", "}", "*", "~", "+", ":", "é", "\u2019", "\u201C", "\u00A0", "\u2013", "1kb",
            "0x1", "1e3", "$env:OS", "%OS%", "\"", "\n");

    private static final List<String> CMD_WORDS =
            List.of("{v}", "a{v}", "{v}.txt", "in\\{v}\\x", "\"{v}\"", "\"a {v} b\"", "--key={v}", "{v}{v}");
    private static final List<String> POWERSHELL_WORDS = Stream.concat(
                    CMD_WORDS.stream(), Stream.of("'{v}'", "'a {v} b'", "{v}-{v}"))
            .toList();

    /** Arguments as they are written for the shell, and as a program should get them. */
    private record Case(String written, List<String> meant) {}

    private final Random random = new Random(22);

    @Test
    void cmdPassesOnEveryValueThatIsAccepted() {
        for (Case each : cases(TaskShell.CMD, CMD_WORDS, 5000)) {
            assertThat(WindowsReading.byRuntime(WindowsReading.byCmd(each.written())))
                    .as(each.written())
                    .isEqualTo(each.meant());
        }
    }

    @Test
    void powerShellPassesOnEveryValueThatIsAccepted() {
        for (Case each : cases(TaskShell.POWERSHELL, POWERSHELL_WORDS, 2000)) {
            assertThat(WindowsReading.byPowerShell(each.written()))
                    .as(each.written())
                    .isEqualTo(each.meant());
        }
    }

    /** PowerShell 7 reads words as Windows PowerShell does, and runs on Linux. */
    @Test
    void theRealPowerShellAgrees(@TempDir Path folder) throws IOException, InterruptedException {
        assumeTrue(new ProcessBuilder("bash", "-c", "type pwsh").start().waitFor() == 0, "pwsh is not installed");
        List<Case> cases = cases(TaskShell.POWERSHELL, POWERSHELL_WORDS, 2000);
        Path script = Files.writeString(
                folder.resolve("cases.ps1"),
                cases.stream()
                        .map(each -> "show " + each.written())
                        .collect(Collectors.joining(
                                "\n", "function show { $args.ForEach({ [string] $_ }) -join \"`t\" }\n", "\n")));
        var builder = new ProcessBuilder("pwsh", "-NoProfile", "-NonInteractive", "-File", script.toString())
                .redirectErrorStream(true);
        builder.environment().put("POWERSHELL_TELEMETRY_OPTOUT", "1");
        builder.environment().put("POWERSHELL_UPDATECHECK", "Off");

        List<String> printed = new String(builder.start().getInputStream().readAllBytes(), UTF_8)
                .lines()
                .toList();

        assertThat(printed).hasSameSizeAs(cases);
        assertThat(IntStream.range(0, cases.size())
                        .filter(at -> !printed.get(at)
                                .equals(String.join("\t", cases.get(at).meant())))
                        .mapToObj(at -> cases.get(at).written() + " gives " + printed.get(at)))
                .isEmpty();
    }

    @Test
    void aProgramSplitsItsArgumentsAsTheyWereJoined() {
        for (int round = 0; round < 2000; round++) {
            List<String> words = Stream.generate(this::value).limit(3).toList();

            assertThat(WindowsReading.byRuntime(WindowsCommandLine.arguments("sim.exe", words)))
                    .isEqualTo(words);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '~', textBlock = """
            CMD ¦ sim {v} ¦ 0.5 ¦ sim 0.5
            CMD ¦ sim {v} > out\\{v}.txt ¦ a b ¦ sim "a b" > "out\\a b.txt"
            CMD ¦ sim {v} ¦ a&b ¦ sim "a&b"
            CMD ¦ sim {v} ¦ ~~ ¦ sim ""
            CMD ¦ run.bat {v} ¦ a,b ¦ run.bat "a,b"
            CMD ¦ echo {v}>out ¦ 2 ¦ echo ^2>out
            CMD ¦ if {v}==x exit 1 ¦ a b ¦ if "a b"==x exit 1
            POWERSHELL ¦ $n = {v} * 2 ¦ 21 ¦ $n = 21 * 2
            POWERSHELL ¦ sim {v} ¦ 007 ¦ sim '007'
            POWERSHELL ¦ sim {v} ¦ it's $HOME ¦ sim 'it''s $HOME'
            POWERSHELL ¦ sim "$name{v}" ¦ x ¦ sim "$name$()x"
            """)
    void aValueGetsOnlyTheQuotesThatItNeeds(TaskShell shell, String command, String value, String filled) {
        assertThat(fill(shell, command, value)).isEqualTo(filled);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '~', textBlock = """
            CMD ¦ sim {v} ¦ 50% ¦ percent sign
            CMD ¦ sim {v} ¦ a"b ¦ double quote
            CMD ¦ call run.bat {v} ¦ a^b ¦ double its caret
            CMD ¦ sim "x"{v} ¦ a b ¦ one pair of double quotes
            POWERSHELL ¦ sim {v} ¦ ~~ ¦ would not pass it on
            POWERSHELL ¦ .\\run.bat {v} ¦ a&b ¦ cmd would act on it
            POWERSHELL ¦ sim "$(calc {v})" ¦ a) ¦ only letters
            POWERSHELL ¦ sim {v}.txt ¦ ~ a~ ¦ starts with a space
            POWERSHELL ¦ sim --% {v} ¦ a b ¦ only letters
            """)
    void aValueThatNoQuotingKeepsIsRefusedWithTheCause(TaskShell shell, String command, String value, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> fill(shell, command, value))
                .withMessageStartingWith("{v} ")
                .withMessageContaining(cause);
    }

    /** Makes commands of random words and values, and leaves out the few that are refused. */
    private List<Case> cases(TaskShell shell, List<String> choices, int count) {
        List<Case> cases = new ArrayList<>();
        for (int round = 0; round < count; round++) {
            List<String> words =
                    random.ints(2, 0, choices.size()).mapToObj(choices::get).toList();
            String value = value();
            try {
                cases.add(new Case(
                        fill(shell, String.join(" ", words), value),
                        words.stream()
                                .map(word -> word.replaceAll("['\"]", "").replace("{v}", value))
                                .toList()));
            } catch (IllegalArgumentException refusal) {
                assertThat(value).as(refusal.getMessage()).matches("(?s)|\\p{Z}.*|.*[\"%\n\\\\].*");
            }
        }
        return cases;
    }

    private String value() {
        return random.ints(random.nextInt(5), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }

    private static String fill(TaskShell shell, String command, String value) {
        List<WindowsTemplate.Gap> gaps = Pattern.compile("\\{v}")
                .matcher(command)
                .results()
                .map(found -> new WindowsTemplate.Gap(found.start(), found.end()))
                .toList();
        return WindowsTemplate.of(shell, command, gaps).fill(Collections.nCopies(gaps.size(), value));
    }
}
