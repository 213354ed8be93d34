package org.favorgrid.broker.software;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.favorgrid.store.FileNames;

/** Reads a job's scripts without their comments, and finds the scripts beside a shell script that it mentions. */
final class ScriptReader {
    /**
     * A script's text.
     *
     * @param neighbours the files that it may run or source by a path that only running it would tell, such as one from {@code dirname}
     */
    record Script(String text, boolean isShell, List<Path> neighbours) {}

    static final long MAX_BYTES = 1 << 20;
    static final long MAX_TOTAL_BYTES = 8 << 20;

    private static final Pattern COMMENT = Pattern.compile("(?m)(^|[ \\t])#.*$");
    private static final Pattern WHOLE_LINE_COMMENT = Pattern.compile("(?m)^[ \\t]*#.*$");
    private static final Pattern SHELL_SHEBANG = Pattern.compile("#!.*\\b(ba|da|k|z)?sh\\b");
    private static final Pattern WORD = Pattern.compile("[\\w.+-]+");

    private long room = MAX_TOTAL_BYTES;

    /** Empty for a file that is large, is not text or cannot be read. */
    Optional<Script> read(Path file) {
        String text;
        try {
            if (Files.size(file) > Math.min(MAX_BYTES, room)) {
                return Optional.empty();
            }
            text = new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException leftToTheTask) {
            return Optional.empty();
        }
        room -= text.length();
        if (text.indexOf('\0') >= 0) {
            return Optional.empty();
        }
        String name = FileNames.of(file);
        boolean isShell = text.startsWith("#!")
                ? SHELL_SHEBANG.matcher(text).lookingAt()
                : name.endsWith("sh") || name.indexOf('.', 1) < 0;
        // A # after code may be within quotes, and cutting those short would spoil the shell's analysis.
        String code = (isShell ? WHOLE_LINE_COMMENT : COMMENT).matcher(text).replaceAll("");
        return Optional.of(new Script(code, isShell, isShell ? neighbours(file, code) : List.of()));
    }

    private static List<Path> neighbours(Path script, String code) {
        return WORD.matcher(COMMENT.matcher(code).replaceAll(""))
                .results()
                .map(MatchResult::group)
                .filter(SoftwareMentions::isScriptName)
                .distinct()
                .map(script::resolveSibling)
                .toList();
    }
}
