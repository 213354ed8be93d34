package org.favorgrid.worker.slot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ActiveTimeClockTest {
    @Test
    void itKeepsTimeWhileItIsLookedAtAndLeavesOutAPause() {
        var real = new AtomicLong(5000);
        var clock = new ActiveTimeClock(real::get);
        for (int tick = 0; tick < 10; tick++) {
            real.addAndGet(130);
            clock.now();
        }
        assertThat(clock.now()).isEqualTo(6300);

        real.addAndGet(3_600_000);
        assertThat(clock.now()).isEqualTo(6300 + ActiveTimeClock.TICK_MILLIS);
    }
}
