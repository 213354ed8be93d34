package org.favorgrid.cluster.core;

import java.util.List;

/**
 * The state of a batch queue at one moment.
 *
 * @param holes what could start now without delaying anybody, if our own waiting pilots are ignored
 * @param pilots our pilots, oldest first. One that is not listed has ended.
 */
public record BatchQueueSnapshot(PilotRequestLimits limits, List<IdleWindow> holes, List<Pilot> pilots) {
    public BatchQueueSnapshot {
        holes = List.copyOf(holes);
        pilots = List.copyOf(pilots);
    }
}
