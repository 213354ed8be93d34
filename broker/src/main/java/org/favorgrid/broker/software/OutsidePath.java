package org.favorgrid.broker.software;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.favorgrid.base.Glob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.software.files.LinkChain;

/**
 * A path of the user's beyond the job folder, which a task's command names and its {@code -i} and {@code -o} do not give.
 *
 * @param pattern absolute, in {@link org.favorgrid.base.Glob} form
 * @param existing the path itself, or its folder if it has a wildcard
 * @param position how many such paths come before it in its command
 * @param parameters the values of a sweep's placeholders for the task
 */
record OutsidePath(String pattern, String existing, Use use, int line, int position, Map<String, String> parameters) {
    enum Use {
        READ,
        /** It does not exist here, so the command probably makes it. A share would still do if the command only looks for it. */
        MISSING,
        WRITTEN
    }

    /** Whether software that is mounted at these paths puts it there, or at least the way to it. A link brings no more than its target. */
    boolean isCoveredBy(List<String> mounts) {
        boolean isLinked = mounts.stream()
                .anyMatch(mount -> JobPaths.isWithin(existing, mount) && Files.isSymbolicLink(Path.of(mount)));
        String path = isLinked ? LinkChain.real(Path.of(existing)).toString() : existing;
        return OutsidePathFinder.isSystem(path)
                || mounts.stream()
                        .anyMatch(mount -> JobPaths.isWithin(path, mount)
                                || (JobPaths.isWithin(mount, path) && !Glob.isPattern(pattern)));
    }
}
