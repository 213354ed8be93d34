package org.favorgrid.broker.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListSet;
import org.eclipse.jgit.ignore.IgnoreNode;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.TextFiles;

/**
 * Tells which paths the job folder's {@code .favorignore} hides from tasks. Paths that {@code -i} names are never
 * hidden. Safe for many threads.
 */
final class IgnoreRules {
    static final String FILE = ".favorignore";

    private final Optional<IgnoreNode> rules;
    private final NavigableSet<String> unignored = new ConcurrentSkipListSet<>();

    IgnoreRules(Path folder) throws IOException {
        Path file = folder.resolve(FILE);
        rules = Files.exists(file) ? Optional.of(read(file)) : Optional.empty();
    }

    boolean isEmpty() {
        return rules.isEmpty();
    }

    void unignore(String path) {
        unignored.add(path);
    }

    /** As in git, nothing inside a listed folder can be taken off the list again, except by {@code -i}. */
    boolean ignores(String path, boolean isFolder) {
        if (rules.isEmpty() || path.isEmpty() || JobPaths.isOutside(path)) {
            return false;
        }
        String below = unignored.ceiling(path + "/");
        boolean listed = false;
        for (String at = path; !at.isEmpty(); at = JobPaths.parent(at)) {
            if (unignored.contains(at)) {
                return false;
            }
            listed |= Boolean.TRUE.equals(rules.get().checkIgnored(at, isFolder || !at.equals(path)));
        }
        return listed && (below == null || !JobPaths.isWithin(below, path));
    }

    private static IgnoreNode read(Path file) throws IOException {
        String text = String.join("\n", TextFiles.read(file, 1).lines().toList());
        // To skip such a line would show tasks what the user means to hide.
        if (!TextFiles.isText(text)) {
            long line = 1 + text.lines().takeWhile(TextFiles::isText).count();
            throw new FavorException(file + ":" + line + ": this line is not UTF-8 text. Save the file as UTF-8.");
        }
        var node = new IgnoreNode();
        node.parse(file.toString(), new ByteArrayInputStream(text.getBytes(UTF_8)));
        return node;
    }
}
