package org.favorgrid.protocol;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;

/**
 * What one task's {@code -i} and {@code -o} name beyond the job folder. All are patterns of paths as {@link JobPaths#outside} makes
 * them, and a folder stands for its contents.
 *
 * @param inputs one that is known to be a folder ends in a slash
 */
public record OutsidePaths(List<String> inputs, List<String> outputs) {
    public static final OutsidePaths NONE = new OutsidePaths(List.of(), List.of());
    public static final int MAX_COUNT = 1000;

    public OutsidePaths {
        inputs = List.copyOf(inputs);
        outputs = List.copyOf(outputs);
        Require.that(
                inputs.size() + outputs.size() <= MAX_COUNT,
                "a task can name at most 1,000 paths outside the job folder; name a folder or a pattern");
        for (List<String> patterns : List.of(inputs, outputs)) {
            for (String pattern : patterns) {
                String folder = folderOf(pattern);
                Require.that(
                        pattern.length() <= 2 * Limits.PATH_CHARS
                                && JobPaths.isOutside(folder)
                                && JobPaths.isPlain(folder),
                        "bad outside path");
            }
        }
    }

    /** Picks out those that lie beyond the job folder. */
    public static OutsidePaths among(List<String> inputs, List<String> outputs) {
        return inputs.isEmpty() && outputs.isEmpty()
                ? NONE
                : new OutsidePaths(
                        inputs.stream().filter(JobPaths::isOutside).toList(),
                        outputs.stream().filter(JobPaths::isOutside).toList());
    }

    /** Returns the deepest folder that holds all matches of a pattern. */
    public static String folderOf(String pattern) {
        return Arrays.stream(JobPaths.parent(pattern).split("/", -1))
                .takeWhile(name -> !Glob.isPattern(name))
                .map(Glob::unescape)
                .collect(Collectors.joining("/"));
    }

    public boolean isEmpty() {
        return inputs.isEmpty() && outputs.isEmpty();
    }

    /** Returns the folder of each pattern, the outer ones first. */
    public List<String> folders() {
        return patterns().map(OutsidePaths::folderOf).distinct().sorted().toList();
    }

    public boolean isInput(String path) {
        return Glob.anyCovers(inputs, path);
    }

    public boolean isOutput(String path) {
        return Glob.anyCovers(outputs, path);
    }

    /** Whether the path is named, or is a folder on the way to what is. */
    public boolean touches(String path) {
        int depth = path.split("/", -1).length;
        return patterns()
                .anyMatch(pattern -> Glob.covers(
                        Arrays.stream(pattern.split("/", -1)).limit(depth).collect(Collectors.joining("/")), path));
    }

    /** Whether the path lies in one of the {@link #folders}, or above one. */
    public boolean isNear(String path) {
        return isNear(patterns(), path);
    }

    /** Whether a task may not make a file at the path. It may beside its outputs, since programs write under a temporary name first. */
    public boolean isReadOnly(String path) {
        return isInput(path) && !isNear(outputs.stream(), path);
    }

    private static boolean isNear(Stream<String> patterns, String path) {
        return patterns.map(OutsidePaths::folderOf)
                .anyMatch(folder -> JobPaths.isWithin(path, folder) || JobPaths.isWithin(folder, path));
    }

    private Stream<String> patterns() {
        return Stream.concat(inputs.stream(), outputs.stream());
    }
}
