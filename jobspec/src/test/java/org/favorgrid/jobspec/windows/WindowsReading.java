package org.favorgrid.jobspec.windows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;

/** Reads command lines by the rules that Microsoft gives. It fails on any text that a shell would act on. */
final class WindowsReading {
    private static final String SINGLE_QUOTES = "'\u2018\u2019\u201A\u201B";
    private static final String DOUBLE_QUOTES = "\"\u201C\u201D\u201E";

    private WindowsReading() {}

    /** What cmd hands to the program of a line that is one simple command. */
    static String byCmd(String line) {
        assertThat(line).doesNotContain("%", "\n", "\r");
        var passed = new StringBuilder();
        boolean quoted = false;
        for (int at = 0; at < line.length(); at++) {
            char c = line.charAt(at);
            quoted ^= c == '"';
            assertThat(!quoted && "&|<>()".indexOf(c) >= 0)
                    .as("cmd acts on %s in %s", c, line)
                    .isFalse();
            passed.append(c == '^' && !quoted ? line.charAt(++at) : c);
        }
        return passed.toString();
    }

    /** The arguments of a program in C. */
    static List<String> byRuntime(String line) {
        List<String> words = new ArrayList<>();
        int at = 0;
        while (at < line.length()) {
            var word = new StringBuilder();
            int start = at;
            for (boolean quoted = false; at < line.length() && (quoted || " \t".indexOf(line.charAt(at)) < 0); ) {
                int slashes = 0;
                for (; line.startsWith("\\", at); at++) {
                    slashes++;
                }
                if (line.startsWith("\"", at)) {
                    boolean doubled = slashes % 2 == 0 && quoted && line.startsWith("\"\"", at);
                    boolean isText = slashes % 2 == 1 || doubled;
                    word.append("\\".repeat(slashes / 2)).append(isText ? "\"" : "");
                    quoted ^= !isText;
                    at += doubled ? 2 : 1;
                } else {
                    word.append(slashes > 0 ? "\\".repeat(slashes) : line.charAt(at++));
                }
            }
            if (at++ > start) {
                words.add(word.toString());
            }
        }
        return words;
    }

    /** The arguments of a simple command of PowerShell's. */
    static List<String> byPowerShell(String line) {
        List<String> words = new ArrayList<>();
        var word = new StringBuilder();
        String open = "";
        for (int at = 0; at < line.length(); at++) {
            char c = line.charAt(at);
            if (open.indexOf(c) >= 0) {
                if (at + 1 < line.length() && open.indexOf(line.charAt(at + 1)) >= 0) {
                    word.append(line.charAt(++at));
                } else {
                    open = "";
                }
            } else if (open.equals(SINGLE_QUOTES)) {
                word.append(c);
            } else if (c == '`') {
                assertThat("0abefnrtuv").as(line).doesNotContain(line.substring(at + 1, at + 2));
                word.append(line.charAt(++at));
            } else if (open.isEmpty() && (SINGLE_QUOTES + DOUBLE_QUOTES).indexOf(c) >= 0) {
                open = SINGLE_QUOTES.indexOf(c) >= 0 ? SINGLE_QUOTES : DOUBLE_QUOTES;
            } else if (open.isEmpty() && Character.isSpaceChar(c)) {
                words.add(word.toString());
                word.setLength(0);
            } else {
                assertThat(open.isEmpty() ? "$@#(){},;|&<>" : "$").as(line).doesNotContain(String.valueOf(c));
                word.append(c);
            }
        }
        assertThat(open).as(line).isEmpty();
        words.add(word.toString());
        return words;
    }
}
