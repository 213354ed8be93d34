package org.favorgrid.software.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareFile;

/** Reads the lists of files that conda and pip keep. A damaged list vouches for nothing. */
final class PackageLists {
    private static final JsonFactory JSON = new JsonFactory();
    private static final Pattern SIZE = Pattern.compile("[0-9]{1,18}");

    private PackageLists() {}

    /** Reads one of conda-meta's records. It is streamed, since a large environment has many megabytes of them. */
    static List<ListedFile> conda(SoftwareFile list) throws IOException {
        String top = list.name().substring(0, list.name().lastIndexOf("conda-meta/"));
        Map<String, ListedFile> listed = new HashMap<>();
        try (JsonParser json = JSON.createParser(list.source().toFile())) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token == JsonToken.START_ARRAY && "files".equals(json.currentName())) {
                    while (json.nextToken() == JsonToken.VALUE_STRING) {
                        String name = top + json.getText();
                        listed.putIfAbsent(name, new ListedFile(name, list));
                    }
                } else if (token == JsonToken.START_ARRAY && "paths".equals(json.currentName())) {
                    while (json.nextToken() == JsonToken.START_OBJECT) {
                        ListedFile file = condaPath(json, top, list);
                        listed.put(file.name(), file);
                    }
                }
            }
        } catch (JsonProcessingException damaged) {
            return List.of();
        }
        return List.copyOf(listed.values());
    }

    private static ListedFile condaPath(JsonParser json, String top, SoftwareFile list) throws IOException {
        String path = "";
        String packaged = "";
        String installed = "";
        long size = -1;
        boolean rewritten = false;
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String field = json.currentName();
            json.nextToken();
            switch (field) {
                case "_path" -> path = json.getValueAsString("");
                case "sha256" -> packaged = json.getValueAsString("");
                case "sha256_in_prefix" -> installed = json.getValueAsString("");
                case "size_in_bytes" -> size = json.getValueAsLong(-1);
                case "prefix_placeholder" -> rewritten = true;
                default -> json.skipChildren();
            }
        }
        // Conda writes the environment's path into some files, and records the size that they had before.
        String sha256 = installed.isEmpty() && !rewritten ? packaged : installed;
        return new ListedFile(top + path, list, list.state().modified(), rewritten ? -1 : size, sha256);
    }

    /** Reads a wheel's RECORD. */
    static List<ListedFile> wheel(SoftwareFile list) throws IOException {
        Path site = SmallFiles.parent(SmallFiles.parent(Path.of(list.name())));
        List<ListedFile> listed = new ArrayList<>();
        try (var rows = CSVFormat.DEFAULT.parse(new InputStreamReader(Files.newInputStream(list.source()), UTF_8))) {
            for (CSVRecord row : rows) {
                if (row.size() == 3 && row.get(0).indexOf('\0') < 0) {
                    listed.add(new ListedFile(
                            site.resolve(row.get(0)).normalize().toString(),
                            list,
                            list.state().modified(),
                            SIZE.matcher(row.get(2)).matches() ? Long.parseLong(row.get(2)) : -1,
                            row.get(1).startsWith("sha256=") ? row.get(1).substring("sha256=".length()) : ""));
                }
            }
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof CSVException) {
                return List.of();
            }
            throw e.getCause();
        }
        return listed;
    }

    /** Reads the installed-files.txt that older versions of pip wrote for a package without a wheel. */
    static List<ListedFile> egg(SoftwareFile list) throws IOException {
        List<ListedFile> listed = new ArrayList<>(List.of(new ListedFile(list.name(), list)));
        for (String line : SmallFiles.lines(list.source())) {
            listed.add(new ListedFile(
                    Path.of(list.name()).resolveSibling(line).normalize().toString(), list));
        }
        return listed;
    }
}
