package org.favorgrid.jobspec.pipeline;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;

/**
 * The pattern of the files that a stream watches for. It is relative to the stream's folder, and {@code **} stands for
 * any depth of folders.
 */
public final class WatchPattern {
    private static final String ANY_DEPTH = "**";

    /** How long a file must have stayed the same. */
    public final long settleMillis;

    public final Path folder;
    private final String pattern;
    private final List<String> parts;

    /** Throws IllegalArgumentException for a pattern that leaves the folder. */
    public WatchPattern(Path folder, String given, long settleMillis) {
        this.folder = folder;
        this.settleMillis = settleMillis;
        String own = folder + "/";
        String plain = Path.of(given.startsWith(own) ? given.substring(own.length()) : given)
                .normalize()
                .toString();
        Require.that(
                JobPaths.isPlain(plain),
                "it is not a pattern inside the pipeline's folder. Link the folder in (ln -s), and watch the link");
        Require.that(
                !plain.matches(".*\\{.*,.*}.*"), "braces are not expanded. Use * or [ ], or a stream for each pattern");
        // A folder means the files in it. One that is not there yet is known by its plain name.
        boolean isFolder = Files.exists(folder.resolve(plain))
                ? Files.isDirectory(folder.resolve(plain))
                : !Glob.isPattern(JobPaths.name(plain)) && !plain.contains(".") && !plain.contains("/");
        pattern = given.endsWith("/") || plain.endsWith(ANY_DEPTH) || isFolder ? plain + "/*" : plain;
        parts = List.of(pattern.split("/"));
    }

    /** The folder that holds all matches. */
    public String root() {
        return parts.stream()
                .limit(parts.size() - 1)
                .takeWhile(part -> !Glob.isPattern(part))
                .map(Glob::unescape)
                .collect(Collectors.joining("/"));
    }

    public boolean matches(String path) {
        return reached(path).get(parts.size());
    }

    /** Whether there could be a match in this folder or below it. */
    public boolean mayHold(String path) {
        int first = reached(path).nextSetBit(0);
        return first >= 0 && first < parts.size();
    }

    /** A link that a wildcard of any depth meets could lead round in a circle. */
    public boolean followsLinkAt(String path) {
        return !parts.contains(ANY_DEPTH) || JobPaths.isWithin(root(), path);
    }

    /** What is there, behind a link too. */
    public FileState look(String path) throws IOException {
        Path file = FileNames.resolve(folder, path);
        try {
            FileState state = FileState.of(file);
            return state.type() == FileState.Type.LINK ? FileState.of(file.toRealPath()) : state;
        } catch (FileSystemException outOfReach) {
            return FileState.MISSING;
        }
    }

    @Override
    public String toString() {
        return pattern;
    }

    /** How many parts of the pattern the path's names may have used up. */
    private BitSet reached(String path) {
        var used = new BitSet();
        used.set(0);
        for (String name : path.isEmpty() ? new String[0] : path.split("/", -1)) {
            var after = new BitSet();
            for (int at = used.nextSetBit(0); at >= 0 && at < parts.size(); at = used.nextSetBit(at + 1)) {
                if (parts.get(at).equals(ANY_DEPTH)) {
                    used.set(at + 1);
                    after.set(at, after.get(at) || !name.startsWith("."));
                } else if (Glob.matchesName(parts.get(at), name)) {
                    after.set(at + 1);
                }
            }
            used = after;
        }
        return used;
    }
}
