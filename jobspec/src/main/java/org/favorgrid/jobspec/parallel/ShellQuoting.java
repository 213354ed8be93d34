package org.favorgrid.jobspec.parallel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.favorgrid.store.FileNames;

/** Quotes text for bash. */
final class ShellQuoting {
    /** A NUL is where the slot's number will be. */
    private static final Pattern PLAIN = Pattern.compile("[-_.+a-zA-Z0-9/\\x00]+");

    private ShellQuoting() {}

    /** Quotes a word just as GNU parallel does, since {@code --dry-run} and the job log show it. */
    static String quote(String word) {
        if (PLAIN.matcher(word).matches()) {
            return word;
        }
        String quoted = "'" + word.replace("'", "'\"'\"'") + "'";
        return quoted.substring(word.startsWith("'") ? 2 : 0, quoted.length() - (word.endsWith("'") ? 2 : 0));
    }

    /** Returns bash that does the same and is UTF-8, as a task's script must be, although a file's name in it is not. */
    static String asUtf8(String script) {
        byte[] bytes = FileNames.toBytes(script);
        if (Arrays.equals(bytes, script.getBytes(UTF_8))) {
            return script;
        }
        var escaped = new StringBuilder("eval -- $'");
        for (byte each : bytes) {
            if (each < 0 || each == '\'' || each == '\\') {
                escaped.append("\\%03o".formatted(each & 0xff));
            } else {
                escaped.append((char) each);
            }
        }
        return escaped.append('\'').toString();
    }
}
