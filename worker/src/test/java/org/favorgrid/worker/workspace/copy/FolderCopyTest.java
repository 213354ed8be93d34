package org.favorgrid.worker.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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

class FolderCopyTest {
    private static final byte[] BYTES = CopyUnderTest.BYTES;
    private static final ManifestEntry INPUT = ManifestEntry.file("in", Blob.of(BYTES), 0644, 1_000_000_000);

    @TempDir
    Path folder;

    private Path root;
    private CopyUnderTest work;

    @BeforeEach
    void makeACopy() throws IOException {
        root = Files.createDirectory(folder.resolve("job"));
        work = new CopyUnderTest(root, folder);
    }

    private void prepare(ManifestEntry... entries) throws IOException {
        work.prepare(entries);
    }

    private List<ManifestEntry> collect() throws IOException {
        return work.collect();
    }

    @Test
    void anInputIsHandedOnUntilATaskChangesIt() throws IOException {
        for (int task = 0; task < 3; task++) {
            prepare(INPUT);
            assertThat(collect()).isEmpty();
        }
        assertThat(work.filesCopied).isEqualTo(1);

        Files.writeString(root.resolve("in"), "other");
        assertThat(collect()).extracting(ManifestEntry::path).containsExactly("in");
        prepare(INPUT);

        assertThat(root.resolve("in")).hasBinaryContent(BYTES);
    }

    @Test
    void aChangeThatKeepsTheSizeAndRestoresTheTimeIsStillSeen() throws IOException {
        prepare(INPUT);

        FileTrees.setModeAndTime(Files.writeString(root.resolve("in"), "INPUT"), INPUT.mode(), INPUT.modified());

        assertThat(collect()).extracting(ManifestEntry::blob).containsExactly(Blob.of("INPUT".getBytes(UTF_8)));
    }

    @Test
    void aManifestCannotWriteThroughItsOwnLink() throws IOException {
        Path outside = Files.createDirectory(folder.resolve("outside"));

        assertThatThrownBy(() -> prepare(
                        ManifestEntry.link("exit", outside.toString()),
                        ManifestEntry.file("exit/planted", INPUT.blob(), 0644, 0)))
                .hasMessageContaining("not inside a folder of the job");

        assertThat(outside).isEmptyDirectory();
    }

    @Test
    void aLinkThatATaskLeavesDoesNotFetchTheWorkersOwnFiles() throws IOException {
        Path secret = Files.writeString(folder.resolve("worker.key"), "secret");
        prepare(ManifestEntry.folder("d", 0755), ManifestEntry.file("d/worker.key", INPUT.blob(), 0644, 0));
        FileTrees.delete(root.resolve("d"));
        Files.createSymbolicLink(root.resolve("d"), folder);

        assertThat(collect())
                .containsExactly(ManifestEntry.link("d", folder.toString()), ManifestEntry.deleted("d/worker.key"));
        prepare();
        assertThat(secret).hasContent("secret");
    }
}
