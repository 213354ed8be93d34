package org.favorgrid.identity;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.PrivateKey;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Function;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.FormatVersion;
import org.favorgrid.base.Require;
import org.favorgrid.base.system.DiskSync;
import org.favorgrid.base.system.PrivateFiles;

/**
 * Reads and writes a file that holds a private key with its certificates. They share a file so that no crash can
 * mismatch them.
 */
final class KeyFile {
    private static final int FORMAT = 1;
    private static final int FILE_BYTES = 2 * Certificates.CHAIN_BYTES;

    private final Properties fields;

    private KeyFile(Properties fields) {
        this.fields = fields;
    }

    /** Reads a file of the given kind. The remedy is shown if the file is missing or damaged. */
    static <T> T read(Path file, String kind, String remedy, Function<KeyFile, T> reader) {
        try (InputStream in = Files.newInputStream(file)) {
            var fields = new Properties();
            fields.load(new ByteArrayInputStream(in.readNBytes(FILE_BYTES)));
            var content = new KeyFile(fields);
            FormatVersion.refuseNewer(file, Integer.parseInt(content.text("format")), FORMAT);
            Require.that(content.text("kind").equals(kind), "it is not a file of " + kind);
            return reader.apply(content);
        } catch (NoSuchFileException e) {
            throw new FavorException(file + " does not exist. " + remedy, e);
        } catch (IOException e) {
            throw new FavorException("Cannot read " + file + " (" + e + "). Check its owner and permissions.", e);
        } catch (IllegalArgumentException e) {
            throw new FavorException(file + " is damaged: " + e.getMessage() + ". " + remedy, e);
        }
    }

    static void write(Path file, String kind, PrivateKey key, Map<String, String> others) {
        var fields = new Properties();
        fields.putAll(others);
        fields.setProperty("format", Integer.toString(FORMAT));
        fields.setProperty("kind", kind);
        fields.setProperty("key", Base64.getEncoder().encodeToString(key.getEncoded()));
        try {
            replace(file.toAbsolutePath(), fields);
        } catch (IOException e) {
            throw new FavorException(
                    "Cannot write " + file + " (" + e + "). Check the folder's permissions and free space.", e);
        }
    }

    String text(String field) {
        String value = fields.getProperty(field);
        if (value == null) {
            throw new IllegalArgumentException("it has no " + field);
        }
        return value;
    }

    String text(String field, String otherwise) {
        return fields.getProperty(field, otherwise);
    }

    PrivateKey privateKey() {
        return KeyPairs.privateKey(Base64.getDecoder().decode(text("key")));
    }

    private static void replace(Path file, Properties fields) throws IOException {
        Path folder = Objects.requireNonNull(file.getParent());
        if (!Files.isDirectory(folder)) {
            PrivateFiles.createFolders(folder);
        }
        Path draft = PrivateFiles.createDraft(folder, "." + file.getFileName());
        try {
            try (OutputStream out = Files.newOutputStream(draft)) {
                fields.store(out, "FavorGrid private key. Do not share this file.");
            }
            DiskSync.flush(draft);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            DiskSync.flush(folder);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
