package org.favorgrid.worker.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineFileExchangeTest {
    @TempDir
    Path scratch;

    private Path seen;
    private Path held;
    private Path outside;
    private Path kept;

    @BeforeEach
    void makeFolders() throws IOException {
        seen = Files.createDirectory(scratch.resolve("seen"));
        held = Files.createDirectory(scratch.resolve("held"));
        outside = Files.createDirectory(scratch.resolve("outside"));
        kept = Files.writeString(outside.resolve("kept"), "the owner's");
    }

    @Test
    void aFolderThatBecameALinkSinceItWasSeenIsNotEntered() throws IOException {
        Files.createSymbolicLink(seen.resolve("out"), outside);

        try (EngineFolderHandle top = EngineFolderHandle.top(seen, held)) {
            assertThatIOException()
                    .isThrownBy(() -> top.enter(Path.of("out")))
                    .withMessageContaining("changed its folder");
        }
    }

    @Test
    void aLinkMadeWhileTheWorkerCollectsLeadsNowhere() throws IOException {
        var work = new CopyUnderTest(held, scratch);
        var exchange = new EngineFileExchange(seen, held, scratch.resolve("transit"), work.copy);
        Path out = Files.createDirectory(seen.resolve("out"));
        Files.writeString(out.resolve("kept"), "the task's");
        exchange.takeBack();

        Files.delete(out);
        Files.createSymbolicLink(out, outside);
        List<ManifestEntry> outputs = work.collect();
        work.prepare(ManifestEntry.folder("out", 0755), ManifestEntry.folder("out/new", 0755));
        exchange.lend();

        assertThat(outputs).extracting(ManifestEntry::blob).contains(Blob.of("the task's".getBytes(UTF_8)));
        assertThat(out.resolve("new")).isDirectory();
        assertThat(FileTrees.children(outside)).containsExactly(kept);
    }
}
