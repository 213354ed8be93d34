package org.favorgrid.software.find;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.favorgrid.software.files.SmallFiles;

/** Reads a script for the programs that it runs. It guesses, and takes a word too many rather than one too few. */
final class ScriptText {
    /** Linux reads no more of a #! line, but pip writes a longer path on the second line. */
    private static final int START_BYTES = 1024;

    private static final String SEPARATORS = " \t;|&()<>`\"'=,[]";

    private ScriptText() {}

    /** Returns the interpreter of its #! line, as an absolute path or as the name that env looks for. */
    static Optional<String> interpreter(Path script) throws IOException {
        String start = SmallFiles.start(script, START_BYTES);
        if (!start.startsWith("#!") || start.indexOf('\0') >= 0) {
            return Optional.empty();
        }
        String[] lines = start.split("\n", 3);
        if (lines.length > 1 && lines[1].startsWith("'''exec' ") && lines[1].contains(" \"$0\"")) {
            String quoted = lines[1].substring("'''exec'".length(), lines[1].indexOf(" \"$0\""));
            return Optional.of(quoted.strip().replace("\"", "").replace("'", ""));
        }
        for (String word : lines[0].substring(2).strip().replace('\t', ' ').split(" ", -1)) {
            if (!word.isEmpty() && !word.endsWith("/env") && !word.startsWith("-") && !word.contains("=")) {
                return Optional.of(word);
            }
        }
        return Optional.empty();
    }

    /** Returns every word of a shell script, and of any other script the words that start a string. */
    static Set<String> commandWords(Path script) throws IOException {
        Set<String> words = new TreeSet<>();
        if (SmallFiles.start(script, START_BYTES).indexOf('\0') >= 0) {
            return words;
        }
        String name = SmallFiles.name(script);
        boolean shell =
                interpreter(script).orElse(name.contains(".") ? name : "sh").endsWith("sh");
        for (String whole : SmallFiles.lines(script)) {
            String line =
                    whole.replace("${HOME}", "~").replace("\"$HOME\"", "~").replace("$HOME", "~");
            int start = 0;
            for (int i = 0; i <= line.length(); i++) {
                if (i == line.length() || SEPARATORS.indexOf(line.charAt(i)) >= 0) {
                    if (i > start && (shell || (start > 0 && "\"'".indexOf(line.charAt(start - 1)) >= 0))) {
                        words.add(line.substring(start, i));
                    }
                    start = i + 1;
                }
            }
        }
        return words;
    }
}
