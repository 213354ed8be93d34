package org.favorgrid.jobspec.condor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;

/**
 * Finds the files for {@code queue matching}. Each comes once, and the matches of each pattern are sorted whatever the
 * locale. Folders end in a slash.
 */
final class QueueFileMatcher {
    private QueueFileMatcher() {}

    /** What is wanted is "files", "dirs", or else both. */
    static List<String> paths(Iterator<String> patterns, String wanted, Path folder) throws IOException {
        Set<String> all = new LinkedHashSet<>();
        while (patterns.hasNext()) {
            String pattern = patterns.next();
            List<String> found = expand(pattern, folder).stream()
                    .map(path -> Files.isDirectory(folder.resolve(path)) ? path + "/" : path)
                    .filter(path -> path.endsWith("/")
                            ? !wanted.equals("files")
                            : !wanted.equals("dirs") && !pattern.endsWith("/"))
                    .sorted()
                    .toList();
            Require.that(
                    !found.isEmpty(),
                    "nothing matches %s in %s. Mend the pattern, or remove it"
                            .formatted(Texts.brief(pattern, 200), folder));
            all.addAll(found);
        }
        return List.copyOf(all);
    }

    private static List<String> expand(String pattern, Path folder) throws IOException {
        List<String> paths = List.of(pattern.startsWith("/") ? "/" : "");
        for (String part : StringUtils.split(pattern, '/')) {
            List<String> below = new ArrayList<>();
            for (String path : paths) {
                String prefix = path.isEmpty() || path.equals("/") ? path : path + "/";
                Path parent = folder.resolve(path);
                if (!Glob.isPattern(part)) {
                    below.add(prefix + Glob.unescape(part));
                } else if (Files.isDirectory(parent) && Files.isReadable(parent)) {
                    try (Stream<Path> children = Files.list(parent)) {
                        children.map(child -> String.valueOf(child.getFileName()))
                                .filter(name -> Glob.matchesName(part, name))
                                .forEach(name -> below.add(prefix + name));
                    }
                }
            }
            below.forEach(path ->
                    Require.that(path.indexOf('\uFFFD') < 0, "the name of " + path + " is not UTF-8. Rename it"));
            paths = below.stream()
                    .filter(path -> Files.exists(folder.resolve(path)))
                    .toList();
        }
        return paths;
    }
}
