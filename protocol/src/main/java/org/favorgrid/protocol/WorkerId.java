package org.favorgrid.protocol;

import java.util.Optional;

/** Identifies a worker across the grid, by its lab and its name. */
public record WorkerId(LabId lab, String worker) {
    public WorkerId {
        MemberNames.checkWorker(worker);
    }

    /** The name of its cluster, if it is a pilot's worker. */
    public Optional<String> cluster() {
        int at = worker.indexOf('@');
        return at < 0 ? Optional.empty() : Optional.of(worker.substring(at + 1));
    }
}
