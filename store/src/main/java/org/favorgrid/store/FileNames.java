package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HexFormat;
import org.favorgrid.protocol.JobPaths;

/**
 * Turns file names into text and back without loss. Linux names are bytes, and old archives hold many that are not
 * UTF-8: each byte past ASCII in such a name becomes one private-use character.
 */
public final class FileNames {
    private FileNames() {}

    /** The last name of an absolute path. */
    public static String of(Path path) {
        String name = requireNonNull(path.getFileName()).toString();
        if (name.indexOf('\uFFFD') < 0 && !hasEscapes(name)) {
            return name;
        }
        // A URI is the only view that the JDK gives of a path's bytes.
        String raw = JobPaths.name(path.toUri().getRawPath().replaceFirst("/$", ""));
        var text = new StringBuilder();
        for (char c : URLDecoder.decode(raw.replace("+", "%2B"), ISO_8859_1).toCharArray()) {
            text.append(c < 0x80 ? c : (char) (JobPaths.RAW_BYTES + c));
        }
        return text.toString();
    }

    public static Path resolve(Path folder, String relative) {
        if (!hasEscapes(relative)) {
            return folder.resolve(relative);
        }
        var bytes = new ByteArrayOutputStream();
        relative.codePoints().forEach(c -> {
            if (JobPaths.isRawByte(c)) {
                bytes.write(c - JobPaths.RAW_BYTES);
            } else {
                bytes.writeBytes(Character.toString(c).getBytes(UTF_8));
            }
        });
        String escaped =
                HexFormat.of().withPrefix("%").formatHex(bytes.toByteArray()).replace("%2f", "/");
        return Path.of(URI.create(folder.toUri().toString().replaceFirst("/?$", "/") + escaped));
    }

    private static boolean hasEscapes(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (JobPaths.isRawByte(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }
}
