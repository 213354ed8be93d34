package org.favorgrid.software.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.favorgrid.store.FileTrees;

/** Reads settings, scripts and folders that may well be missing. What the user cannot read counts as empty. */
public final class SmallFiles {
    /** Only so much of a script or a settings file is read. */
    public static final int MAX_BYTES = 1 << 20;

    private SmallFiles() {}

    public static String text(Path file) throws IOException {
        return start(file, MAX_BYTES);
    }

    public static String start(Path file, int bytes) throws IOException {
        if (!file.toFile().isFile() || !file.toFile().canRead()) {
            return "";
        }
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(bytes), UTF_8);
        }
    }

    /** Returns the lines that are neither blank nor comments, stripped. */
    public static List<String> lines(Path file) throws IOException {
        List<String> lines = new ArrayList<>();
        for (String line : text(file).split("\n", -1)) {
            if (!line.isBlank() && !line.strip().startsWith("#") && line.indexOf('\0') < 0) {
                lines.add(line.strip());
            }
        }
        return lines;
    }

    /** Returns the lines of the form {@code name = value}, with quotes around a value removed. */
    public static Map<String, String> settings(Path file) throws IOException {
        Map<String, String> settings = new HashMap<>();
        for (String line : lines(file)) {
            int equals = line.indexOf('=');
            if (equals > 0) {
                String value = line.substring(equals + 1).strip();
                boolean quoted = value.length() > 1
                        && "'\"".indexOf(value.charAt(0)) >= 0
                        && value.endsWith(value.substring(0, 1));
                settings.put(
                        line.substring(0, equals).strip(), quoted ? value.substring(1, value.length() - 1) : value);
            }
        }
        return settings;
    }

    /** Returns what the folder holds, sorted. */
    public static List<Path> children(Path folder) throws IOException {
        if (!folder.toFile().isDirectory() || !folder.toFile().canRead()) {
            return List.of();
        }
        List<Path> children = FileTrees.children(folder);
        children.sort(null);
        return children;
    }

    public static boolean has(Path folder, String name) {
        return folder.resolve(name).toFile().exists();
    }

    public static String name(Path path) {
        return Objects.toString(path.getFileName(), "");
    }

    /** The root is its own parent. */
    public static Path parent(Path path) {
        return Objects.requireNonNullElse(path.getParent(), path);
    }
}
