package org.favorgrid.jobspec.shell;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.jobspec.shell.PathMention.Use;

/** Collects the possible paths among a line's expanded words, in order. */
final class PathMentionCollector {
    private final Set<PathMention> found = new LinkedHashSet<>();

    List<PathMention> list() {
        return List.copyOf(found);
    }

    void add(String word, Use use, ShellVariables scope) {
        addWhole(word, use, scope);
        int equals = word.indexOf('=');
        if ((use == Use.WORD || use == Use.TEXT) && equals > 0) {
            addWhole(word.substring(equals + 1), use, scope);
        }
    }

    private void addWhole(String word, Use use, ShellVariables scope) {
        int unknown = firstUnknown(word);
        if (unknown < 0 && !word.isEmpty() && scope.isInJobFolder()) {
            found.add(new PathMention(relative(word), use));
            return;
        }
        if (unknown >= 0 && use == Use.APPEND) {
            for (String path : scope.resolve(word)) {
                found.add(new PathMention(
                        relative(path).replaceAll("[" + ShellVariables.UNKNOWN + ShellVariables.JOB_FOLDER + "]+", "*"),
                        Use.APPEND_PATTERN));
            }
        }
        String known = unknown < 0 ? word : word.substring(0, Math.max(0, word.lastIndexOf('/', unknown)));
        if (known.isEmpty() || (unknown >= 0 && known.equals(ShellVariables.JOB_FOLDER))) {
            return;
        }
        for (String path : scope.resolve(known)) {
            if (firstUnknown(path) < 0) {
                found.add(new PathMention(relative(path), unknown < 0 ? use : Use.UNDER));
            }
        }
    }

    /** The job folder's path is of use only as the start of a path. Elsewhere it is as good as unknown. */
    private static int firstUnknown(String word) {
        boolean rooted = word.length() == 1 || word.startsWith("/", 1);
        int folder = word.indexOf(ShellVariables.JOB_FOLDER, rooted ? 1 : 0);
        int unknown = word.indexOf(ShellVariables.UNKNOWN);
        return folder < 0 || unknown < 0 ? Math.max(folder, unknown) : Math.min(folder, unknown);
    }

    private static String relative(String path) {
        if (!path.startsWith(ShellVariables.JOB_FOLDER)) {
            return path;
        }
        int start = 1;
        while (path.startsWith("/", start)) {
            start++;
        }
        return start == path.length() ? "." : path.substring(start);
    }
}
