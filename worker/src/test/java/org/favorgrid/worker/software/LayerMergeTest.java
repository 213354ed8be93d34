package org.favorgrid.worker.software;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.software.layer.BadLayerException;
import org.favorgrid.worker.software.layer.LayerFolder;
import org.favorgrid.worker.software.layer.MergedTree;
import org.favorgrid.worker.software.layer.TreeFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Unpacks and merges layers, and looks at the tree on disk. */
class LayerMergeTest {
    @TempDir
    Path folder;

    private static SampleLayer layer() {
        return new SampleLayer();
    }

    private static Path build(Path parent, boolean whiteouts, List<byte[]> archives) throws IOException {
        Path place = Files.createTempDirectory(parent, "build");
        List<Path> layers = new ArrayList<>();
        for (byte[] archive : archives) {
            Path layer = place.resolve("layer" + layers.size());
            LayerFolder.unpack(new ByteArrayInputStream(archive), layer, bytes -> {});
            layers.add(layer);
        }
        TreeFolder.build(MergedTree.of(layers, whiteouts), place.resolve("tree"), bytes -> {});
        assertThat(TreeFolder.isIntact(place.resolve("tree"))).isTrue();
        return TreeFolder.root(place.resolve("tree"));
    }

    private Path image(SampleLayer... layers) throws IOException {
        return build(folder, true, Stream.of(layers).map(SampleLayer::plain).toList());
    }

    /** Returns each file as "path=text", each link as "path->target" and each folder as "path/". */
    private static List<String> listing(Path root) throws IOException {
        List<String> all = new ArrayList<>();
        for (Path child : FileTrees.children(root)) {
            String name = new String(FileNames.toBytes(FileNames.of(child)), ISO_8859_1);
            if (Files.isSymbolicLink(child)) {
                all.add(name + "->" + Files.readSymbolicLink(child));
            } else if (Files.isDirectory(child)) {
                all.add(name + "/");
                listing(child).forEach(below -> all.add(name + "/" + below));
            } else {
                all.add(name + "=" + Files.readString(child));
            }
        }
        return all.stream().sorted().toList();
    }

    @Test
    void layersMayBePlainOrUnderGzipOrZstdAndALaterOneWins() throws IOException {
        Path root = build(
                folder,
                false,
                List.of(
                        layer().file("a", "old").file("b", "plain").plain(),
                        layer().file("c", "gzip").file("./a", "new").gzip(),
                        layer().file("/d/.wh.a", "zstd").zstd()));

        assertThat(listing(root)).containsExactly("a=new", "b=plain", "c=gzip", "d/", "d/.wh.a=zstd");
        assertThat(Files.getLastModifiedTime(root.resolve("c")).to(TimeUnit.SECONDS))
                .isEqualTo(SampleLayer.SECONDS);
    }

    @Test
    void anArchiveMayEndRightAfterItsLastFile() throws IOException {
        byte[] unpadded = Arrays.copyOf(layer().file("a", "123").plain(), 512 + 3);

        assertThat(listing(build(folder, true, List.of(unpadded)))).containsExactly("a=123");
    }

    @Test
    void whiteoutsDeleteOnlyWhatLowerLayersHave() throws IOException {
        Path root = image(
                layer().file("gone/x", "1")
                        .file("opaque/old", "1")
                        .file("opaque/sub/old", "1")
                        .file("kept", "1"),
                layer().file(".wh.gone", "")
                        .file("opaque/sub/new", "2")
                        .file("opaque/.wh..wh..opq", "")
                        .file("own", "2")
                        .file(".wh.own", "")
                        .file(".wh..", "")
                        .file(".wh...", ""));

        assertThat(listing(root)).containsExactly("kept=1", "opaque/", "opaque/sub/", "opaque/sub/new=2", "own=2");
    }

    @Test
    void linksAndDotsLeadNoFurtherThanTheRoot() throws IOException {
        Path outside = Files.createDirectory(folder.resolve("outside"));
        Path root = image(
                layer().folder("usr/lib")
                        .link("lib", "usr/lib")
                        .link("up", "../../..")
                        .link("abs", outside.toString()),
                layer().file("lib/a", "1")
                        .file("up/b", "2")
                        .file("../../c", "3")
                        .file("abs/d", "4"));

        assertThat(listing(root))
                .contains("usr/lib/a=1", "b=2", "c=3", outside.toString().substring(1) + "/d=4", "up->../../..");
        assertThat(outside).isEmptyDirectory();
    }

    @Test
    void anEntryReplacesOneOfAnotherKind() throws IOException {
        Path root = image(
                layer().file("a/x", "1")
                        .file("b", "1")
                        .link("c", "b")
                        .link("d", "b")
                        .file("e", "1"),
                layer().file("a", "2")
                        .file("b/x", "2")
                        .folder("c")
                        .file("d", "2")
                        .entry("e", TarConstants.LF_CHR, "", 0666, ""));

        assertThat(listing(root)).containsExactly("a=2", "b/", "b/x=2", "c/", "d=2");
    }

    @Test
    void aHardLinkKeepsTheFileThatItWasMadeToEvenInALowerLayer() throws IOException {
        Path root = image(
                layer().file("a", "1").hardLink("b", "a"),
                layer().hardLink("c", "/../a").file("a", "2"));

        assertThat(listing(root)).containsExactly("a=2", "b=1", "c=1");
        assertThat(Files.isSameFile(root.resolve("b"), root.resolve("c"))).isTrue();
    }

    @Test
    void modesGrantNoPrivilegeAndLockNobodyOut() throws IOException {
        Path root = image(
                layer().file("su", "", 06777).file("shadow", "", 0).entry("closed", TarConstants.LF_DIR, "", 0, ""));

        assertThat((int) Files.getAttribute(root.resolve("su"), "unix:mode") & 07777)
                .isEqualTo(0755);
        assertThat(FileState.of(root.resolve("shadow")).mode()).isEqualTo(0400);
        assertThat(FileState.of(root.resolve("closed")).mode()).isEqualTo(0700);
    }

    @Test
    void namesKeepTheirBytesWhetherOrNotTheyAreUtf8() throws IOException {
        Path root = image(layer().file("\u00e9/latin", "1")
                .file("\u00c3\u00a9", "2")
                .pax("path", "pax\u00ff")
                .file("x", "3")
                .pax("path", "pax\u00c3\u00a9")
                .file("x", "4")
                .link("link", "./\u00e9/latin"));

        assertThat(listing(root)).contains("\u00e9/latin=1", "\u00c3\u00a9=2", "pax\u00ff=3", "pax\u00c3\u00a9=4");
        assertThat(root.resolve("link")).hasContent("1");
    }

    @Test
    void aLayerThatIsMalformedOrPassesALimitIsRefusedWithTheCause() {
        SampleLayer globals = layer();
        IntStream.range(0, 20)
                .forEach(n -> globals.entry("g", TarConstants.LF_PAX_GLOBAL_EXTENDED_HEADER, "", 0644, "6 a=b\n")
                        .file("f", ""));
        Map<String, byte[]> archives = Map.of(
                "40 links", layer().link("a", "a").file("a/x", "").plain(),
                "not there", layer().hardLink("a", "/etc/passwd").plain(),
                "not a name for a file", layer().file("a/..", "").plain(),
                "255 bytes", layer().pax("path", "n".repeat(256)).file("x", "").plain(),
                "256 folders",
                        layer().pax("path", "d/".repeat(300) + "x")
                                .file("x", "")
                                .plain(),
                "256 KiB",
                        layer().pax("comment", "c".repeat(300_000))
                                .file("x", "")
                                .plain(),
                "16 global", globals.plain(),
                "not a whole tar archive",
                        Arrays.copyOf(layer().file("a", "x".repeat(5000)).plain(), 2000));

        archives.forEach((cause, archive) -> assertThatThrownBy(() -> build(folder, true, List.of(archive)))
                .isInstanceOf(BadLayerException.class)
                .hasMessageContaining(cause));
    }

    @Property(tries = 150, seed = "17")
    void noArchiveChangesAnythingBeyondItsOwnFolders(@ForAll long seed) throws IOException {
        Path place = Files.createTempDirectory("layers");
        try {
            Path canary =
                    Files.writeString(Files.createDirectory(place.resolve("a")).resolve("b"), "safe");
            var random = new Random(seed);
            List<String> names = List.of("a", "b", "..", "..", ".wh.a", ".wh..wh..opq");
            Supplier<String> path = () -> (random.nextInt(4) == 0 ? place + "/" : "")
                    + random.ints(random.nextInt(4), 0, names.size())
                            .mapToObj(n -> names.get(n) + "/")
                            .collect(Collectors.joining())
                    + names.get(random.nextInt(2));
            List<SampleLayer> layers = List.of(layer(), layer());
            for (int n = 0; n < 12; n++) {
                SampleLayer layer = layers.get(n / 6);
                switch (random.nextInt(12)) {
                    case 0 -> layer.hardLink(path.get(), path.get());
                    case 1, 2, 3, 4 -> layer.link(path.get(), path.get());
                    case 5, 6 -> layer.folder(path.get());
                    default -> layer.file(path.get(), "evil");
                }
            }
            try {
                build(place, true, layers.stream().map(SampleLayer::plain).toList());
            } catch (BadLayerException refused) {
                // A refusal must leave the surroundings alone too.
            }

            assertThat(listing(place.resolve("a"))).containsExactly("b=safe");
            assertThat(FileState.of(canary).links()).isEqualTo(1);
            assertThat(FileTrees.children(place)).hasSize(2);
        } finally {
            FileTrees.delete(place);
        }
    }
}
