package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesTest {
    @TempDir
    Path folder;

    @Property(seed = "2", tries = 300)
    void anyBytesInANameSurviveBeingText(@ForAll @Size(min = 1, max = 12) List<Byte> bytes) {
        String escaped = bytes.stream()
                .map(b -> b == 0 || b == '/' || b == '.' ? "x" : "%%%02x".formatted(b))
                .collect(Collectors.joining());
        Path path = Path.of(URI.create("file:///no/such/" + escaped));

        assertThat((Object) FileNames.resolve(Path.of("/no"), "such/" + FileNames.of(path)))
                .isEqualTo(path);
    }

    @Test
    void deletingNeverFollowsALink() throws IOException {
        Path kept =
                Files.writeString(Files.createDirectory(folder.resolve("kept")).resolve("file"), "a");
        Path doomed = Files.createDirectory(folder.resolve("doomed"));
        Files.createSymbolicLink(doomed.resolve("link"), kept.getParent());
        FileTrees.setMode(doomed, 0);

        FileTrees.delete(doomed);

        assertThat(doomed).doesNotExist();
        assertThat(kept).exists();
    }

    @Test
    void aShortLongOrAlteredCopyLeavesNoFile() {
        Blob blob = Blob.of("abc".getBytes(UTF_8));
        for (String sent : List.of("ab", "abcd", "abd")) {
            assertThatThrownBy(() -> Blobs.save(
                            wanted -> new ByteArrayInputStream(sent.getBytes(UTF_8)), blob, folder.resolve("copy")))
                    .isInstanceOf(Blobs.MismatchException.class);
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Property(seed = "3", tries = 2000)
    void aDamagedListingIsRefusedOrHoldsOnlyPlainPaths(@ForAll long seed) {
        List<ManifestEntry> entries = List.of(
                ManifestEntry.folder("ab", 0755),
                ManifestEntry.file("ab/cd", Blob.of(new byte[3]), 0644, 5),
                ManifestEntry.link("l", "../x"),
                ManifestEntry.deleted("d"));
        byte[] bytes = ManifestCodec.encode(entries);
        var random = new Random(seed);
        for (int changes = random.nextInt(3); changes > 0; changes--) {
            bytes[random.nextInt(bytes.length)] =
                    random.nextBoolean() ? (byte) "./".charAt(random.nextInt(2)) : (byte) random.nextInt();
        }
        try {
            List<ManifestEntry> read = ManifestCodec.decode(bytes).entries();
            assertThat(read)
                    .allMatch(entry ->
                            Path.of("/job").resolve(entry.path()).normalize().startsWith("/job"));
            assertThat(read.equals(entries) || !Arrays.equals(bytes, ManifestCodec.encode(entries)))
                    .isTrue();
        } catch (IOException refused) {
            assertThat(bytes).isNotEqualTo(ManifestCodec.encode(entries));
        }
    }

    @Test
    void aTreeDeeperThanAnyPathIsDeleted() throws Exception {
        String script =
                "n=$(printf 'x%.0s' {1..200}); mkdir top; cd top; for i in {1..60}; do mkdir $n; cd $n; done; touch f";
        assertThat(new ProcessBuilder("bash", "-c", script)
                        .directory(folder.toFile())
                        .start()
                        .waitFor())
                .isZero();

        FileTrees.delete(folder.resolve("top"));

        assertThat(folder).isEmptyDirectory();
    }
}
