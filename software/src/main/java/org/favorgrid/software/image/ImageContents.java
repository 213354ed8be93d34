package org.favorgrid.software.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.Json;

/**
 * What an image consists of, whatever its source. The store remembers it as JSON, so that the source need not be read again.
 *
 * @param variables as {@code NAME=value}, PATH among them
 * @param architecture as images name it, such as amd64
 */
record ImageContents(
        String digest, List<Blob> layers, List<String> variables, String architecture, boolean neededCredentials) {
    /** All layers together, as they are stored. */
    static final long MAX_BYTES = 64L << 30;

    static final String DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    /** This machine's. */
    static final String OWN_ARCHITECTURE = System.getProperty("os.arch").replace("aarch64", "arm64");

    /** The variables that a task's shell can set. */
    private static final Pattern SETTABLE = Pattern.compile("(?!(E?UID|PPID|SHELLOPTS|BASHOPTS)=)[A-Za-z_]\\w*+=");

    /** Where workers name an architecture otherwise than images do. */
    private static final Map<String, String> WORKERS_NAMES =
            Map.of("amd64", "x86_64", "arm64", "aarch64", "386", "x86", "loong64", "loongarch64");

    ImageContents {
        Require.that(!layers.isEmpty(), "it holds no files. Name an image that has the programs of your tasks");
        checkLayerCount(layers.size());
        checkSize(layers.stream().mapToLong(Blob::size).sum());
        Require.that(
                variables.size() <= Software.MAX_VARIABLES,
                "it sets more than the limit of 1,000 variables. Build it with fewer");
        Require.that(architecture.matches("\\w{1,20}"), "it does not say what processor it is for. Build it again");
    }

    static void checkLayerCount(int layers) {
        Require.that(layers <= Software.MAX_LAYERS, "it has more than the limit of 256 layers. Build it with fewer");
    }

    static void checkSize(long bytes) {
        Require.that(
                bytes >= 0 && bytes <= MAX_BYTES,
                "it is larger than the limit of 64 GiB. Leave its data out, and give that with -i");
    }

    /** Empty unless the store still has all its layers, which the job then holds. */
    static Optional<ImageContents> recall(SoftwareStore store, String source) throws IOException {
        Optional<byte[]> note = store.recall(key(source));
        if (note.isEmpty()) {
            return Optional.empty();
        }
        try {
            ImageContents contents = Json.read(new String(note.get(), UTF_8), ImageContents.class);
            for (Blob layer : contents.layers) {
                if (!store.hold(layer)) {
                    return Optional.empty();
                }
            }
            return Optional.of(contents);
        } catch (JsonProcessingException damaged) {
            return Optional.empty();
        }
    }

    void remember(SoftwareStore store, String source) throws IOException {
        store.remember(key(source), Json.line(this).getBytes(UTF_8));
    }

    ImageContents withLayers(List<Blob> others) {
        return new ImageContents(digest, others, variables, architecture, neededCredentials);
    }

    ImageContents needingCredentials() {
        return new ImageContents(digest, layers, variables, architecture, true);
    }

    ContainerImage toImage(String shownName) {
        Map<String, String> byName = new LinkedHashMap<>();
        variables.stream()
                .filter(pair -> SETTABLE.matcher(pair).lookingAt())
                .forEach(pair -> byName.put(StringUtils.substringBefore(pair, '='), pair));
        String path = StringUtils.substringAfter(byName.getOrDefault("PATH", ""), '=');
        // An image is read-only, so tasks keep the sandbox's own places to write, as they do under Apptainer.
        byName.keySet().removeAll(Set.of("PATH", "HOME", "TMPDIR"));
        List<String> folders = Arrays.stream((path.isEmpty() ? DEFAULT_PATH : path).split(":"))
                .filter(folder -> !folder.isEmpty() && !folder.equals(Software.WORKERS_PATH))
                .toList();
        String arch = WORKERS_NAMES.getOrDefault(architecture, architecture);
        String able = arch.equals("x86") ? "(arch == \"x86\" || arch == \"x86_64\")" : "arch == \"" + arch + '"';
        return new ContainerImage(
                digest,
                new Software(layers, List.of(), List.of(), folders, List.copyOf(byName.values())),
                new TaskNeeds.Requirement(
                        "os == \"linux\" && " + able, "the image " + shownName + " is built for " + arch),
                neededCredentials);
    }

    /** Machines of several kinds may share a home, and each chooses its own image from an index. */
    private static String key(String source) {
        return "image 1 " + OWN_ARCHITECTURE + " " + source;
    }
}
