package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;

/**
 * Selects which of the files that a task made, changed or deleted are sent back. All are patterns, and a folder stands
 * for its contents. If none is required and none is optional, all files are sent.
 *
 * @param required the task fails without them
 * @param checkpoint what it saves its progress in
 * @param appends files that tasks add to even if they are new. Here a star stands for any text, slashes included.
 */
public record OutputSelection(
        List<String> required, List<String> optional, List<String> checkpoint, List<String> appends) {
    public static final OutputSelection ALL = new OutputSelection(List.of(), List.of(), List.of());
    public static final int MAX_COUNT = 1000;

    public OutputSelection {
        required = List.copyOf(required);
        optional = List.copyOf(optional);
        checkpoint = List.copyOf(checkpoint);
        appends = List.copyOf(appends);
        Require.that(
                required.size() + optional.size() + checkpoint.size() <= MAX_COUNT,
                "a task can name at most 1,000 outputs; name a folder or a pattern");
    }

    public OutputSelection(List<String> required, List<String> optional, List<String> checkpoint) {
        this(required, optional, checkpoint, List.of());
    }

    public OutputSelection appendingTo(List<String> patterns) {
        return new OutputSelection(required, optional, checkpoint, patterns);
    }

    public boolean isAppendedTo(String path) {
        // A first character that is no dot lets a star match a hidden name.
        return appends.stream().anyMatch(glob -> Glob.matchesName("/" + glob, "/" + path) || Glob.covers(glob, path));
    }

    public boolean wants(String path) {
        return (required.isEmpty() && optional.isEmpty())
                || JobPaths.anyCovers(required, path)
                || JobPaths.anyCovers(optional, path);
    }

    /** A checkpoint holds the outputs so far too, or they would be missing from the result. */
    public boolean saves(String path) {
        return wants(path) || Glob.anyCovers(checkpoint, path);
    }
}
