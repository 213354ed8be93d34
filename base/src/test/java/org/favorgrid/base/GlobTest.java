package org.favorgrid.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class GlobTest {
    private static final List<String> NAMES =
            List.of("a", "b", "1", "ab", "a1", "ba", "aab", "a.b", "-", "]", "[", "*", "a*", "[a", "B", "!", "a-b");

    @Test
    void wildcardsSkipALeadingDot() {
        assertThat(List.of("*", "?git", "[.]git")).noneMatch(glob -> Glob.matchesName(glob, ".git"));
        assertThat(List.of(".*", "\\.g?t")).allMatch(glob -> Glob.matchesName(glob, ".git"));
    }

    @Test
    void aQuestionMarkIsOneWholeCharacter() {
        assertThat(Glob.matchesName("a?b", "a😀b")).isTrue();
    }

    @Test
    void onlyUnescapedWildcardsMakeAPattern() {
        assertThat(List.of("*", "a?", "[ab]", "\\\\*")).allMatch(Glob::isPattern);
        assertThat(List.of("", "a", "\\*", "[", "[]", "[a/b]", "a\\")).noneMatch(Glob::isPattern);
    }

    @Test
    void aPatternCoversWhatLiesBelowItsMatches() {
        assertThat(List.of("out", "out/", "o*/a", "*/*/*.txt")).allMatch(glob -> Glob.covers(glob, "out/a/b.txt"));
        assertThat(List.of("ou", "a", "*.txt", "/out", "out/a/b.txt/c"))
                .noneMatch(glob -> Glob.covers(glob, "out/a/b.txt"));
        assertThat(Glob.covers("/data/*", "/data/a/b")).isTrue();
    }

    @Test
    @Timeout(10)
    void manyStarsDoNotTakeExponentialTime() {
        assertThat(Glob.matchesName("*a".repeat(100) + "b", "a".repeat(250))).isFalse();
    }

    @Property(seed = "1", tries = 300)
    void escapedTextMatchesItself(@ForAll("globs") String text) {
        String glob = Glob.escape(text);
        assertThat(Glob.isPattern(glob)).isFalse();
        assertThat(Glob.unescape(glob)).isEqualTo(text);
        assertThat(Glob.matchesName(glob, text)).isTrue();
    }

    @Property(seed = "2", tries = 300)
    void matchesWhatBashMatches(@ForAll("globs") String glob) throws Exception {
        var command = new ArrayList<>(List.of("bash", "-c", "for n; do [[ $n != $0 ]] || echo \"$n\"; done", glob));
        command.addAll(NAMES);
        Process bash = new ProcessBuilder(command).start();
        List<String> expected =
                new String(bash.getInputStream().readAllBytes(), UTF_8).lines().toList();
        assertThat(NAMES.stream().filter(name -> Glob.matchesName(glob, name)).toList())
                .isEqualTo(expected);
    }

    @Provide
    Arbitrary<String> globs() {
        return Arbitraries.of(
                        "a",
                        "b",
                        "*",
                        "?",
                        ".",
                        "]",
                        "\\*",
                        "\\[",
                        "[ab]",
                        "[!a]",
                        "[^a-b]",
                        "[]a]",
                        "[a-]",
                        "[\\]]",
                        "[[:digit:]]",
                        "[![:upper:]b]",
                        "[[:punct:]]")
                .list()
                .ofMaxSize(3)
                .map(pieces -> String.join("", pieces));
    }
}
