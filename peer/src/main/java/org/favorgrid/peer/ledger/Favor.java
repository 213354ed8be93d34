package org.favorgrid.peer.ledger;

import org.favorgrid.protocol.LabId;

/**
 * One attempt's worth of work between this lab and another.
 *
 * @param key tells the attempt from all others, so that it counts once however often it is reported
 */
public record Favor(LabId lab, Direction direction, String key, double coreSeconds) {
    public enum Direction {
        GIVEN,
        RECEIVED
    }
}
