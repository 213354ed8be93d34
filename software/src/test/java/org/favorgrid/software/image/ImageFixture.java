package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Blob;
import org.favorgrid.software.store.SoftwareStore;
import org.junit.jupiter.api.io.TempDir;

/** One user's store, with a new job for each image that is loaded. */
abstract class ImageFixture {
    @TempDir
    Path home;

    final Map<String, String> environment = new HashMap<>(Map.of("PATH", System.getenv("PATH")));

    /** As the latest load reported it. */
    final AtomicLong bytesMoved = new AtomicLong();

    SoftwareStore store;

    ContainerImage load(Object reference) throws IOException {
        return load(reference.toString(), Optional.empty());
    }

    ContainerImage load(String reference, Optional<String> pinned) throws IOException {
        environment.put("HOME", home.toString());
        store = new SoftwareStore(home.resolve("store"), Files.createTempDirectory(home, "job"));
        bytesMoved.set(0);
        ContainerImage image = ImageLoader.load(
                reference,
                pinned,
                environment,
                store,
                (what, done, total) -> bytesMoved.set(done == total ? done : -1));
        for (Blob layer : image.software().image()) {
            assertThat(Blob.of(Files.readAllBytes(store.file(layer)))).isEqualTo(layer);
        }
        return image;
    }

    void assertRefused(Object reference, String complaint) {
        assertThatThrownBy(() -> load(reference))
                .isInstanceOf(FavorException.class)
                .hasMessageStartingWith("Cannot use the image ")
                .hasMessageContaining(complaint)
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    Path write(String name, byte[] bytes) throws IOException {
        Path file = home.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.write(file, bytes);
    }

    Path write(String name, String text) throws IOException {
        return write(name, text.getBytes(UTF_8));
    }
}
