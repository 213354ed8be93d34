package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.function.IOFunction;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.Json;

/** Reads the JSON that describes an image, in OCI's form or Docker's: its index, its manifest and its configuration. */
final class ImageDocuments {
    /** For one document. Registries accept no larger manifest. */
    static final int MAX_BYTES = 4 << 20;

    static final String TOO_LARGE = "its description is larger than the limit of 4 MiB. Check that it is an image";
    static final String DAMAGED = "it is damaged: a part is missing or differs from its digest. Save or push it again";
    static final String SHA256 = "sha256:";

    private static final int MAX_NESTED_INDEXES = 4;
    private static final Set<String> CONFIGURATIONS = Set.of(
            "application/vnd.oci.image.config.v1+json",
            "application/vnd.docker.container.image.v1+json",
            "application/octet-stream");

    private ImageDocuments() {}

    /**
     * Follows an index to the manifest for this machine, and reads that image. Both functions check what they return against its digest.
     *
     * @param document a manifest or an index, which has the given digest
     */
    static ImageContents read(
            JsonNode document,
            String digest,
            IOFunction<Blob, JsonNode> manifests,
            IOFunction<Blob, JsonNode> configurations)
            throws IOException {
        for (int depth = 0; document.has("manifests"); depth++) {
            Require.that(depth < MAX_NESTED_INDEXES, "its indexes are nested past the limit of 4. Build it again");
            Blob chosen = blob(forThisMachine(items(document.path("manifests"))));
            document = manifests.apply(chosen);
            digest = SHA256 + chosen.digest();
        }
        Require.that(
                !document.has("fsLayers"),
                "it is in Docker's first format, which is no longer supported. Use a newer tag, or convert it with `skopeo copy`");
        checkType(document.path("config"), CONFIGURATIONS.contains(type(document.path("config"))));
        List<JsonNode> layers = items(document.path("layers"));
        layers.forEach(layer -> checkType(layer, type(layer).matches(".*\\.tar([.+](gzip|zstd))?")));
        Blob configuration = blob(document.path("config"));
        Require.that(configuration.size() <= MAX_BYTES, TOO_LARGE);
        return configured(
                digest, layers.stream().map(ImageDocuments::blob).toList(), configurations.apply(configuration));
    }

    static ImageContents configured(String digest, List<Blob> layers, JsonNode configuration) {
        String system = configuration.path("os").asText("linux");
        Require.that(system.equals("linux"), notForLinux(system));
        return new ImageContents(
                digest,
                layers,
                texts(configuration.path("config").path("Env")),
                configuration.path("architecture").asText(),
                false);
    }

    static JsonNode parse(byte[] json) throws IOException {
        try {
            return Json.read(new String(json, UTF_8), JsonNode.class);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("its description is not JSON. Check that it is an image", e);
        }
    }

    /** None unless it is an array. */
    static List<JsonNode> items(JsonNode array) {
        return array.isArray() ? array.valueStream().toList() : List.of();
    }

    static List<String> texts(JsonNode array) {
        return items(array).stream().map(JsonNode::asText).toList();
    }

    /** Reads a descriptor, which is how one document names another or a layer. */
    static Blob blob(JsonNode descriptor) {
        String digest = descriptor.path("digest").asText();
        Require.that(
                digest.matches("sha256:[0-9a-f]{64}"),
                "it names a part by '" + Texts.brief(digest, 20) + "', which is no SHA-256 digest. Build it again");
        long size = descriptor.path("size").asLong();
        ImageContents.checkSize(size);
        return new Blob(digest.substring(SHA256.length()), size);
    }

    /** Failing this machine's architecture, the one that most workers have, and then any. */
    private static JsonNode forThisMachine(List<JsonNode> entries) {
        List<String> preferred = List.of("amd64", ImageContents.OWN_ARCHITECTURE);
        Require.that(!entries.isEmpty(), "its index lists no image. Save or push it again");
        return entries.stream()
                .filter(entry -> entry.at("/platform/os").asText("linux").equals("linux"))
                .min(Comparator.comparingInt(entry -> -preferred.lastIndexOf(
                        entry.at("/platform/architecture").asText())))
                .orElseThrow(() -> new IllegalArgumentException(
                        notForLinux(entries.get(0).at("/platform/os").asText())));
    }

    private static String notForLinux(String system) {
        return "it is built for " + Texts.brief(system, 20).replace("windows", "Windows")
                + ", and tasks run only in images for Linux. Name one of those";
    }

    private static String type(JsonNode descriptor) {
        return descriptor.path("mediaType").asText();
    }

    private static void checkType(JsonNode descriptor, boolean isKnown) {
        Require.that(
                isKnown,
                "it is not a container image that can be run: it holds '" + Texts.brief(type(descriptor), 100)
                        + "'. Name an image; if it is a SIF file, get that with `apptainer pull` and name the file");
    }
}
