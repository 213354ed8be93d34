package org.favorgrid.software.image;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Blob;
import org.favorgrid.software.store.SoftwareStore;

/** Reads an image from the files that {@code docker save} writes, or from those of an OCI layout. */
final class ArchiveImage {
    private static final String BLOBS = "blobs/sha256/";

    private final ArchiveFiles files;
    private final SoftwareStore store;
    private final ByteProgress progress;

    ArchiveImage(ArchiveFiles files, SoftwareStore store, ByteProgress progress) {
        this.files = files;
        this.store = store;
        this.progress = progress;
    }

    /** Docker now writes both lists. Its own comes first, since the other may name platforms that were not saved. */
    ImageContents read(String tag) throws IOException {
        Optional<byte[]> dockers = files.document("manifest.json");
        if (dockers.isPresent()) {
            return saved(ImageDocuments.items(ImageDocuments.parse(dockers.get())), tag);
        }
        byte[] index =
                files.document("index.json").orElseThrow(() -> new IllegalArgumentException(LocalImage.NO_IMAGE));
        return layout(ImageDocuments.items(ImageDocuments.parse(index).path("manifests")), tag);
    }

    private ImageContents layout(List<JsonNode> entries, String tag) throws IOException {
        List<JsonNode> chosen = tagged(
                entries,
                tag,
                entry -> Stream.of("org.opencontainers.image.ref.name", "io.containerd.image.name")
                        .map(key -> entry.path("annotations").path(key).asText())
                        .filter(name -> !name.isEmpty())
                        .toList());
        var index = JsonNodeFactory.instance.objectNode();
        index.putArray("manifests").addAll(chosen);
        ImageContents contents = ImageDocuments.read(index, "", this::document, this::document);
        List<Blob> missing = new ArrayList<>();
        for (Blob layer : contents.layers()) {
            if (!store.hold(layer)) {
                missing.add(layer);
            }
        }
        List<Blob> copied =
                copy(missing.stream().map(layer -> BLOBS + layer.digest()).toList());
        Require.that(copied.equals(missing), ImageDocuments.DAMAGED);
        return contents;
    }

    /** Such an image has no manifest, and Docker knows it by the digest of its configuration. */
    private ImageContents saved(List<JsonNode> entries, String tag) throws IOException {
        JsonNode image = tagged(entries, tag, entry -> ImageDocuments.texts(entry.path("RepoTags")))
                .get(0);
        byte[] bytes = files.document(image.path("Config").asText()).orElseThrow(ArchiveImage::damaged);
        JsonNode configuration = ImageDocuments.parse(bytes);
        List<String> names = ImageDocuments.texts(image.path("Layers"));
        List<String> expanded = ImageDocuments.texts(configuration.at("/rootfs/diff_ids"));
        Require.that(names.size() == expanded.size(), ImageDocuments.DAMAGED);
        // Refuses what it can before any layer is read.
        ImageContents contents = ImageDocuments.configured(
                ImageDocuments.SHA256 + Blob.of(bytes).digest(),
                names.stream().map(unread -> Blob.EMPTY).toList(),
                configuration);
        List<Blob> layers = copy(names);
        for (int i = 0; i < layers.size(); i++) {
            Blob layer = layers.get(i);
            Require.that(
                    expanded.get(i).equals(ImageDocuments.SHA256 + layer.digest())
                            || names.get(i).contains(layer.digest())
                            || (!names.get(i).startsWith(BLOBS) && isCompressed(layer)),
                    ImageDocuments.DAMAGED);
        }
        return contents.withLayers(layers);
    }

    /** Returns the entries of one image: several only if each is for another platform. */
    private static List<JsonNode> tagged(List<JsonNode> entries, String tag, Function<JsonNode, List<String>> names) {
        Require.that(!entries.isEmpty(), LocalImage.NO_IMAGE);
        List<JsonNode> matching = entries.stream()
                .filter(entry -> tag.isEmpty()
                        || names.apply(entry).stream()
                                .anyMatch(name ->
                                        name.equals(tag) || name.endsWith("/" + tag) || name.endsWith(":" + tag)))
                .toList();
        long images = matching.stream()
                .map(entry -> entry.has("platform")
                        ? names.apply(entry)
                        : List.of(entry.path("digest"), entry.path("Config")))
                .distinct()
                .count();
        String known = entries.stream()
                .flatMap(entry -> names.apply(entry).stream())
                .distinct()
                .collect(Collectors.joining(", "));
        Require.that(
                images == 1,
                (images == 0 ? "it holds no image with that tag. " : "it holds several images. ")
                        + (known.isEmpty()
                                ? "Save one image by itself, and give no tag"
                                : "Add a colon to its path, and one of: " + Texts.brief(known, 300)));
        return matching;
    }

    private JsonNode document(Blob blob) throws IOException {
        return ImageDocuments.parse(files.document(BLOBS + blob.digest())
                .filter(bytes -> Blob.of(bytes).equals(blob))
                .orElseThrow(ArchiveImage::damaged));
    }

    /** Stores these files, and returns what each has become. */
    private List<Blob> copy(List<String> names) throws IOException {
        Map<String, Long> sizes = new HashMap<>();
        for (String name : names) {
            sizes.put(files.target(name), files.size(name).orElseThrow(ArchiveImage::damaged));
        }
        long total = sizes.values().stream().mapToLong(size -> size).sum();
        ImageContents.checkSize(total);
        var copier = new LayerCopier(store, progress, "Reading the image", total);
        Map<String, Blob> copied = new HashMap<>();
        if (!sizes.isEmpty()) {
            files.read(
                    sizes.keySet(),
                    (name, in) -> copied.put(name, copier.copy(sizes.getOrDefault(name, 0L), in::transferTo)));
        }
        return names.stream()
                .map(name -> Optional.ofNullable(copied.get(files.target(name))).orElseThrow(ArchiveImage::damaged))
                .toList();
    }

    /** Such a layer carries a checksum of its own, and the archive gives no digest of its stored bytes. */
    private boolean isCompressed(Blob layer) throws IOException {
        try (var in = new BufferedInputStream(Files.newInputStream(store.file(layer)))) {
            return Set.of("gz", "zstd").contains(TarredFiles.compression(in));
        }
    }

    private static IllegalArgumentException damaged() {
        return new IllegalArgumentException(ImageDocuments.DAMAGED);
    }
}
