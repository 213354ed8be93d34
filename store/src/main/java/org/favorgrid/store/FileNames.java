package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;
import org.favorgrid.base.system.ThisSystem;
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
        if (ThisSystem.IS_WINDOWS || isPlainText(name)) {
            return name;
        }
        // A URI is the only view that the JDK gives of a path's bytes.
        String raw = JobPaths.name(path.toUri().getRawPath().replaceFirst("/$", ""));
        return escape(URLDecoder.decode(raw.replace("+", "%2B"), ISO_8859_1));
    }

    public static Path resolve(Path folder, String relative) {
        if (ThisSystem.IS_WINDOWS && (relative.contains("\\") || relative.contains(":"))) {
            throw new InvalidPathException(relative, "Windows would take this name for another path");
        }
        if (ThisSystem.IS_WINDOWS || !hasEscapes(relative)) {
            return folder.resolve(relative);
        }
        String escaped =
                HexFormat.of().withPrefix("%").formatHex(toBytes(relative)).replace("%2f", "/");
        return Path.of(URI.create(folder.toUri().toString().replaceFirst("/?$", "/") + escaped));
    }

    /** Returns where a path of a job is on the user's machine, which may be beyond the job folder. Only the broker may trust it so far. */
    public static Path locate(Path jobFolder, String path) {
        return JobPaths.isOutside(path)
                ? resolve(Path.of("/"), JobPaths.below(path, JobPaths.OUTSIDE))
                : resolve(jobFolder, path);
    }

    /** A name as the kernel has it. */
    public static byte[] toBytes(String text) {
        if (!hasEscapes(text)) {
            return text.getBytes(UTF_8);
        }
        var bytes = new ByteArrayOutputStream();
        text.codePoints().forEach(c -> {
            if (JobPaths.isRawByte(c)) {
                bytes.write(c - JobPaths.RAW_BYTES);
            } else {
                bytes.writeBytes(Character.toString(c).getBytes(UTF_8));
            }
        });
        return bytes.toByteArray();
    }

    public static String ofBytes(byte[] name) {
        var text = new String(name, UTF_8);
        return isPlainText(text) ? text : escape(new String(name, ISO_8859_1));
    }

    private static boolean isPlainText(String name) {
        return name.indexOf('\uFFFD') < 0 && !hasEscapes(name);
    }

    private static String escape(String bytes) {
        var text = new StringBuilder();
        bytes.chars().forEach(c -> text.append((char) (c < 0x80 ? c : JobPaths.RAW_BYTES + c)));
        return text.toString();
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
