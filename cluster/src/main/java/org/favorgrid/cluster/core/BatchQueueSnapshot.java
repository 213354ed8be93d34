package org.favorgrid.cluster.core;

import java.util.List;

/**
 * One look at a batch queue.
 *
 * @param holes what could start now and delay nobody, leaving our own waiting pilots out of account
 * @param pilots ours, oldest first. One that is not here has ended.
 */
public record BatchQueueSnapshot(PilotRequestLimits allowance, List<IdleWindow> holes, List<Pilot> pilots) {
    public BatchQueueSnapshot {
        holes = List.copyOf(holes);
        pilots = List.copyOf(pilots);
    }
}
