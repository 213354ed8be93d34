package org.favorgrid.replication;

import java.util.List;
import org.favorgrid.protocol.Site;

/**
 * A task that is out, and could have one more attempt.
 *
 * @param runners its attempts; a queued one that its worker does not give back counts as running
 */
public record Race(int task, List<Runner> runners) {
    public record Runner(Site site, long since) {}

    boolean runsOn(Site site) {
        return runners.stream().anyMatch(runner -> runner.site().equals(site));
    }
}
