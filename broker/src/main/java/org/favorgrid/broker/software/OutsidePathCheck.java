package org.favorgrid.broker.software;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.favorgrid.protocol.JobPaths;

/** Remembers the outside paths that a job's commands lack, until it is known which of them its software covers. */
final class OutsidePathCheck {
    /** Past this many, a path is kept only if it is the first in its folder, and past twice as many none is. */
    static final int MAX_PATHS = 1000;

    private final Map<String, OutsidePath> read = new LinkedHashMap<>();
    private final Map<String, OutsidePath> written = new LinkedHashMap<>();
    private final Set<String> folders = new HashSet<>();

    void add(OutsidePath path) {
        Map<String, OutsidePath> alike = path.use() == OutsidePath.Use.WRITTEN ? written : read;
        if (alike.size() < 2 * MAX_PATHS
                && (folders.add(path.use() + JobPaths.parent(path.pattern())) || alike.size() < MAX_PATHS)) {
            alike.putIfAbsent(path.pattern(), path);
        }
    }

    void refuseWrites(SoftwarePlanner.Blame blame) {
        List<OutsidePath> all = List.copyOf(written.values());
        if (!all.isEmpty()) {
            throw blame.at(all.get(0).line(), OutsidePathAdvice.of(all, false));
        }
    }

    /** The paths that a share could bring, and that no software at these mounts holds. */
    List<OutsidePath> readsBeyond(List<String> mounts) {
        return read.values().stream().filter(path -> !path.isCoveredBy(mounts)).toList();
    }
}
