package org.favorgrid.store;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;

/**
 * Says where a container image is: in a file or folder of this machine, or in a registry.
 *
 * @param file an absolute path
 * @param name the registry's reference; or the tag that chooses among a file's images, if any
 */
public record ImageLocation(Optional<Path> file, String name) {
    public static final String REGISTRY = "docker://";

    private static final int MAX_CHARS = 4096;
    private static final Pattern ARCHIVE_PREFIX = Pattern.compile("^(docker-archive|oci-archive|oci|sif|file):(//)?");
    private static final Pattern OTHER_SOURCE =
            Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*+://|(docker-daemon|containers-storage):");
    private static final Pattern PATH = Pattern.compile("(?s)[/.~].*|[^:]*\\.(sif|simg|tar|tgz|tar\\.[a-z0-9]+)(:.*)?");

    /**
     * Reads what a user wrote. A bad value is an IllegalArgumentException.
     *
     * @param base the folder from which a relative path starts
     */
    public static ImageLocation parse(String text, Path base) {
        Require.that(text.length() <= MAX_CHARS, "it is longer than the limit of 4,096 characters");
        if (text.startsWith(REGISTRY)) {
            return inRegistry(text.substring(REGISTRY.length()));
        }
        String path = ARCHIVE_PREFIX.matcher(text).replaceFirst("");
        Matcher other = OTHER_SOURCE.matcher(path);
        if (other.lookingAt()) {
            throw new IllegalArgumentException(
                    "images from " + Texts.brief(other.group(), 40)
                            + " are not supported. Save the image as a file, with `apptainer pull` or `docker save`, and name that file");
        }
        Path whole = base.resolve(path).toAbsolutePath();
        // A folder called python, say, is more likely the user's code than an image.
        boolean isPath = !path.equals(text)
                || PATH.matcher(path).matches()
                || Files.isRegularFile(whole)
                || isLayout(whole)
                || isUnpacked(whole);
        if (!isPath) {
            return inRegistry(text);
        }
        for (int end = path.length(); end > 0; end = path.lastIndexOf(':', end - 1)) {
            Path file = base.resolve(path.substring(0, end)).toAbsolutePath();
            if (Files.exists(file)) {
                // After a link, .. does not undo the name before it.
                return new ImageLocation(
                        Optional.of(file.toString().contains("/..") ? file : file.normalize()),
                        path.substring(Math.min(end + 1, path.length())));
            }
        }
        throw new IllegalArgumentException("there is no image at " + Texts.brief(path, 200)
                + ". Check the path, or name a registry's image, as in docker://python:3.12");
    }

    /** Whether it is a folder in the OCI image layout. */
    public static boolean isLayout(Path folder) {
        return Files.exists(folder.resolve("oci-layout"));
    }

    /** Whether it is an image that Apptainer has unpacked, as those in CVMFS are. */
    public static boolean isUnpacked(Path folder) {
        return Files.isDirectory(folder.resolve(".singularity.d"));
    }

    /** Starts with a slash exactly if it is a file, so it means the same from any folder. */
    public String reference() {
        return file.map(path -> path + (name.isEmpty() ? "" : ":" + name)).orElse(name);
    }

    private static ImageLocation inRegistry(String name) {
        Require.that(
                name.matches("[A-Za-z0-9][\\w.:/@-]*+"),
                "this is no image's name. Write one such as python:3.12, or the path of an archive");
        return new ImageLocation(Optional.empty(), name);
    }
}
