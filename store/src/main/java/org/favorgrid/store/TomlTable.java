package org.favorgrid.store;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Spelling;
import org.favorgrid.base.Texts;
import org.favorgrid.store.TomlOutline.Piece;

/**
 * One table of a TOML file that a user wrote. Each mistake in it is reported as a FavorException with the file and
 * line.
 */
public final class TomlTable {
    /** Numbers keep their digits: 1.0 does not become 1. */
    private static final TomlMapper MAPPER = TomlMapper.builder()
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private final String file;
    private final Piece source;
    private final JsonNode table;

    /** The table's first line in the source, from 0. */
    private final int start;

    /** Sections that are parsed only as they are asked for, by their name. */
    private final Map<String, List<TomlTable>> streamed;

    private TomlTable(String file, Piece source, JsonNode table, int start, Map<String, List<TomlTable>> streamed) {
        this.file = file;
        this.source = source;
        this.table = table;
        this.start = start;
        this.streamed = streamed;
    }

    /** For a file that need not exist. */
    public static TomlTable empty() {
        return new TomlTable("", new Piece("", 0), MissingNode.getInstance(), 0, Map.of());
    }

    public static TomlTable read(Path file, int maxMebibytes) throws IOException {
        return read(file, maxMebibytes, Optional.empty());
    }

    /** The file may have any number of sections with this name: {@link #tables} parses each whenever it is asked for. */
    public static TomlTable read(Path file, int maxMebibytes, Optional<String> many) throws IOException {
        String name = file.toString();
        var outline = new TomlOutline(name, TextFiles.read(file, maxMebibytes), many);
        List<TomlTable> entries = new AbstractList<>() {
            @Override
            public TomlTable get(int index) {
                Piece entry = outline.entry(index);
                return new TomlTable(
                        name, entry, parse(name, entry).path(many.orElseThrow()).path(0), 0, Map.of());
            }

            @Override
            public int size() {
                return outline.entries();
            }
        };
        Piece rest = outline.rest();
        return new TomlTable(
                name, rest, parse(name, rest), 0, entries.isEmpty() ? Map.of() : Map.of(many.orElseThrow(), entries));
    }

    private static JsonNode parse(String file, Piece piece) {
        try {
            return MAPPER.readTree(piece.text());
        } catch (JsonProcessingException e) {
            throw new FavorException(
                    "%s:%d: this is not TOML (%s). Write each setting as name = value, with text in double quotes."
                            .formatted(
                                    file,
                                    piece.linesBefore()
                                            + (e.getLocation() == null
                                                    ? 1
                                                    : e.getLocation().getLineNr()),
                                    e.getOriginalMessage()),
                    e);
        }
    }

    /** Refuses any other key, with a suggestion. */
    public TomlTable allowing(Collection<String> known) {
        for (String key : keys()) {
            if (!known.contains(key)) {
                throw problem(key, "is not a setting here" + Spelling.hintOrList(key, known));
            }
        }
        return this;
    }

    /** In the order of the file. */
    public List<String> keys() {
        return table.propertyStream().map(Map.Entry::getKey).toList();
    }

    public JsonNode node(String key) {
        return table.path(key);
    }

    /** Empty if the file has none. */
    public TomlTable table(String key) {
        JsonNode value = table.path(key);
        if (!value.isMissingNode() && !value.isObject()) {
            throw problem(key, "must be a section, written [" + key + "]");
        }
        return inner(value.isObject() ? value : MissingNode.getInstance(), find(key));
    }

    /** The sections written [[key]]. */
    public List<TomlTable> tables(String key) {
        if (streamed.containsKey(key)) {
            return streamed.get(key);
        }
        JsonNode value = table.path(key);
        if (!value.isMissingNode() && (!value.isArray() || !value.valueStream().allMatch(JsonNode::isObject))) {
            throw problem(key, "must be sections, each written [[" + key + "]]");
        }
        Pattern header = Pattern.compile("\\s*\\[\\[\\s*(\\w++\\.)?" + Pattern.quote(key) + "\\s*]].*");
        int[] headers = linesThat(header.asMatchPredicate()).toArray();
        int otherwise = find(key);
        return IntStream.range(0, value.size())
                .mapToObj(at -> inner(value.get(at), at < headers.length ? headers[at] : otherwise))
                .toList();
    }

    private TomlTable inner(JsonNode node, int firstLine) {
        return new TomlTable(file, source, node, firstLine, Map.of());
    }

    /** Whether the pattern is found in any value, as JSON shows it. */
    public boolean mentions(Pattern pattern) {
        return table.valueStream()
                        .anyMatch(value -> pattern.matcher(value.toString()).find())
                || streamed.values().stream().flatMap(List::stream).anyMatch(entry -> entry.mentions(pattern));
    }

    public Optional<String> text(String key) {
        return typed(key, JsonNode::isTextual, "text in quotes").map(JsonNode::asText);
    }

    public Optional<Boolean> flag(String key) {
        return typed(key, JsonNode::isBoolean, "true or false, without quotes").map(JsonNode::asBoolean);
    }

    public Optional<Integer> number(String key) {
        return typed(key, value -> value.isInt() && value.intValue() >= 0, "a whole number from 0 up, without quotes")
                .map(JsonNode::asInt);
    }

    /** A lone text counts as a list of one. */
    public List<String> texts(String key) {
        return typed(
                        key,
                        value -> value.isTextual()
                                || (value.isArray() && value.valueStream().allMatch(JsonNode::isTextual)),
                        "a list of texts in quotes, such as [\"one\", \"two\"]")
                .map(value -> (value.isArray() ? value.valueStream() : Stream.of(value))
                        .map(JsonNode::asText)
                        .toList())
                .orElse(List.of());
    }

    /** Text or a number, read by a function that throws IllegalArgumentException with the cause. */
    public <T> Optional<T> parsed(String key, Function<String, T> reader) {
        Optional<JsonNode> value = typed(key, node -> node.isTextual() || node.isNumber(), "text in quotes");
        return blaming(key, () -> value.map(node -> reader.apply(node.asText().strip())));
    }

    /** Puts a reader's IllegalArgumentException down to the key. */
    public <T> T blaming(String key, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (IllegalArgumentException e) {
            throw problem(key, "cannot be read: " + e.getMessage());
        }
    }

    /** Where the table starts, from 1. */
    public int line() {
        return source.linesBefore() + start + 1;
    }

    public int line(String key) {
        return source.linesBefore() + find(key) + 1;
    }

    public FavorException problem(String key, String complaint) {
        return new FavorException("%s:%d: %s %s".formatted(file, line(key), key, Texts.sentence(complaint)));
    }

    private Optional<JsonNode> typed(String key, Predicate<JsonNode> fits, String kind) {
        JsonNode value = table.get(key);
        if (value != null && !fits.test(value)) {
            throw problem(key, "must be " + kind);
        }
        return Optional.ofNullable(value);
    }

    /** The parser keeps no positions, so the line is found again by its key. */
    private int find(String key) {
        Pattern sets = Pattern.compile("^[\\s\\[]*+(\\w++\\.)?[\"']?" + Pattern.quote(key) + "[\"']?\\s*[=\\].]");
        return linesThat(sets.asPredicate()).findFirst().orElse(start);
    }

    /** From the table's first line on. */
    private IntStream linesThat(Predicate<String> test) {
        Iterator<String> lines = source.text().lines().skip(start).iterator();
        return IntStream.iterate(start, at -> lines.hasNext(), at -> at + 1).filter(at -> test.test(lines.next()));
    }
}
