package org.favorgrid.transport.relay;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class RateLimitTest {
    @Test
    void filesGoAtTheRateWhileHeartbeatsPassThem() {
        var limit = new RateLimit(1_000_000, 0);
        long now = Duration.ofHours(1).toNanos();
        Duration last = Duration.ZERO;
        for (int piece = 0; piece < 500; piece++) {
            last = limit.book(20_000, now);
        }

        assertThat(last).isBetween(Duration.ofMillis(9900), Duration.ofSeconds(10));
        assertThat(limit.book(100, now)).isZero();
    }

    @Test
    void smallPiecesAreNoWayAroundTheRate() {
        var limit = new RateLimit(1_000_000, 0);
        Duration last = Duration.ZERO;
        for (int piece = 0; piece < 10_000; piece++) {
            last = limit.book(1000, 0);
        }

        assertThat(last).isEqualTo(Duration.ofSeconds(10));
    }
}
