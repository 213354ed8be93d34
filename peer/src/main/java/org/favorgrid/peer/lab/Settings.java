package org.favorgrid.peer.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.input.BOMInputStream;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.store.BlobCache;

/** The lab's peer.toml, checked. */
public record Settings(
        Address listen,
        Address advertise,
        long cacheBytes,
        int mostLent,
        List<String> keptWorkers,
        List<String> partners) {
    private static final int LONGEST_FILE = 1 << 20;
    private static final Map<String, List<String>> KEYS = Map.of(
            "", List.of("listen", "advertise", "cache_gb", "lending"),
            "lending", List.of("most_slots", "keep_workers", "partners"));

    /** The address by which this machine reaches its own peer. */
    public Address local() {
        return isWildcard(listen)
                ? new Address(listen.host().contains(":") ? "::1" : "127.0.0.1", listen.port())
                : listen;
    }

    public static boolean isWildcard(Address address) {
        return address.host().equals("0.0.0.0") || address.host().equals("::");
    }

    static void writeNew(Path file, Address listen, Address advertise) throws IOException {
        try (InputStream template = requireNonNull(Settings.class.getResourceAsStream("peer.toml"))) {
            Files.writeString(file, new String(template.readAllBytes(), UTF_8).formatted(listen, advertise));
        }
    }

    public static Settings read(Path file) throws IOException {
        if (Files.size(file) > LONGEST_FILE) {
            throw new FavorException(file + " is larger than the limit of 1 MiB. Check that it is the right file.");
        }
        String text;
        try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
            text = new String(in.readAllBytes(), UTF_8);
        }
        try {
            return new Reader(file, text).settings(new TomlMapper().readTree(text));
        } catch (JacksonException e) {
            throw new FavorException(
                    "%s:%d: this is not TOML (%s). Write each setting as name = value, with text in double quotes."
                            .formatted(
                                    file,
                                    e.getLocation() == null
                                            ? 1
                                            : e.getLocation().getLineNr(),
                                    e.getOriginalMessage()),
                    e);
        }
    }

    private record Reader(Path file, String text) {
        Settings settings(JsonNode top) {
            JsonNode lending = top.path("lending");
            if (!lending.isMissingNode() && !lending.isObject()) {
                throw problem("lending", "must be a section, written [lending]");
            }
            checkKeys(top, "");
            checkKeys(lending, "lending");
            Address listen = address(top, "listen");
            Address advertise = top.has("advertise") ? address(top, "advertise") : listen;
            if (isWildcard(advertise)) {
                throw problem(
                        "advertise", "must be an address that others can dial, such as \"peer.example.org:7400\"");
            }
            return new Settings(
                    listen,
                    advertise,
                    (long) number(top, "cache_gb", (int) (BlobCache.DEFAULT_CAPACITY >> 30)) << 30,
                    number(lending, "most_slots", Integer.MAX_VALUE),
                    names(lending, "keep_workers"),
                    names(lending, "partners"));
        }

        private void checkKeys(JsonNode table, String section) {
            List<String> known = requireNonNull(KEYS.get(section));
            table.fieldNames().forEachRemaining(key -> {
                if (!known.contains(key)) {
                    String other = section.isEmpty() ? "lending" : "";
                    throw problem(
                            key,
                            requireNonNull(KEYS.get(other)).contains(key)
                                    ? "belongs " + (other.isEmpty() ? "above" : "below") + " the line [lending]"
                                    : "is not a setting. Here there can be: " + String.join(", ", known));
                }
            });
        }

        private Address address(JsonNode table, String key) {
            try {
                return Address.parse(table.path(key).asText().strip());
            } catch (IllegalArgumentException e) {
                throw problem(key, "must be an address in quotes: " + e.getMessage());
            }
        }

        private int number(JsonNode table, String key, int otherwise) {
            JsonNode value = table.path(key);
            if (!value.isMissingNode() && (!value.isInt() || value.intValue() < 0)) {
                throw problem(key, "must be a whole number from 0 up, without quotes");
            }
            return value.asInt(otherwise);
        }

        private List<String> names(JsonNode table, String key) {
            JsonNode value = table.path(key);
            if (!value.isMissingNode()
                    && (!value.isArray() || !value.valueStream().allMatch(JsonNode::isTextual))) {
                throw problem(key, "must be a list of names in quotes, such as [\"one\", \"two\"]");
            }
            return value.valueStream().map(name -> name.asText().strip()).toList();
        }

        /** The parser keeps no positions, so the line is found again by its key. */
        private FavorException problem(String key, String complaint) {
            List<String> lines = text.lines().toList();
            Pattern sets = Pattern.compile("^[\\s\\[]*(\\w+\\.)?[\"']?" + Pattern.quote(key) + "[\"']?\\s*[=\\].]");
            int line = IntStream.range(0, lines.size())
                    .filter(at -> sets.matcher(lines.get(at)).find())
                    .findFirst()
                    .orElse(0);
            return new FavorException("%s:%d: %s %s.".formatted(file, line + 1, key, complaint));
        }
    }
}
