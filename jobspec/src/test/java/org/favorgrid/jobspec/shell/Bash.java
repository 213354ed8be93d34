package org.favorgrid.jobspec.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.file.PathUtils;

/** Runs a script in the real bash, in a folder of its own, as the worker's launcher would. */
final class Bash {
    private static final String LAUNCHER = """
            __favor_fault() { echo "$1" >> "$FAULTS"; }
            __favor_ran() { case $2 in 126|127) __favor_fault "ran $1" ;; esac; return "$2"; }
            __favor_cd() { [ "$2" = 0 ] || __favor_fault "$1"; return "$2"; }
            __favor_pipe() {
                local labels=() label status
                while [ "$1" != -- ]; do labels+=("$1"); shift; done
                for label in "${labels[@]}"; do
                    shift
                    status=$1
                    case $#:$1 in *:126|*:127) ;; 1:*|*:0|*:141) continue ;; esac
                    __favor_fault "stage $label"
                done
                return "$status"
            }
            (eval "$SCRIPT")
            """;

    record Effects(int status, String output, Map<String, String> files) {}

    record Run(Effects effects, List<String> faults) {}

    private Bash() {}

    static Run run(String script) throws IOException, InterruptedException {
        Path root = Files.createTempDirectory("bash");
        try {
            Path folder = Files.createDirectory(root.resolve("job"));
            Path faults = Files.createFile(root.resolve("faults"));
            var builder = new ProcessBuilder("bash", "-c", LAUNCHER)
                    .directory(folder.toFile())
                    .redirectOutput(root.resolve("output").toFile())
                    .redirectError(ProcessBuilder.Redirect.DISCARD);
            builder.environment().keySet().retainAll(List.of("PATH", "LC_ALL"));
            builder.environment()
                    .putAll(Map.of("SCRIPT", script, "FAULTS", faults.toString(), "HOME", folder.toString()));
            Process bash = builder.start();
            bash.getOutputStream().close();
            if (!bash.waitFor(20, TimeUnit.SECONDS)) {
                bash.destroyForcibly();
                throw new AssertionError("never ended: " + script);
            }
            var files = new TreeMap<String, String>();
            try (var paths = Files.walk(folder)) {
                for (Path path : paths.toList()) {
                    files.put(
                            folder.relativize(path).toString(), Files.isDirectory(path) ? "/" : Files.readString(path));
                }
            }
            var effects = new Effects(bash.exitValue(), Files.readString(root.resolve("output")), files);
            return new Run(effects, Files.readAllLines(faults));
        } finally {
            PathUtils.deleteDirectory(root);
        }
    }
}
