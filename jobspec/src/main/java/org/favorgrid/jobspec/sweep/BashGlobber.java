package org.favorgrid.jobspec.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.favorgrid.base.Require;

/**
 * Expands patterns in the job folder by running bash, so that the files and their order are those of the user's own
 * shell.
 *
 * @param environment the user's, whose locale decides the order
 */
public record BashGlobber(Path folder, Map<String, String> environment) {
    private static final String SCRIPT =
            "shopt -s nullglob globstar; IFS=; for f in $1; do printf '%s\\0' \"$f\"; done";

    List<String> expand(String pattern) throws IOException {
        var builder = new ProcessBuilder("bash", "--norc", "-c", SCRIPT, "bash", pattern)
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        environment.forEach((name, value) -> {
            if (name.equals("LANG") || name.startsWith("LC_") || name.equals("LOCPATH")) {
                builder.environment().put(name, value);
            }
        });
        // Without it, ? would match one byte of a character.
        builder.environment().putIfAbsent("LANG", "C.UTF-8");
        Process bash = builder.start();
        String listed;
        try (InputStream out = bash.getInputStream()) {
            listed = new String(out.readAllBytes(), UTF_8);
        }
        if (bash.onExit().join().exitValue() != 0) {
            throw new IOException("bash could not list " + pattern);
        }
        Require.that(
                !listed.isEmpty(),
                "no file matches %s in %s. %s"
                        .formatted(
                                pattern,
                                folder,
                                pattern.contains("{")
                                        ? "Braces are not expanded: list the patterns, as in *.png,*.jpg"
                                        : "Mend the pattern or, for a plain value, put \\ before each *, ? and ["));
        List<String> paths = List.of(listed.split("\0"));
        for (String path : paths) {
            if (path.indexOf('\uFFFD') >= 0) {
                throw new IllegalArgumentException("the name of " + path + " is not UTF-8. Rename it");
            }
        }
        return paths;
    }
}
