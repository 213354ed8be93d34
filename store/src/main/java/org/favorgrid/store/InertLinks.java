package org.favorgrid.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Stores a link so that the kernel cannot follow it. A peer keeps its users' links this way, so no path through a submitted job's
 * folder leads out of that, whichever code opens it.
 */
public final class InertLinks {
    /** No path goes on past a device. */
    private static final String PREFIX = "/dev/null/link:";

    private InertLinks() {}

    public static void create(Path link, String target) throws IOException {
        Files.createSymbolicLink(link, Path.of(PREFIX + target));
    }

    /** Returns where a link is meant to lead, whether it is inert or not. */
    public static String target(Path link) throws IOException {
        String stored = Files.readSymbolicLink(link).toString();
        return stored.startsWith(PREFIX) ? stored.substring(PREFIX.length()) : stored;
    }
}
