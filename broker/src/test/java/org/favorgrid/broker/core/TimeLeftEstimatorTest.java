package org.favorgrid.broker.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;
import org.junit.jupiter.api.Test;

class TimeLeftEstimatorTest {
    private static final long HOUR = 3_600_000;
    private static final WorkerId OAK = new WorkerId(new LabId("a1".repeat(16)), "oak");

    private final TimeLeftEstimator estimator = new TimeLeftEstimator();
    private int running;

    private void start(int task, long time) {
        estimator.note(new BrokerEffect.Started(new AttemptId(task, 0, task), OAK, "alpha", task, false, "", 0), time);
        estimator.running(++running, time);
    }

    private void finish(int task, long time) {
        estimator.note(
                new BrokerEffect.Accept(OAK, AttemptResult.workerFault(new AttemptId(task, 0, task), 0, ""), false),
                time);
        estimator.running(--running, time);
    }

    @Test
    void waitingForASlotIsNotWork() {
        start(1, 10 * HOUR);
        assertThat(estimator.millisLeft(5)).isEqualTo(JobProgress.UNKNOWN);
        finish(1, 11 * HOUR);
        assertThat(estimator.millisLeft(4)).isEqualTo(JobProgress.UNKNOWN);

        start(2, 30 * HOUR);
        assertThat(estimator.millisLeft(4)).isEqualTo(4 * HOUR);
        start(3, 30 * HOUR);
        assertThat(estimator.millisLeft(4)).isEqualTo(2 * HOUR);
    }

    @Test
    void whatRunningTasksHaveDoneIsNotLeft() {
        start(1, 0);
        start(2, HOUR / 4);
        start(3, HOUR / 4);
        finish(1, HOUR);

        assertThat(estimator.millisLeft(2)).isEqualTo(HOUR / 4);
    }
}
