package org.favorgrid.transport.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a new process loads on the way to its first message. */
@Timeout(30)
class StartUpTest {
    @TempDir
    Path folder;

    @Test
    void diallingLoadsNoHeavyLibrary() throws Exception {
        try (var peer = new TestLinkServer()) {
            Path file = folder.resolve("oak");
            peer.worker().save(file);

            assertThat(loadedBy(Dial.class, file.toString()))
                    .noneMatch(name -> name.matches(
                            "(org.bouncycastle|com.fasterxml|org.eclipse.jetty|io.javalin|org.jgroups).*"));
            assertThat(peer.handler.closing()).isEqualTo("done");
            assertThat(peer.handler.messages()).hasSize(1);
        }
    }

    @Test
    void aMemoryLinkLoadsNeitherTlsNorKryo() throws Exception {
        assertThat(loadedBy(Embed.class, ""))
                .noneMatch(name -> name.matches("(javax.net.ssl|sun.security.ssl|com.esotericsoftware).*"));
    }

    private List<String> loadedBy(Class<?> main, String argument) throws Exception {
        Path log = folder.resolve("classes");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xlog:class+load:file=" + log + ":none",
                        "-cp",
                        System.getProperty("java.class.path"),
                        main.getName(),
                        argument)
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(process.waitFor())
                    .as(() -> process.inputReader(UTF_8).lines().collect(Collectors.joining("\n")))
                    .isZero();
        } finally {
            process.destroyForcibly();
        }
        return Files.readAllLines(log);
    }

    static final class Dial {
        public static void main(String[] arguments) throws IOException {
            Path file = Path.of(arguments[0]);
            Credentials credentials = Enrolment.renewIfDue(Credentials.load(file), file);
            Link link = Dialer.dial(
                    credentials, credentials.peer(), credentials.lab().id(), new RecordingHandler());
            link.send(List.of(new Message.AskStatus()));
            link.close("done");
            link.whenClosed().join();
        }
    }

    static final class Embed {
        public static void main(String[] arguments) {
            MemoryLink.connect(MemoryLinkTest.ANA, new RecordingHandler(), MemoryLinkTest.ALPHA, new RecordingHandler())
                    .send(List.of(new Message.AskStatus()));
        }
    }
}
