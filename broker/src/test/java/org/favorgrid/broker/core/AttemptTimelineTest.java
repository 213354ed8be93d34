package org.favorgrid.broker.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;
import org.junit.jupiter.api.Test;

class AttemptTimelineTest {
    private static final WorkerId SITE = new WorkerId(new LabId("ab".repeat(16)), "w1");

    private final AttemptTimeline timeline = new AttemptTimeline();

    private void start(int serial, int slot, boolean replica, long time) {
        timeline.note(
                new BrokerEffect.Started(new AttemptId(serial, 0, serial), SITE, "alpha", slot, replica, "", 0), time);
    }

    private void preempt(int serial, long time) {
        timeline.note(
                new BrokerEffect.Abandoned(new AttemptId(serial, 0, serial), BrokerEffect.Waste.PREEMPTED, "", 0),
                time);
    }

    @Test
    void aWideJobIsFollowedInAFewSlotsAndInThoseOfItsReplicas() {
        IntStream.range(0, 1000).forEach(slot -> start(slot, slot, slot == 999, 0));
        assertThat(timeline.drain(0)).hasSize(49).last().matches(JobProgress.Span::replica);

        preempt(3, 700);
        preempt(500, 700);
        assertThat(timeline.drain(1000))
                .containsExactly(new JobProgress.Span(3, 3, SITE, 3, false, 0, 700, JobProgress.Fate.PREEMPTED));
    }

    @Test
    void howeverFastTasksEndAReportStaysSmallAndNoneIsLeftRunning() {
        for (int serial = 0; serial < 10_000; serial++) {
            start(serial, 0, false, serial);
            preempt(serial, serial);
        }

        assertThat(timeline.drain(10_000))
                .hasSize(JobProgress.MAX_SPANS)
                .noneMatch(span -> span.fate() == JobProgress.Fate.RUNNING);
        assertThat(timeline.hasNews()).isFalse();
    }
}
