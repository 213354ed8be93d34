package org.favorgrid.worker.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The {@code bwrap} program: how every command that uses it begins, and whether such a command works here. */
final class Bubblewrap {
    static final String NOT_INSTALLED = "bwrap is not installed";

    private static final String LIBRARY_PATH = "LD_LIBRARY_PATH";

    /** It is looked up once, because tasks have another PATH, on which there may be another copy or none. */
    private static final Optional<Path> PROGRAM = ProgramLookup.onPath("bwrap");

    private Bubblewrap() {}

    /** Begins a command whose program is process 1 of a namespace, and dies with the thread that starts it. */
    static List<String> command(String... options) {
        List<String> command =
                new ArrayList<>(List.of(PROGRAM.map(Path::toString).orElse("bwrap")));
        command.addAll(List.of("--unshare-pid", "--as-pid-1", "--die-with-parent", "--new-session"));
        command.addAll(List.of(options));
        return command;
    }

    /** Does the same for a command that lacks this process's variables. A module's copy may need one to find its libraries. */
    static List<String> commandWithoutEnvironment() {
        String libraries = System.getenv(LIBRARY_PATH);
        if (libraries == null
                || PROGRAM.map(Path::toString).filter(SystemMounts::isSystem).isPresent()) {
            return command();
        }
        List<String> command = command("--unsetenv", LIBRARY_PATH);
        command.addAll(0, List.of("env", LIBRARY_PATH + "=" + libraries));
        return command;
    }

    /** Tries the command, which lacks only the program to run, and returns its complaint if it fails. */
    static Optional<String> whyNot(ProcessBuilder trial) {
        if (PROGRAM.isEmpty()) {
            return Optional.of(NOT_INSTALLED);
        }
        trial.command().add("/bin/true");
        try {
            Process probe = trial.redirectErrorStream(true).start();
            return complaintOf(probe, probe.getInputStream());
        } catch (IOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    /** Waits for a trial to end. The complaint is never empty, though a program that a signal has killed says nothing. */
    static Optional<String> complaintOf(Process trial, InputStream errors) throws IOException {
        String said = new String(errors.readAllBytes(), UTF_8).strip();
        int status = trial.onExit().join().exitValue();
        return status == 0
                ? Optional.empty()
                : Optional.of(said.isEmpty() ? "it exits with status " + status + " and no message" : said);
    }
}
