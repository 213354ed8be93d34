package org.favorgrid.transport.link;

import java.time.Duration;
import org.favorgrid.protocol.Limits;

/**
 * The timeouts and the queue limit of one side of a network link.
 *
 * @param heartbeat how long this side stays quiet before it sends one
 * @param silence how long the other side may say nothing
 * @param closeWait how long a closing link tries to send what is queued
 * @param backlogBytes how much may be queued before the link gives up
 */
public record LinkSettings(Duration heartbeat, Duration silence, Duration closeWait, long backlogBytes) {
    public static final LinkSettings DEFAULT = new LinkSettings(
            Duration.ofSeconds(2), Duration.ofMillis(Limits.SILENCE_MILLIS), Duration.ofSeconds(5), 256L << 20);
}
