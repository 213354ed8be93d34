package org.favorgrid.broker.software;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.JobPaths;

/** Words the refusal of outside paths, with the few options that serve all of a job's tasks. */
final class OutsidePathAdvice {
    private static final int MAX_OPTIONS = 8;

    /** Up to this many paths of one folder in a task list each get an option of their own. */
    private static final int MAX_SPELT_OUT = 3;

    /** How the made-up item with which a stream's stages are tried shows in a path. */
    private static final Pattern SAMPLE_ITEM = Pattern.compile("(favor-item/)?favor-item(\\.0)?");

    private OutsidePathAdvice() {}

    /**
     * The cause and the remedy. The first path is the one that is named.
     *
     * @param noWorkerShares workers have been asked for them
     */
    static String of(List<OutsidePath> paths, boolean noWorkerShares) {
        OutsidePath first = paths.get(0);
        Map<Object, List<OutsidePath>> alike = new LinkedHashMap<>();
        for (OutsidePath path : paths) {
            Object key = path.parameters().isEmpty()
                    ? List.of(option(path), JobPaths.parent(path.pattern()))
                    : List.of(option(path), path.line(), path.position());
            alike.computeIfAbsent(key, any -> new ArrayList<>()).add(path);
        }
        String options = alike.values().stream()
                .flatMap(some -> patterns(some).map(pattern -> option(some.get(0)) + Texts.quoted(shown(pattern))))
                .distinct()
                .limit(MAX_OPTIONS)
                .collect(Collectors.joining(" "));
        String cause = first.use() != OutsidePath.Use.READ
                ? "it seems to write %s, which is outside the job folder. Add %s for that to come back, and -o for any other output"
                : noWorkerShares
                        ? "it names %s, which is outside the job folder, and no worker shares it. Add %s to send it"
                        : "it names %s, which is outside the job folder and not in the image. Add %s for tasks to see it";
        return Texts.printable(cause.formatted(shown(Glob.unescape(first.pattern())), options))
                + ". --only-inputs skips this check";
    }

    private static String option(OutsidePath path) {
        return path.use() == OutsidePath.Use.READ ? "-i " : "-o ";
    }

    private static String shown(String path) {
        return SAMPLE_ITEM.matcher(path).replaceAll("*");
    }

    private static Stream<String> patterns(List<OutsidePath> alike) {
        OutsidePath first = alike.get(0);
        if (alike.size() == 1 || (first.parameters().isEmpty() && alike.size() <= MAX_SPELT_OUT)) {
            return alike.stream().map(OutsidePath::pattern);
        }
        String template = template(first);
        return Stream.of(
                alike.stream().allMatch(path -> fill(template, path).equals(path.pattern()))
                        ? template
                        : alike.stream()
                                .map(OutsidePath::pattern)
                                .reduce(OutsidePathAdvice::covering)
                                .orElseThrow());
    }

    /** The path, with the last occurrence of each of its task's values turned back into a placeholder. */
    private static String template(OutsidePath path) {
        String template = path.pattern();
        for (var parameter : path.parameters().entrySet()) {
            String value = Glob.escape(parameter.getValue());
            int at = value.isEmpty() ? -1 : template.lastIndexOf(value);
            if (at >= 0) {
                template = template.substring(0, at) + "{" + parameter.getKey() + "}"
                        + template.substring(at + value.length());
            }
        }
        return template;
    }

    private static String fill(String template, OutsidePath path) {
        String filled = template;
        for (var parameter : path.parameters().entrySet()) {
            filled = filled.replace("{" + parameter.getKey() + "}", Glob.escape(parameter.getValue()));
        }
        return filled;
    }

    /** A pattern that covers both. Where they differ it keeps only the extension, since other tasks may differ in more. */
    private static String covering(String one, String other) {
        String[] ones = one.split("/", -1);
        String[] others = other.split("/", -1);
        List<String> names = new ArrayList<>();
        for (int i = 0; i < Math.min(ones.length, others.length); i++) {
            String extension = ones[i].substring(Math.max(0, ones[i].lastIndexOf('.')));
            names.add(
                    ones[i].equals(others[i])
                            ? ones[i]
                            : extension.startsWith(".") && others[i].endsWith(extension) ? "*" + extension : "*");
        }
        return String.join("/", names);
    }
}
