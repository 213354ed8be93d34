package org.favorgrid.worker.sandbox;

import java.util.Arrays;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The few environment variables that a worker's tasks start with, in place of the worker's own. */
final class MinimalEnvironment {
    private MinimalEnvironment() {}

    /** Replaces all variables. PATH keeps those of its folders that pass the test. */
    static void apply(Map<String, String> environment, Predicate<String> staysInPath, String home, String tmp) {
        String path = Arrays.stream(environment.getOrDefault("PATH", "").split(":", -1))
                .filter(staysInPath)
                .collect(Collectors.joining(":"));
        environment.clear();
        environment.putAll(Map.of(
                "PATH", path.isEmpty() ? "/usr/bin:/bin" : path, "HOME", home, "TMPDIR", tmp, "LANG", "C.UTF-8"));
    }
}
