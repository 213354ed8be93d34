package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class OrphanGuardTest {
    /** Its programs write to a pipe of the test's, which ends only when all of them have. */
    public static final class Parent {
        public static void main(String[] arguments) throws IOException, InterruptedException {
            OrphanGuard.startTerminable(new ProcessBuilder(
                            "bash", "-c", "trap 'kill $!; echo terminated; exit' TERM; sleep 600 & echo ready; wait")
                    .inheritIO());
            OrphanGuard.startGroup(
                    new ProcessBuilder("setsid", "bash", "-c", "sleep 600 & echo ready; wait").inheritIO());
            System.out.println("ready");
            Thread.sleep(Duration.ofMinutes(10).toMillis());
        }
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void programsEndWhenTheProcessThatStartedThemIsKilled() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        // Through cat, since Java closes the pipes of a process that has ended.
        Process pipeline = new ProcessBuilder(
                        "bash",
                        "-c",
                        "\"$@\" | cat",
                        "bash",
                        java,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Parent.class.getName())
                .start();
        try (BufferedReader out = pipeline.inputReader(UTF_8)) {
            for (int i = 0; i < 3; i++) {
                assertThat(out.readLine()).isEqualTo("ready");
            }

            pipeline.children()
                    .filter(child -> child.info().command().orElse("").endsWith("/java"))
                    .forEach(ProcessHandle::destroyForcibly);

            assertThat(out.lines()).containsExactly("terminated");
        } finally {
            pipeline.descendants().forEach(ProcessHandle::destroyForcibly);
        }
    }
}
