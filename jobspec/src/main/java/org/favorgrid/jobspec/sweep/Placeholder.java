package org.favorgrid.jobspec.sweep;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.JobPaths;

/**
 * A {@code {name}} or {@code {name:modifier}} in a command or a path, which may stand for a parameter.
 *
 * @param modifier what follows the colon, or nothing
 */
record Placeholder(int start, int end, String name, String modifier) {
    static final List<String> MODIFIERS = List.of("name", "stem", "dir");

    /** After a dollar, braces are the shell's. */
    private static final Pattern FORM = Pattern.compile("(?<!\\$)\\{([^{}:\n]{1,200}+)(?::([\\w.%]{1,20}+))?}");

    static List<Placeholder> in(String text) {
        return FORM.matcher(text)
                .results()
                .map(found -> new Placeholder(
                        found.start(), found.end(), found.group(1), Objects.requireNonNullElse(found.group(2), "")))
                .toList();
    }

    static Stream<Placeholder> in(TaskSpec task) {
        return Stream.concat(Stream.of(task.command()), paths(task)).flatMap(text -> in(text).stream());
    }

    static Stream<String> paths(TaskSpec task) {
        var files = (TaskTransfers.Inferred) task.transfers();
        return Stream.of(files.inputs(), files.outputs(), files.checkpoint()).flatMap(List::stream);
    }

    boolean hasKnownModifier() {
        return modifier.isEmpty() || MODIFIERS.contains(modifier);
    }

    /** The value, or as basename and dirname would give a part of it. */
    String part(String value) {
        if (modifier.isEmpty()) {
            return value;
        }
        String path = withoutLastSlashes(value);
        String last = path.equals("/") ? path : JobPaths.name(path);
        if (modifier.equals("dir")) {
            return path.contains("/") ? withoutLastSlashes(path.substring(0, path.lastIndexOf('/') + 1)) : ".";
        }
        int dot = last.lastIndexOf('.');
        return modifier.equals("stem") && dot > 0 && !last.equals("..") ? last.substring(0, dot) : last;
    }

    private static String withoutLastSlashes(String path) {
        int end = path.length();
        while (end > 1 && path.charAt(end - 1) == '/') {
            end--;
        }
        return path.substring(0, end);
    }

    @Override
    public String toString() {
        return "{" + name + (modifier.isEmpty() ? "" : ":" + modifier) + "}";
    }
}
