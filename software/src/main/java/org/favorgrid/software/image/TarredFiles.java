package org.favorgrid.software.image;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.function.IOBiConsumer;
import org.favorgrid.base.Require;

/**
 * The files of a tar archive, which may be compressed. Nothing is unpacked: one pass notes the files and keeps the JSON among them,
 * which usually comes last, and a second hands over the layers.
 */
final class TarredFiles implements ArchiveFiles {
    private static final int MAX_ENTRIES = 20_000;
    private static final int MAX_NAME_CHARS = 1024;
    private static final int MAX_LINKS_IN_A_ROW = 8;

    /** All documents together. */
    private static final long MAX_DOCUMENT_BYTES = 32 << 20;

    private final Path archive;
    private final Map<String, Long> sizes = new HashMap<>();
    private final Map<String, byte[]> documents = new HashMap<>();

    /** A layer that an image has twice is saved once, and linked to. */
    private final Map<String, String> links = new HashMap<>();

    private long documentBytes;

    TarredFiles(Path archive) throws IOException {
        this.archive = archive;
        try {
            forEach(this::note);
        } catch (IOException e) {
            throw new IllegalArgumentException(sizes.isEmpty() ? LocalImage.NO_IMAGE : ImageDocuments.DAMAGED, e);
        }
    }

    @Override
    public Optional<Long> size(String name) {
        return Optional.ofNullable(sizes.get(target(name)));
    }

    @Override
    public Optional<byte[]> document(String name) {
        Require.that(size(name).orElse(0L) <= ImageDocuments.MAX_BYTES, ImageDocuments.TOO_LARGE);
        return Optional.ofNullable(documents.get(target(name)));
    }

    @Override
    public void read(Set<String> names, IOBiConsumer<String, InputStream> reader) throws IOException {
        forEach((entry, in) -> {
            String name = plain(entry.getName());
            if (names.contains(name) && isFile(entry)) {
                reader.accept(name, in);
            }
        });
    }

    @Override
    public String target(String name) {
        String target = plain(name);
        for (int i = 0; i < MAX_LINKS_IN_A_ROW; i++) {
            target = links.getOrDefault(target, target);
        }
        return target;
    }

    private void note(TarArchiveEntry entry, InputStream in) throws IOException {
        String name = plain(entry.getName());
        if (entry.isSymbolicLink()) {
            links.put(
                    name,
                    plain(
                            entry.getLinkName().startsWith("/")
                                    ? entry.getLinkName()
                                    : name + "/../" + entry.getLinkName()));
        } else if (entry.isLink()) {
            links.put(name, plain(entry.getLinkName()));
        } else if (isFile(entry)) {
            Require.that(sizes.put(name, entry.getSize()) == null, "it has two files of one name. Save it again");
            byte[] bytes = entry.getSize() <= ImageDocuments.MAX_BYTES ? in.readAllBytes() : new byte[0];
            if (isJson(bytes)) {
                documentBytes += bytes.length;
                Require.that(
                        documentBytes <= MAX_DOCUMENT_BYTES,
                        "it holds more than the limit of 32 MiB of JSON. Save one image by itself");
                documents.put(name, bytes);
            }
        }
    }

    private void forEach(IOBiConsumer<TarArchiveEntry, InputStream> action) throws IOException {
        try (var file = new BufferedInputStream(Files.newInputStream(archive), 1 << 16);
                var tar = new TarArchiveInputStream(expanded(file), "UTF-8")) {
            int entries = 0;
            long bytes = 0;
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                Require.that(
                        ++entries <= MAX_ENTRIES,
                        "it holds more than the limit of 20,000 files. If `docker export` wrote it, use `docker save`");
                ImageContents.checkSize(entry.getRealSize());
                bytes += entry.getRealSize();
                ImageContents.checkSize(bytes);
                action.accept(entry, tar);
            }
        }
    }

    private static InputStream expanded(BufferedInputStream file) throws IOException {
        String compression = compression(file);
        Require.that(
                Set.of("", "gz", "zstd", "bzip2").contains(compression),
                "it is compressed with " + compression + ". Expand it first, or use gzip, zstd or bzip2");
        return compression.isEmpty()
                ? file
                : new CompressorStreamFactory(true).createCompressorInputStream(compression, file);
    }

    /** Returns the library's name for it, or nothing. The stream stays where it is. */
    static String compression(BufferedInputStream in) {
        try {
            return CompressorStreamFactory.detect(in);
        } catch (CompressorException none) {
            return "";
        }
    }

    private static boolean isFile(TarArchiveEntry entry) {
        return entry.isFile() && !entry.isLink() && !entry.isSymbolicLink() && !entry.isSparse();
    }

    private static boolean isJson(byte[] bytes) {
        for (byte next : bytes) {
            if (!Character.isWhitespace(next)) {
                return next == '{' || next == '[';
            }
        }
        return false;
    }

    /** The archive is its own root, so no name climbs out of it. */
    private static String plain(String name) {
        Require.that(name.length() <= MAX_NAME_CHARS && name.indexOf('\0') < 0, LocalImage.NO_IMAGE);
        return Path.of("/", name).normalize().toString();
    }
}
