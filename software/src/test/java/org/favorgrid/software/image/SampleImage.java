package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.favorgrid.protocol.Blob;

/** A small image with a plain layer, one under gzip and one under zstd. Images with different words share only the first. */
@SuppressWarnings("ArrayRecordComponent") // None is changed or compared.
record SampleImage(List<byte[]> layers, byte[] configuration, byte[] manifest, String platform) {
    static final String MANIFEST = "application/vnd.oci.image.manifest.v1+json";
    static final String INDEX = "application/vnd.oci.image.index.v1+json";
    static final String HERE = "linux/" + ImageContents.OWN_ARCHITECTURE;

    static SampleImage of(String word) throws IOException {
        return of(word, HERE);
    }

    static SampleImage of(String word, String platform) throws IOException {
        List<byte[]> plain = List.of(
                tar(Map.of("base", "shared".getBytes(UTF_8))),
                tar(Map.of("second", word.getBytes(UTF_8))),
                tar(Map.of("third", word.getBytes(UTF_8))));
        List<byte[]> layers = List.of(plain.get(0), gzip(plain.get(1)), Zstd.compress(plain.get(2)));
        byte[] configuration = json(Map.of(
                "os",
                platform.split("/", 2)[0],
                "architecture",
                platform.split("/", 2)[1],
                "config",
                Map.of(
                        "Env",
                        List.of(
                                "PATH=/opt/bin:/bin",
                                "WORD=old",
                                "WORD=" + word,
                                "BARE",
                                "a.b=c",
                                "UID=1000",
                                "HOME=/root")),
                "rootfs",
                Map.of("diff_ids", plain.stream().map(SampleImage::digest).toList())));
        String layer = "application/vnd.oci.image.layer.v1.tar";
        byte[] manifest = json(Map.of(
                "schemaVersion",
                2,
                "mediaType",
                MANIFEST,
                "config",
                descriptor("application/vnd.oci.image.config.v1+json", configuration),
                "layers",
                List.of(
                        descriptor(layer, layers.get(0)),
                        descriptor(layer + "+gzip", layers.get(1)),
                        descriptor(layer + "+zstd", layers.get(2)))));
        return new SampleImage(layers, configuration, manifest, platform);
    }

    List<Blob> blobs() {
        return layers.stream().map(Blob::of).toList();
    }

    /** As an OCI layout has them, without its index. */
    Map<String, byte[]> files() {
        Map<String, byte[]> files = new TreeMap<>();
        Stream.concat(layers.stream(), Stream.of(configuration, manifest))
                .forEach(bytes -> files.put(path(bytes), bytes));
        return files;
    }

    Map<String, Object> withPlatform() {
        return entry("platform", Map.of("os", platform.split("/", 2)[0], "architecture", platform.split("/", 2)[1]));
    }

    Map<String, Object> withTag(String tag) {
        return entry("annotations", Map.of("org.opencontainers.image.ref.name", tag));
    }

    private Map<String, Object> entry(String key, Object value) {
        Map<String, Object> entry = new HashMap<>(descriptor(MANIFEST, manifest));
        entry.put(key, value);
        return entry;
    }

    static byte[] index(List<Map<String, Object>> entries) throws IOException {
        return json(Map.of("schemaVersion", 2, "mediaType", INDEX, "manifests", entries));
    }

    static Map<String, Object> descriptor(String type, byte[] bytes) {
        return Map.of("mediaType", type, "digest", digest(bytes), "size", bytes.length);
    }

    static String digest(byte[] bytes) {
        return "sha256:" + Blob.of(bytes).digest();
    }

    static String path(byte[] bytes) {
        return "blobs/sha256/" + Blob.of(bytes).digest();
    }

    /** With sorted keys, so that digests are the same in each run. */
    static byte[] json(Object value) throws IOException {
        return new ObjectMapper()
                .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .writeValueAsBytes(value);
    }

    static byte[] gzip(byte[] bytes) throws IOException {
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }

    /** A name such as "a -> b" makes a symbolic link. */
    static byte[] tar(Map<String, byte[]> files) throws IOException {
        var packed = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(packed)) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (var file : files.entrySet()) {
                String[] names = file.getKey().split(" -> ", 2);
                var entry = new TarArchiveEntry(
                        names[0], names.length == 1 ? TarConstants.LF_NORMAL : TarConstants.LF_SYMLINK);
                entry.setLinkName(names.length == 1 ? "" : names[1]);
                entry.setSize(file.getValue().length);
                entry.setModTime(0);
                tar.putArchiveEntry(entry);
                tar.write(file.getValue());
                tar.closeArchiveEntry();
            }
        }
        return packed.toByteArray();
    }
}
