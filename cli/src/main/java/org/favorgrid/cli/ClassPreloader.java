package org.favorgrid.cli;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.store.Database;
import org.favorgrid.store.FavorHome;
import org.favorgrid.transport.link.MemberConnection;

/** Loads the database and connection classes on a background thread while the main thread parses the command line. */
final class ClassPreloader {
    private static final Set<String> WITH_JOURNAL =
            Set.of("run", "parallel", "stream", "status", "logs", "wait", "cancel");

    private ClassPreloader() {}

    static void begin(List<String> arguments) {
        if (!ThisSystem.IS_WINDOWS && !arguments.isEmpty() && WITH_JOURNAL.contains(arguments.get(0))) {
            DaemonThreads.start("head-start", () -> load(arguments));
        }
    }

    private static void load(List<String> arguments) {
        try {
            FavorHome home = FavorHome.locate();
            if (Set.of("run", "parallel").contains(arguments.get(0))
                    && home.hasJoined()
                    && !arguments.contains("--local")) {
                MemberConnection.preload(home.userKey());
            }
            Database.preload();
        } catch (IOException | RuntimeException e) {
            // The command meets the same trouble, and reports it.
        }
    }
}
