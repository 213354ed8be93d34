package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.system.ThisSystem;

/** The environment as the user's shell had it, before ./favor set the locale for the JVM. */
public final class UserEnvironment {
    private UserEnvironment() {}

    public static Map<String, String> get() {
        Map<String, String> environment = new HashMap<>(System.getenv());
        restore(environment);
        return environment;
    }

    /** Empty too if it is set to nothing. */
    public static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
    }

    /** False in a program that uses FavorGrid as a library. */
    public static boolean isFavorCommand() {
        return System.getProperty("favor.command") != null;
    }

    /** On Linux, Java takes the encoding of file names from the locale, and in any other than UTF-8 it corrupts some of them. */
    public static boolean hasUtf8FileNames() {
        return ThisSystem.IS_WINDOWS || "UTF-8".equals(System.getProperty("sun.jnu.encoding"));
    }

    /** Undoes what ./favor did to the locale and to malloc. */
    public static void restore(Map<String, String> environment) {
        if (!isFavorCommand()) {
            return;
        }
        if (Boolean.getBoolean("favor.limitsArenas")) {
            environment.remove("MALLOC_ARENA_MAX");
        }
        String original = System.getProperty("favor.lcAll");
        if (original == null) {
            environment.remove("LC_ALL");
        } else {
            environment.put("LC_ALL", original);
        }
    }

    /** Another run of this command, as if the user had typed it. */
    public static ProcessBuilder favor(List<String> prefix, List<String> arguments) {
        var builder = new ProcessBuilder(new ArrayList<>(prefix));
        builder.command().add(requireNonNull(System.getProperty("favor.command"), "start FavorGrid through ./favor"));
        builder.command().addAll(arguments);
        restore(builder.environment());
        return builder;
    }

    public static int umask() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status"), UTF_8).stream()
                .filter(line -> line.startsWith("Umask:"))
                .map(line -> Integer.parseInt(line.substring("Umask:".length()).strip(), 8))
                .findFirst()
                .orElse(0022);
    }
}
