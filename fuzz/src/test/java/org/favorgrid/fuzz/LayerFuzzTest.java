package org.favorgrid.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.software.layer.BadLayerException;
import org.favorgrid.worker.software.layer.DiskBudget;
import org.favorgrid.worker.software.layer.LayerFolder;
import org.favorgrid.worker.software.layer.MergedTree;
import org.favorgrid.worker.software.layer.TreeFolder;

class LayerFuzzTest {
    private static final long MAX_BYTES = 4 << 20;

    private static final class NoRoomException extends IOException {}

    /** A layer of an image, which is laid over itself. */
    @FuzzTest
    void layer(byte[] input) throws IOException {
        Path folder = Files.createTempDirectory("layer");
        var charged = new AtomicLong();
        DiskBudget budget = bytes -> {
            if (charged.addAndGet(bytes) > MAX_BYTES) {
                throw new NoRoomException();
            }
        };
        try {
            Path layer = folder.resolve("layer");
            LayerFolder.unpack(new ByteArrayInputStream(input), layer, budget);
            TreeFolder.build(MergedTree.of(List.of(layer, layer), true), folder.resolve("tree"), budget);
            assertThat(LayerFolder.isIntact(layer)).isTrue();
            assertThat(TreeFolder.isIntact(folder.resolve("tree"))).isTrue();
            assertThat(FileTrees.children(folder)).hasSize(2);
        } catch (BadLayerException | NoRoomException refusal) {
            // Both are a worker's own refusals.
        } finally {
            FileTrees.delete(folder);
        }
    }
}
