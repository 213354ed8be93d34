package org.favorgrid.peer.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.peer.core.CoreFixture.LAB;

import java.time.Duration;
import java.util.List;
import org.favorgrid.peer.view.JobChange;
import org.favorgrid.peer.view.JobControls;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.peer.view.SavedJob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobPriority;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobQueueTest {
    private static final String ID = "b".repeat(12);
    private static final JobId JOB = new JobId(LAB, "ana", "b".repeat(32));
    private static final JobId AFRESH = new JobId(LAB, "ana", ID + "c".repeat(20));

    private CoreFixture lab = new CoreFixture();
    private LinkEndpoint broker = run(JOB);

    @Test
    void aJobThatTakesAnothersIdGetsNothingOfItAndCannotEndIt() {
        change(JobChange.priority(5));
        var twin = new JobId(LAB, "bo", JOB.token());

        LinkEndpoint bo = run(twin);
        assertThat(lab.core.queue().controls("bo", ID)).contains(JobControls.NONE);
        lab.core.queue().change("bo", ID, JobChange.HOLD, false, 0);
        lab.say(bo, new Message.Ended(twin), new Message.Ended(JOB));

        assertThat(lab.core.queue().controls("ana", ID))
                .contains(new JobControls(false, false, new JobPriority(5, 0), false));
    }

    @Test
    void aUserCannotSendWhatOnlyAPeerMay() {
        lab.say(broker, new Message.Prioritized(JOB, new JobPriority(9, 0)));

        assertThat(lab.sent(Message.Refused.class)).hasSize(1);
    }

    @Test
    void aHoldOutlastsAnInterruptionARestartAndAFreshStart() {
        change(JobChange.HOLD);
        lab.say(broker, new Message.Outcome(JOB, JobProgress.State.INTERRUPTED), new Message.Ended(JOB));

        restart();
        lab.worker("oak", List.of());
        run(AFRESH);

        assertThat(lab.sent(Message.class))
                .hasAtLeastOneElementOfType(Message.Held.class)
                .noneMatch(Message.Granted.class::isInstance);
    }

    @Test
    void whatWasSetIsForgottenWhenTheJobEnds() {
        change(JobChange.priority(3));

        lab.say(broker, new Message.Outcome(JOB, JobProgress.State.SUCCEEDED), new Message.Ended(JOB));

        assertThat(lab.core.queue().list()).isEmpty();
        assertThat(lab.core.queue().takeChanges())
                .extracting(SavedJob::controls)
                .containsExactly(JobControls.NONE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCancellationReachesTheRunThatMissedItButNotANewOne(boolean sameRun) {
        lab.core.closed(broker, 0);
        change(JobChange.CANCEL);
        restart();
        lab.worker("oak", List.of());

        broker = lab.open(Role.USER, "ana");
        if (sameRun) {
            lab.say(broker, new Message.Reconnected(JOB));
        }
        lab.say(broker, Message.Demand.of(JOB, 1, false));

        List<Message> sent = lab.sent(Message.class);
        assertThat(sent.contains(new Message.Cancelled())).isEqualTo(sameRun);
        assertThat(sent.stream().anyMatch(Message.Granted.class::isInstance)).isEqualTo(!sameRun);
    }

    @Test
    void aJobWhoseBrokerStaysAwayIsForgottenAndLaterIfItIsHeld() {
        lab.core.closed(run(new JobId(LAB, "ana", "d".repeat(32))), 0);
        lab.core.closed(broker, 0);
        change(JobChange.HOLD);

        lab.core.setClock(0, Duration.ofDays(4).toMillis());
        assertThat(lab.core.queue().list()).extracting(QueuedJob::id).containsExactly(ID);
        lab.core.setClock(0, Duration.ofDays(91).toMillis());
        assertThat(lab.core.queue().list()).isEmpty();
    }

    @Test
    void aUserCannotCrowdOutTheOperatorsHold() {
        change(JobChange.HOLD);
        lab.core.closed(broker, 0);
        LinkEndpoint link = lab.open(Role.USER, "ana");

        for (int n = 0; n < PeerCore.MAX_JOBS + 5; n++) {
            var other = new JobId(LAB, "ana", "%012x".formatted(n) + "0".repeat(20));
            lab.say(link, Message.Demand.of(other, 1, true), new Message.Away(other));
        }

        assertThat(lab.core.queue().list().size()).isEqualTo(PeerCore.MAX_JOBS);
        assertThat(lab.core.queue().controls("ana", ID).orElseThrow().heldByOperator())
                .isTrue();
    }

    private LinkEndpoint run(JobId job) {
        LinkEndpoint link = lab.open(Role.USER, job.user());
        lab.say(link, Message.Demand.of(job, 1, false));
        return link;
    }

    private void change(JobChange change) {
        assertThat(lab.core.queue().change("ana", ID, change, true, 0)).isPresent();
    }

    private void restart() {
        List<SavedJob> saved = lab.core.queue().takeChanges();
        lab = new CoreFixture();
        lab.core.queue().open(saved, 0);
    }
}
