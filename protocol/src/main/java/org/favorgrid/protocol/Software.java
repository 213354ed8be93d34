package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;

/**
 * The software that a task group's sandbox is given. It travels as one blob, which {@link TaskSettings#software} names.
 *
 * @param image the layers of the container image that takes the place of the worker's system, the lowest first; or none
 * @param packs tar archives under zstd, of files by their absolute paths less the first slash. A later one overrides an earlier.
 * @param mounts the absolute paths at which tasks see what the packs hold there: a folder, a file or a link. None is within another.
 * @param path the folders of PATH, with {@link #WORKERS_PATH} among them unless there is an image; or none, to leave it alone
 * @param variables as {@code NAME=value}
 */
public record Software(
        List<Blob> image, List<Blob> packs, List<String> mounts, List<String> path, List<String> variables) {
    public static final Software NONE = new Software(List.of(), List.of(), List.of(), List.of(), List.of());

    /** Stands for the folders of the worker's own PATH. */
    public static final String WORKERS_PATH = "*";

    /** Packs hold system libraries in this folder, by the names that programs ask for. Tasks get those that their worker lacks. */
    public static final String LIBRARIES = "/favor/libraries";

    public static final int MAX_LAYERS = 256;
    public static final int MAX_PACKS = 50_000;
    public static final int MAX_MOUNTS = 500;
    public static final int MAX_VARIABLES = 1000;

    /** Files, folders and links in an image, or in all packs together. */
    public static final int MAX_FILES = 1_000_000;

    public Software {
        image = List.copyOf(image);
        packs = List.copyOf(packs);
        mounts = List.copyOf(mounts);
        path = List.copyOf(path);
        variables = List.copyOf(variables);
        Require.that(image.size() <= MAX_LAYERS, "the image has more than the limit of 256 layers");
        Require.that(packs.size() <= MAX_PACKS, "the software takes more than the limit of 50,000 packs");
        Require.that(mounts.size() <= MAX_MOUNTS, "the software is in more than the limit of 500 places");
        Require.that(mounts.stream().allMatch(mount -> JobPaths.isAbsolute(mount) && !mount.equals("/")), "bad mount");
        Require.that(
                Math.max(path.size(), variables.size()) <= MAX_VARIABLES,
                "the software sets more than the limit of 1,000 variables");
        Require.that(
                variables.stream().allMatch(pair -> pair.indexOf('=') > 0 && pair.indexOf('\0') < 0)
                        && path.stream().allMatch(folder -> folder.indexOf('\0') < 0),
                "bad variable");
    }
}
