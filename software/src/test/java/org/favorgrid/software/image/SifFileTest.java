package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SifFileTest extends ImageFixture {
    private static final int ROOT_AT = 8192;
    private static final int SECOND_PART = 4096 + 585;

    private Path root;

    @BeforeEach
    void makeAnUnpackedImage() throws IOException {
        root = home.resolve("root");
        Path shell = write("root/bin/sh", Files.readAllBytes(Path.of("/bin/busybox")));
        FileTrees.setMode(shell, 0755);
        Files.createLink(root.resolve("bin/env"), shell);
        Files.createSymbolicLink(root.resolve("bin/users"), home);
        write("root/.singularity.d/env/10-docker2singularity.sh", "export LANG=\"${LANG:-\"C.UTF-8\"}\" PATH=/bin");
        write(
                "root/.singularity.d/env/90-environment.sh",
                ". /activate; echo Welcome; echo > " + home.resolve("escaped"));
        write("root/activate", "export PATH=/opt/tool/bin:$PATH NOTE='two\nlines'");
    }

    @Test
    void itsRootBecomesOneLayerAndItsScriptsRunOnlyInASandbox() throws IOException {
        Path file = write("tool.sif", sif().array());

        ContainerImage image = load(file);

        assertThat(image.software().path())
                .startsWith("/opt/tool/bin", "/bin")
                .contains("/usr/bin")
                .doesNotHaveDuplicates();
        assertThat(image.software().variables()).containsExactly("LANG=C.UTF-8", "NOTE=two\nlines");
        assertThat(image.platform().because()).endsWith("is built for x86_64");
        assertThat(entries(image))
                .contains("bin/ ", "bin/env ", "bin/sh bin/env", "bin/users " + home)
                .hasSize(9);
        assertThat(home.resolve("escaped")).doesNotExist();
        assertThat(FileTrees.children(store.file(Blob.EMPTY).getParent())).hasSize(1);

        environment.put("PATH", "");
        assertThat(load(file)).isEqualTo(image);
        assertRefused(Files.copy(file, home.resolve("new.sif")), "Install squashfs-tools");
    }

    @Test
    void anUnpackedImageIsReadAgainOnlyOnceItHasChanged() throws IOException {
        ContainerImage first = load(root);
        assertThat(load(root)).isEqualTo(first);
        assertThat(bytesMoved).hasValue(0);

        write("root/activate", "export NOTE=new");

        assertThat(load(root).software().variables()).contains("NOTE=new");
    }

    @Test
    void whatCannotBeUnpackedIsRefusedByName() throws IOException {
        byte[] whole = sif().array();
        assertRefused(write("a.sif", changed(whole, SECOND_PART + 201, 5)), "encrypted");
        assertRefused(write("b.sif", changed(whole, SECOND_PART + 205, 4)), "overlay");
        assertRefused(write("c.sif", changed(whole, 95, 0x7f)), "damaged");
        assertRefused(write("d.sif", Arrays.copyOf(whole, 100)), "cut short");
        assertRefused(write("e.sif", Arrays.copyOf(whole, ROOT_AT + 500)), "Check that the file is whole");
    }

    /** Its table has a definition file, and then the root. */
    private ByteBuffer sif() throws IOException {
        Path squashed = home.resolve("squashed");
        ExternalProgram.output(
                new ProcessBuilder("mksquashfs", root.toString(), squashed.toString(), "-quiet", "-no-progress"),
                60_000);
        byte[] bytes = Files.readAllBytes(squashed);
        return ByteBuffer.allocate(ROOT_AT + bytes.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(32, "SIF_MAGIC".getBytes(UTF_8))
                .putLong(88, 2)
                .putLong(96, 4096)
                .putInt(4096, 0x4001)
                .put(4096 + 4, (byte) 1)
                .putInt(SECOND_PART, 0x4004)
                .put(SECOND_PART + 4, (byte) 1)
                .putLong(SECOND_PART + 17, ROOT_AT)
                .putInt(SECOND_PART + 201, 1)
                .putInt(SECOND_PART + 205, 2)
                .put(SECOND_PART + 209, "02".getBytes(UTF_8))
                .put(ROOT_AT, bytes);
    }

    private static byte[] changed(byte[] bytes, int at, int value) {
        byte[] copy = bytes.clone();
        copy[at] = (byte) value;
        return copy;
    }

    /** Each name, and what it links to. */
    private List<String> entries(ContainerImage image) throws IOException {
        List<String> entries = new ArrayList<>();
        try (var tar = new TarArchiveInputStream(new ZstdInputStream(
                Files.newInputStream(store.file(image.software().image().get(0)))))) {
            for (var entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                entries.add(entry.getName() + " " + entry.getLinkName());
            }
        }
        return entries;
    }
}
