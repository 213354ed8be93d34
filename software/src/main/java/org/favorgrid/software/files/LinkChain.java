package org.favorgrid.software.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Where a path leads.
 *
 * @param links every link on the way, in order, each with no link before its last name
 */
public record LinkChain(List<Path> links, Path target) {
    /** As in Linux. */
    private static final int MAX_LINKS = 40;

    /** Follows an absolute path. Empty if it leads nowhere. */
    public static Optional<LinkChain> of(Path path) throws IOException {
        if (!path.toFile().exists()) {
            return Optional.empty();
        }
        List<Path> links = new ArrayList<>();
        Path target = follow(path, links);
        return links.size() > MAX_LINKS ? Optional.empty() : Optional.of(new LinkChain(links, target));
    }

    /** Returns the real path, or the path itself if it leads nowhere. */
    public static Path real(Path path) {
        try {
            return path.toFile().exists() ? path.toRealPath() : path;
        } catch (IOException justRemoved) {
            return path;
        }
    }

    private static Path follow(Path path, List<Path> links) throws IOException {
        Path at = Path.of("/");
        for (Path name : path) {
            Path next = at.resolve(name).normalize();
            if (links.size() <= MAX_LINKS && Files.isSymbolicLink(next)) {
                links.add(next);
                next = follow(at.resolve(Files.readSymbolicLink(next)), links);
            }
            at = next;
        }
        return at;
    }
}
