package org.favorgrid.broker.software;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.favorgrid.store.FileNames;

/** Reads a job's scripts without their comments, and finds the scripts and modules beside them that they mention. */
final class ScriptReader {
    /**
     * A script's text.
     *
     * @param neighbours the files that it may run, source or import
     */
    record Script(String text, boolean isShell, List<Path> neighbours) {}

    static final long MAX_BYTES = 1 << 20;
    static final long MAX_TOTAL_BYTES = 8 << 20;

    private static final int MAX_LISTED = 2000;
    private static final Pattern COMMENT = Pattern.compile("(?m)(^|[ \\t])#.*$");
    private static final Pattern WHOLE_LINE_COMMENT = Pattern.compile("(?m)^[ \\t]*#.*$");
    private static final Pattern SHELL_SHEBANG = Pattern.compile("#!.*\\b(ba|da|k|z)?sh\\b");
    private static final Pattern WORD = Pattern.compile("[\\w-]+");

    private final Map<Path, List<Path>> listings = new HashMap<>();
    private long room = MAX_TOTAL_BYTES;

    /** Empty for a file that is large, is not text or cannot be read. */
    Optional<Script> read(Path file) {
        String text;
        try {
            if (Files.size(file) > Math.min(MAX_BYTES, room)) {
                return Optional.empty();
            }
            text = new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException leftToTheTask) {
            return Optional.empty();
        }
        room -= text.length();
        if (text.indexOf('\0') >= 0) {
            return Optional.empty();
        }
        String name = FileNames.of(file);
        boolean isShell = text.startsWith("#!")
                ? SHELL_SHEBANG.matcher(text).lookingAt()
                : name.endsWith("sh") || name.indexOf('.', 1) < 0;
        // A # after code may be within quotes, and cutting those short would spoil the shell's analysis.
        String code = (isShell ? WHOLE_LINE_COMMENT : COMMENT).matcher(text).replaceAll("");
        Set<String> words = WORD.matcher(COMMENT.matcher(code).replaceAll(""))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
        return Optional.of(new Script(code, isShell, neighbours(file, words)));
    }

    /** The scripts beside this one, and in the folders beside it, whose names are among its words. */
    private List<Path> neighbours(Path script, Set<String> words) {
        List<Path> found = new ArrayList<>();
        for (Path beside : list(requireNonNull(script.getParent()))) {
            if (isMentionedScript(beside, words)) {
                found.add(beside);
            } else if (words.contains(FileNames.of(beside)) && Files.isDirectory(beside)) {
                list(beside).stream()
                        .filter(inside -> inside.endsWith("__init__.py") || isMentionedScript(inside, words))
                        .forEach(found::add);
            }
        }
        return found;
    }

    /** Python imports a module by its stem. Any other script is named whole, so its extension is a word too. */
    private static boolean isMentionedScript(Path file, Set<String> words) {
        String name = FileNames.of(file);
        return SoftwareMentions.isScriptName(name)
                && words.contains(FilenameUtils.removeExtension(name))
                && (name.endsWith(".py") || words.contains(FilenameUtils.getExtension(name)));
    }

    private List<Path> list(Path folder) {
        return listings.computeIfAbsent(folder, key -> {
            try (Stream<Path> files = Files.list(folder)) {
                return files.limit(MAX_LISTED).sorted().toList();
            } catch (IOException | UncheckedIOException leftToTheTask) {
                return List.of();
            }
        });
    }
}
