package org.favorgrid.worker.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The {@code bwrap} program: how every command that uses it begins, and whether such a command works here. */
final class Bubblewrap {
    static final String NOT_INSTALLED = "bwrap is not installed";

    private Bubblewrap() {}

    /** Begins a command whose program is process 1 of a namespace, and dies with the thread that starts it. */
    static List<String> command(String... options) {
        List<String> command =
                new ArrayList<>(List.of("bwrap", "--unshare-pid", "--as-pid-1", "--die-with-parent", "--new-session"));
        command.addAll(List.of(options));
        return command;
    }

    /** Tries the command, and returns its complaint if it fails. */
    static Optional<String> whyNot(List<String> prefix) {
        List<String> command = new ArrayList<>(prefix);
        command.add("/bin/true");
        try {
            Process probe =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String said = new String(probe.getInputStream().readAllBytes(), UTF_8).strip();
            return probe.waitFor() == 0 ? Optional.empty() : Optional.of(said);
        } catch (IOException | InterruptedException e) {
            return Optional.of(NOT_INSTALLED);
        }
    }
}
