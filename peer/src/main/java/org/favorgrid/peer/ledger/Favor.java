package org.favorgrid.peer.ledger;

import org.favorgrid.protocol.LabId;

/**
 * The work of one attempt, which this lab has given to another or received from it.
 *
 * @param key tells the attempt from all others, so that it counts once however often it is reported
 */
public record Favor(LabId lab, Direction direction, String key, double coreSeconds) {
    public enum Direction {
        GIVEN,
        RECEIVED
    }
}
