package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.Require;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.store.FileTrees;

/** Reads Apptainer's and Singularity's image file: a table of parts, of which one is the root as a squashfs. {@code unsquashfs} unpacks that. */
final class SifFile {
    private static final int HEADER_BYTES = 128;
    private static final int MAGIC_AT = 32;
    private static final String MAGIC = "SIF_MAGIC";
    private static final int PART_COUNT_AT = 88;
    private static final int TABLE_AT = 96;

    private static final int PART_BYTES = 585;
    private static final int IN_USE_AT = 4;
    private static final int OFFSET_AT = 17;
    private static final int FILE_SYSTEM_AT = 201;
    private static final int ROLE_AT = 205;
    private static final int ARCHITECTURE_AT = 209;

    private static final int PARTITION = 0x4004;
    private static final int SQUASHFS = 1;
    private static final int ROOT = 2;
    private static final int OVERLAY = 4;
    private static final Map<String, String> ARCHITECTURES = Map.of(
            "01", "386", "02", "amd64", "03", "arm", "04", "arm64", "05", "ppc64", "06", "ppc64le", "11", "s390x", "12",
            "riscv64");

    /** Apptainer's table has room for 48. */
    private static final int MAX_PARTS = 4096;

    private static final Duration PATIENCE = Duration.ofHours(1);
    private static final Pattern LISTED = Pattern.compile("([-dlcbps])\\S{9} +\\S+ +([0-9]{1,18})");

    record Root(long offset, String architecture) {}

    private SifFile() {}

    static boolean isOne(Path file) throws IOException {
        return US_ASCII.decode(bytes(file, 0, HEADER_BYTES)).toString().startsWith(MAGIC, MAGIC_AT);
    }

    static ImageContents read(Path file, Map<String, String> environment, SoftwareStore store, ByteProgress progress)
            throws IOException {
        Root root = root(file);
        Path unsquashfs = Programs.find("unsquashfs", environment)
                .orElseThrow(
                        () -> new IllegalArgumentException(
                                "a SIF file needs unsquashfs, which is not on your PATH. Install squashfs-tools, or name the image that the file was built from"));
        List<String> command = new ArrayList<>(
                List.of(unsquashfs.toString(), "-offset", Long.toString(root.offset()), "-no-progress"));
        var listing = new Listing();
        run(command, listing, "-lls", file.toString());
        if (listing.hasDevices) {
            // Only root may make devices, and a sandbox has its own.
            command.add("-no-exit-code");
        }
        Path temporary = store.temporaryFolder();
        try {
            Require.that(
                    listing.bytes < temporary.toFile().getUsableSpace(),
                    "there is no room to unpack it in " + temporary.getParent() + ". Free some, or move FAVOR_HOME");
            Path folder = temporary.resolve("root");
            run(command, line -> {}, "-no-xattrs", "-dest", folder.toString(), file.toString());
            // Some systems have files that only root may read.
            run(List.of("chmod"), line -> {}, "-R", "u+rwX", folder.toString());
            return UnpackedImage.read(folder, root.architecture(), environment, store, progress);
        } finally {
            FileTrees.deleteQuietly(temporary);
        }
    }

    static Root root(Path file) throws IOException {
        String remedy = ". Build it again with `apptainer build`, or name the image that it was built from";
        ByteBuffer header = bytes(file, 0, HEADER_BYTES);
        Require.that(header.limit() == HEADER_BYTES, "the SIF file is cut short" + remedy);
        long count = header.getLong(PART_COUNT_AT);
        long at = header.getLong(TABLE_AT);
        Require.that(
                count >= 0 && count <= MAX_PARTS && at >= 0 && at <= Files.size(file) - count * PART_BYTES,
                "the SIF file is damaged" + remedy);
        ByteBuffer table = bytes(file, at, (int) count * PART_BYTES);
        List<Root> roots = new ArrayList<>();
        for (int part = 0; part < table.limit(); part += PART_BYTES) {
            if (table.getInt(part) == PARTITION && table.get(part + IN_USE_AT) != 0) {
                int role = table.getInt(part + ROLE_AT);
                Require.that(role != OVERLAY, "the SIF file has an overlay, which is not supported" + remedy);
                if (role == ROOT && table.getInt(part + FILE_SYSTEM_AT) == SQUASHFS) {
                    String code = US_ASCII.decode(table.slice(part + ARCHITECTURE_AT, 2))
                            .toString();
                    roots.add(new Root(table.getLong(part + OFFSET_AT), ARCHITECTURES.getOrDefault(code, "")));
                }
            }
        }
        Require.that(
                roots.size() == 1,
                "the SIF file has no plain squashfs as its root; encrypted ones, ext3 and OCI-SIF are not supported"
                        + remedy);
        return roots.get(0);
    }

    /** Holds the files to the limits before any is written. */
    private static final class Listing implements Consumer<String> {
        private int files;
        private long bytes;
        private boolean hasDevices;

        @Override
        public void accept(String line) {
            Matcher listed = LISTED.matcher(line);
            if (listed.lookingAt()) {
                UnpackedImage.checkFileCount(++files);
                hasDevices |= "cb".contains(listed.group(1));
                bytes += Long.parseLong(listed.group(2));
                ImageContents.checkSize(bytes);
            }
        }
    }

    private static void run(List<String> program, Consumer<String> reader, String... arguments) throws IOException {
        var builder = new ProcessBuilder(new ArrayList<>(program));
        builder.command().addAll(List.of(arguments));
        try {
            ExternalProgram.follow(builder, PATIENCE.toMillis(), line -> {
                reader.accept(line);
                return true;
            });
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "the SIF file cannot be unpacked: " + program.get(0) + " " + e.getMessage()
                            + ". Check that the file is whole, and that squashfs-tools is version 4.5 or later",
                    e);
        }
    }

    /** Fewer, if the file ends first. */
    private static ByteBuffer bytes(Path file, long at, int length) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(at);
            return ByteBuffer.wrap(in.readNBytes(length)).order(ByteOrder.LITTLE_ENDIAN);
        }
    }
}
