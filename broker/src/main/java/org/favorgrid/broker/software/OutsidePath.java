package org.favorgrid.broker.software;

import java.util.List;
import java.util.Map;
import org.favorgrid.base.Glob;
import org.favorgrid.protocol.JobPaths;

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

    /** Whether software that is mounted at these paths puts it there, or at least the way to it. */
    boolean isCoveredBy(List<String> mounts) {
        return mounts.stream()
                .anyMatch(mount -> JobPaths.isWithin(existing, mount)
                        || (JobPaths.isWithin(mount, existing) && !Glob.isPattern(pattern)));
    }
}
