package org.favorgrid.broker.software;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;

/** Builds the one requirement by which a job gets only workers that share the outside paths that its commands read. */
public final class ShareRequirement {
    /** The reason that peers repeat when the requirement rules a worker out. */
    public static final String BECAUSE = "the commands name it, and no -i sends it";

    static final int MAX_FOLDERS = 8;

    private ShareRequirement() {}

    /** Many paths give way to the folders that hold them, the deepest first. */
    static TaskNeeds.Requirement of(Collection<String> paths) {
        Set<Path> needed = outermost(paths.stream().map(Path::of));
        while (needed.size() > MAX_FOLDERS || expression(needed).length() > Expression.MAX_CHARS / 2) {
            int depth = needed.stream().mapToInt(Path::getNameCount).max().orElseThrow();
            needed = depth == 1
                    ? outermost(needed.stream().limit(needed.size() - 1))
                    : outermost(needed.stream()
                            .map(path -> path.getNameCount() == depth ? requireNonNull(path.getParent()) : path));
        }
        return new TaskNeeds.Requirement(expression(needed), BECAUSE);
    }

    private static Set<Path> outermost(Stream<Path> paths) {
        Set<Path> all = paths.collect(Collectors.toSet());
        return all.stream()
                .filter(path -> andAbove(path).skip(1).noneMatch(all::contains))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static String expression(Set<Path> needed) {
        return needed.stream()
                .map(path -> andAbove(path)
                        .map(folder -> "stringListMember(%s, shares, \":\")"
                                .formatted(new Value.Text(folder.toString()).literal()))
                        .collect(Collectors.joining(" || ", "(", ")")))
                .collect(Collectors.joining(" && "));
    }

    private static Stream<Path> andAbove(Path path) {
        return Stream.iterate(path, Objects::nonNull, Path::getParent);
    }
}
