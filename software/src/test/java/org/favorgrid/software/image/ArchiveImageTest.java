package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchiveImageTest extends ImageFixture {
    private static final byte[] NOTHING = {};
    private static final byte[] BASE = "the lowest layer".getBytes(UTF_8);

    @ParameterizedTest
    @ValueSource(strings = {"plain", "gzip", "zstd"})
    void anOciArchiveIsReadOnceWhileItIsUnchanged(String compression) throws IOException {
        SampleImage image = SampleImage.of("tool");
        byte[] tar = SampleImage.tar(layout(image));
        Path archive = write(
                "image",
                compression.equals("plain")
                        ? tar
                        : compression.equals("gzip") ? SampleImage.gzip(tar) : Zstd.compress(tar));

        ContainerImage first = load(archive);
        assertThat(first.software().image()).isEqualTo(image.blobs());
        assertThat(first.digest()).isEqualTo(SampleImage.digest(image.manifest()));
        assertThat(load(archive)).isEqualTo(first);
        assertThat(bytesMoved).hasValue(0);

        Files.write(archive, SampleImage.tar(layout(SampleImage.of("newer"))));
        assertThat(load(archive.toString(), Optional.of(first.digest()))
                        .software()
                        .variables())
                .containsExactly("WORD=newer");
    }

    @Test
    void aTagChoosesAmongTheImagesOfALayout() throws IOException {
        Path folder = writeFolder(layout(SampleImage.of("a"), SampleImage.of("b")));

        assertThat(load(folder + ":v2").software().variables()).containsExactly("WORD=b");
        assertRefused(folder, "several images. Add a colon to its path, and one of: v1, v2");
        assertRefused(folder + ":v3", "no image with that tag");
    }

    @Test
    void dockersOldLayoutIsReadWithItsLinksAndGetsTheDefaultPath() throws IOException {
        Path archive = write(
                "old.tar",
                SampleImage.tar(saved(
                        Map.of("a/layer.tar", BASE, "b/layer.tar -> ../a/layer.tar", NOTHING),
                        "a/layer.tar",
                        "b/layer.tar")));

        ContainerImage image = load(archive + ":tool:1");

        assertThat(image.software().image()).containsExactly(Blob.of(BASE), Blob.of(BASE));
        assertThat(image.software().path()).contains("/usr/local/bin", "/bin");
        assertThat(image.platform().because()).endsWith("is built for aarch64");
        Files.write(archive, Files.readAllBytes(archive));
        load(archive);
        assertThat(bytesMoved).hasValue(BASE.length);
        load(archive);
        assertThat(bytesMoved).hasValue(0);
    }

    @Test
    void dockersNewLayoutIsReadThoughItsIndexNamesWhatWasNotSaved() throws IOException {
        SampleImage image = SampleImage.of("tool");
        Map<String, byte[]> files = image.files();
        files.put(
                "index.json", SampleImage.index(List.of(SampleImage.of("absent").withTag("1"))));
        files.put(
                "manifest.json",
                SampleImage.json(List.of(Map.of(
                        "Config",
                        SampleImage.path(image.configuration()),
                        "Layers",
                        image.layers().stream().map(SampleImage::path).toList()))));

        assertThat(load(write("new.tar", SampleImage.tar(files))).software().image())
                .isEqualTo(image.blobs());
    }

    @Test
    void noNameOrLinkLeadsOutOfAnArchive() throws IOException {
        Path outside = write("outside", BASE);
        for (String name : List.of(outside.toString(), "../outside", "absolute", "relative", "loop")) {
            Map<String, byte[]> links = Map.of(
                    "absolute -> " + outside, NOTHING, "relative -> ../outside", NOTHING, "loop -> loop", NOTHING);
            assertRefused(write("in/a.tar", SampleImage.tar(saved(links, name))), "a part is missing");
        }
        SampleImage image = SampleImage.of("tool");
        Path layer = writeFolder(layout(image))
                .resolve(SampleImage.path(image.layers().get(0)));
        Files.createSymbolicLink(layer, Files.move(layer, home.resolve("moved")));
        assertRefused(home.resolve("layout"), "lies outside its folder");
    }

    @Test
    void whatIsDamagedOrNoImageIsRefused() throws IOException {
        SampleImage image = SampleImage.of("tool");
        Map<String, byte[]> files = layout(image);
        assertRefused(write("cut.tar", Arrays.copyOf(SampleImage.tar(files), 520)), "damaged");
        files.put(
                SampleImage.path(image.layers().get(0)), new byte[image.layers().get(0).length]);
        assertRefused(write("changed.tar", SampleImage.tar(files)), "damaged");
        assertRefused(write("other.tar", SampleImage.tar(saved(Map.of("a", new byte[5]), "a"))), "damaged");
        assertRefused(
                write(
                        "many.tar",
                        SampleImage.tar(saved(
                                Map.of("a", BASE), Collections.nCopies(257, "a").toArray(String[]::new)))),
                "limit of 256 layers");
        assertRefused(write("files.tar", image.layers().get(0)), "it is not an image");
        assertRefused(write("Dockerfile", "FROM debian\n".repeat(100)), "it is not an image");
        assertRefused(home, "it is not an image");
    }

    @Property(tries = 150, seed = "17")
    void aDamagedArchiveGivesItsTrueLayersOrARefusal(
            @ForAll @Size(min = 1, max = 4) List<@IntRange(max = 8000) Integer> places, @ForAll byte value)
            throws IOException {
        home = Files.createTempDirectory("image");
        SampleImage image = SampleImage.of("tool");
        byte[] tar = SampleImage.tar(layout(image));
        places.forEach(place -> tar[place % tar.length] = value);
        try {
            assertThat(load(write("a.tar", tar)).software().image()).isEqualTo(image.blobs());
        } catch (FavorException e) {
            assertThat(e).hasMessageStartingWith("Cannot use the image").hasMessageNotContaining("Exception");
        } finally {
            FileTrees.delete(home);
        }
    }

    private static Map<String, byte[]> layout(SampleImage... images) throws IOException {
        Map<String, byte[]> files = new TreeMap<>(Map.of("oci-layout", "{}".getBytes(UTF_8)));
        List<Map<String, Object>> entries = new ArrayList<>();
        for (SampleImage image : images) {
            files.putAll(image.files());
            entries.add(image.withTag("v" + (entries.size() + 1)));
        }
        files.put("index.json", SampleImage.index(entries));
        return files;
    }

    /** As older versions of Docker save an image. Each of its layers should be {@link #BASE}. */
    private static Map<String, byte[]> saved(Map<String, byte[]> others, String... layers) throws IOException {
        Map<String, byte[]> files = new TreeMap<>(others);
        files.put(
                "c.json",
                SampleImage.json(Map.of(
                        "os",
                        "linux",
                        "architecture",
                        "arm64",
                        "rootfs",
                        Map.of("diff_ids", Collections.nCopies(layers.length, SampleImage.digest(BASE))))));
        files.put(
                "manifest.json",
                SampleImage.json(
                        List.of(Map.of("Config", "c.json", "RepoTags", List.of("lab/tool:1"), "Layers", layers))));
        return files;
    }

    private Path writeFolder(Map<String, byte[]> files) throws IOException {
        for (var file : files.entrySet()) {
            write("layout/" + file.getKey(), file.getValue());
        }
        return home.resolve("layout");
    }
}
