package org.favorgrid.worker.workspace.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointRestorerTest {
    @TempDir
    Path folder;

    @Test
    void aCheckpointCannotWriteOrDeleteThroughALink() throws IOException {
        Path outside = Files.createDirectory(folder.resolve("outside"));
        Path precious = Files.writeString(outside.resolve("precious"), "kept");
        Path job = Files.createDirectory(folder.resolve("job"));
        Files.createSymbolicLink(job.resolve("input"), outside);
        NavigableMap<String, ManifestEntry> changes = new TreeMap<>();
        Stream.of(
                        ManifestEntry.deleted("input/precious"),
                        ManifestEntry.link("made", outside.toString()),
                        ManifestEntry.file("made/new", Blob.EMPTY, 0644, 0),
                        ManifestEntry.file("made/precious", Blob.EMPTY, 0644, 0))
                .forEach(entry -> changes.put(entry.path(), entry));

        CheckpointRestorer.restore(changes, blob -> InputStream.nullInputStream(), job);

        assertThat(FileTrees.children(outside)).containsExactly(precious);
        assertThat(precious).hasContent("kept");
        assertThat(job.resolve("made/new")).isEmptyFile();
    }
}
