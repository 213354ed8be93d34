package org.favorgrid.software.find;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import org.favorgrid.software.files.SmallFiles;

/** Says whether a job mentions a name: in its commands, its scripts, or the modules and scripts beside those that they load. */
public final class JobWords {
    /** Scripts read for one job. A job with more has them generated, and alike. */
    static final int MAX_SCRIPTS = 200;

    private final Set<String> words;
    private final Set<Path> scripts;
    private final Set<String> parts = new HashSet<>();
    private boolean split;

    public JobWords(Set<String> words, Set<Path> scripts) {
        this.words = words;
        this.scripts = scripts;
    }

    /** Whether the job has the word, alone or as a part of one such as {@code lib.core} or {@code $TOKEN}. */
    public boolean has(String word) throws IOException {
        if (words.contains(word)) {
            return true;
        }
        if (!split) {
            split = true;
            words.forEach(each -> addParts(each, parts));
            readLoadedScripts();
        }
        return parts.contains(word);
    }

    /** Whether the job has exactly this word. It reads no file. */
    boolean hasWhole(String word) {
        return words.contains(word);
    }

    /** Adds the names in a text: each run of letters, digits and underscores, and each with dots and dashes too. */
    static void addParts(String text, Set<String> into) {
        for (String joiners : List.of("_", "_.-")) {
            int start = 0;
            for (int i = 0; i <= text.length(); i++) {
                if (i == text.length()
                        || !(Character.isLetterOrDigit(text.charAt(i)) || joiners.indexOf(text.charAt(i)) >= 0)) {
                    if (i > start) {
                        into.add(text.substring(start, i));
                    }
                    start = i + 1;
                }
            }
        }
    }

    private void readLoadedScripts() throws IOException {
        Queue<Path> unread = new ArrayDeque<>(new TreeSet<>(scripts));
        Set<Path> read = new HashSet<>();
        while (!unread.isEmpty() && read.size() < MAX_SCRIPTS) {
            Path script = unread.remove();
            // That an activation script sets a variable is no sign that the job reads it.
            if (script.endsWith("bin/activate")
                    || !read.add(script)
                    || SmallFiles.start(script, 256).indexOf('\0') >= 0) {
                continue;
            }
            Set<String> own = new HashSet<>();
            SmallFiles.lines(script).forEach(line -> addParts(line, own));
            parts.addAll(own);
            for (Path beside : SmallFiles.children(SmallFiles.parent(script))) {
                String name = SmallFiles.name(beside);
                if (name.endsWith(".py") ? own.contains(name.replaceFirst("\\.py$", "")) : own.contains(name)) {
                    if (name.matches(".*\\.(py|R|r|sh)")) {
                        unread.add(beside);
                    } else if (SmallFiles.has(beside, "__init__.py")) {
                        SmallFiles.children(beside).stream()
                                .filter(file -> file.toString().endsWith(".py"))
                                .forEach(unread::add);
                    }
                }
            }
        }
    }
}
