package org.favorgrid.cli.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.Texts;

/** A process that a test started, with its streams in files. */
public final class Running {
    private final List<String> command;
    private final Process process;
    private final Path out;
    private final Path err;

    Running(ProcessBuilder builder, Path input) throws IOException {
        command = List.copyOf(builder.command());
        out = Path.of(input + ".out");
        err = Path.of(input + ".err");
        process = builder.redirectInput(input.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public Path outFile() {
        return out;
    }

    public String out() {
        return read(out);
    }

    public String err() {
        return read(err);
    }

    public int exitStatus() {
        return process.onExit()
                .orTimeout(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join()
                .exitValue();
    }

    /** For a process that takes longer than most. */
    public Running await(Duration patience) {
        process.onExit().orTimeout(patience.toSeconds(), TimeUnit.SECONDS).join();
        return this;
    }

    public Running exits(int expected) {
        int status = exitStatus();
        assertThat(status).as(this::describe).isEqualTo(expected);
        assertThat(err()).doesNotContain("\tat org.favorgrid", "\tat java.");
        return this;
    }

    public Running succeeds() {
        return exits(0);
    }

    public void awaitErr(String text) {
        Rig.eventually().until(() -> !process.isAlive() || err().contains(text));
        assertThat(err()).contains(text);
    }

    /** As kill -9. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    public void signal(String name) throws IOException {
        assertThat(new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .onExit()
                        .join()
                        .exitValue())
                .isZero();
    }

    String describe() {
        return Texts.brief(String.join(" ", command), 300) + "\n" + err().substring(0, Math.min(err().length(), 4000));
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
