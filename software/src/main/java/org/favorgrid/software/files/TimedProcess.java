package org.favorgrid.software.files;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.FavorException;

/** Runs one of the user's own scripts or tools, to ask it something. */
public final class TimedProcess {
    public static final int MAX_SECONDS = 30;

    private TimedProcess() {}

    /**
     * Returns the command's output, or nothing if it fails.
     *
     * @param what starts the sentence that says that it took too long
     */
    public static Optional<String> output(
            String what, List<String> command, Map<String, String> environment, Path folder) throws IOException {
        // A pipe would stay open for as long as anything that the command left running.
        Path output = Files.createTempFile("favor", ".out");
        try {
            var builder = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectInput(Path.of("/dev/null").toFile())
                    .redirectOutput(output.toFile())
                    .redirectError(ProcessBuilder.Redirect.DISCARD);
            builder.environment().clear();
            builder.environment().putAll(environment);
            Process process = builder.start();
            try {
                if (!process.waitFor(MAX_SECONDS, TimeUnit.SECONDS)) {
                    throw new FavorException(what + " took more than the limit of " + MAX_SECONDS
                            + " s. Find what it waits for, or use --software none.");
                }
                return process.exitValue() == 0 ? Optional.of(SmallFiles.text(output)) : Optional.empty();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException(what + " was interrupted");
            } finally {
                if (process.isAlive()) {
                    process.descendants().forEach(ProcessHandle::destroyForcibly);
                    process.destroyForcibly();
                }
            }
        } finally {
            Files.deleteIfExists(output);
        }
    }
}
