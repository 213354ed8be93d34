package org.favorgrid.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.FavorException;
import org.favorgrid.software.image.ContainerImage;
import org.favorgrid.software.image.ImageLoader;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.FileTrees;

class ImageFuzzTest {
    /** An archive or a SIF file. With no PATH, no program unpacks it. */
    @FuzzTest
    void file(byte[] input) throws IOException {
        Path folder = Files.createTempDirectory("image");
        try {
            String file = Files.write(folder.resolve("image"), input).toString();
            var store = new SoftwareStore(folder.resolve("store"), folder.resolve("job"));
            ContainerImage image = ImageLoader.load(file, Optional.empty(), Map.of(), store, ByteProgress.UNWATCHED);
            assertThat(image.software().image()).allMatch(layer -> Files.exists(store.file(layer)));
        } catch (FavorException refusal) {
            assertThat(refusal).hasMessageStartingWith("Cannot use the image");
        } finally {
            FileTrees.delete(folder);
        }
    }
}
