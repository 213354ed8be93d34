package org.favorgrid.peer.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.ledger.UsageAccount;
import org.favorgrid.peer.ledger.UsageAmount;
import org.favorgrid.peer.ledger.UsageEntry;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.BrokerInstruction.Forget.Verdict;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages go into a real core. Its clock is also the time of day. */
class UsageMeterTest {
    private static final LabId ALPHA = new LabId("a".repeat(32));
    private static final LabId BETA = new LabId("b".repeat(32));
    private static final JobId ANA = new JobId(ALPHA, "ana", "1".repeat(32));
    private static final JobId BO = new JobId(BETA, "bo", "2".repeat(32));
    private static final WorkerId OAK = new WorkerId(ALPHA, "oak");
    private static final WorkerId FAR = new WorkerId(BETA, "far");
    private static final UsageAccount AT_HOME = new UsageAccount(ALPHA, "ana", "", ALPHA, "default");
    private static final UsageAccount BORROWED = new UsageAccount(ALPHA, "ana", "", BETA, "");
    private static final UsageAccount LENT = new UsageAccount(BETA, "bo", "", ALPHA, "default");
    private static final long DAY = 86_400_000;

    private final PeerCore core =
            new PeerCore(new Identity(ALPHA, Role.PEER, "alpha"), 1, new MemoryLedger(), LendingPolicy.OPEN);
    private final List<UsageEntry> booked = new ArrayList<>();
    private long links;
    private long now;
    private LinkEndpoint oak;
    private final LinkEndpoint broker;
    private final LinkEndpoint beta;

    UsageMeterTest() {
        core.usage().collect(0, 0);
        core.know(BETA, "beta", LabGrants.BOTH, 0);
        beta = open(new Identity(BETA, Role.PEER, "beta"));
        core.received(beta, new Message.Consent(LabGrants.BOTH), now);
        broker = open(new Identity(ALPHA, Role.USER, "ana"));
        oak = connectOak(List.of(), List.of());
    }

    private LinkEndpoint open(Identity who) {
        var link = new LinkEndpoint(links++, who);
        core.opened(link, now);
        return link;
    }

    private LinkEndpoint connectOak(List<Message.Hello.Occupied> occupied, List<JobId> jobs) {
        LinkEndpoint link = open(new Identity(ALPHA, Role.WORKER, "oak"));
        var condition = new Message.Condition(WorkerAvailability.OPEN, List.of());
        say(
                link,
                new Message.Hello(
                        new WorkerCapacity(4, 1L << 40, 2, 1L << 40),
                        true,
                        Long.MAX_VALUE,
                        condition,
                        occupied,
                        jobs,
                        List.of()));
        return link;
    }

    private void say(LinkEndpoint link, Message message) {
        core.received(link, message, now);
        core.drain(now);
    }

    private void submit(JobId job, ResourceRequest shape) {
        say(brokerOf(job), new Message.Introduction(job, new TaskNeeds(shape, 0, 0, List.of(), ""), List.of()));
        say(brokerOf(job), Message.Demand.of(job, 1, false));
    }

    private LinkEndpoint brokerOf(JobId job) {
        return job.equals(ANA) ? broker : beta;
    }

    private void report(JobId job, WorkerId site, WorkerReport report) {
        say(site.equals(OAK) ? oak : beta, new Message.FromWorker(job, site, report));
    }

    private void start(JobId job, WorkerId site, int task) {
        report(job, site, new WorkerReport.Started(id(task), 0));
    }

    /** Every result claims to have taken a year. */
    private void finish(JobId job, WorkerId site, int task, AttemptOutcome outcome) {
        report(
                job,
                site,
                new WorkerReport.Finished(
                        AttemptResult.workerFault(id(task), 365 * DAY, "").with(outcome, ""), task));
    }

    private void judge(JobId job, WorkerId site, int task, Verdict verdict) {
        say(brokerOf(job), new Message.ToWorker(job, site, new BrokerInstruction.Forget(id(task), verdict)));
    }

    private void succeed(JobId job, WorkerId site, int task) {
        finish(job, site, task, AttemptOutcome.SUCCEEDED);
        judge(job, site, task, Verdict.USED);
    }

    private static AttemptId id(int task) {
        return new AttemptId(task, 0, task);
    }

    private static UsageAmount cores(long used, long wasted, long tasks) {
        return new UsageAmount(used, 0, wasted, 0, tasks);
    }

    private Map<UsageAccount, UsageAmount> usage() {
        return usageFrom(0);
    }

    private Map<UsageAccount, UsageAmount> usageFrom(long since) {
        booked.addAll(core.usage().collect(now, now));
        Map<UsageAccount, UsageAmount> sums = new HashMap<>();
        booked.stream()
                .filter(entry -> entry.until() > since)
                .forEach(entry -> sums.merge(
                        entry.account(),
                        entry.perMilli().times(entry.until() - Math.max(since, entry.from())),
                        UsageAmount::plus));
        return sums;
    }

    @Test
    void workAtHomeLentAndBorrowedIsBookedOnceByThePeersClock() {
        submit(ANA, ResourceRequest.PLAIN);
        submit(BO, ResourceRequest.PLAIN);
        start(ANA, OAK, 1);
        start(ANA, FAR, 2);
        now = 100;
        succeed(ANA, OAK, 1);
        start(BO, OAK, 1);
        now = 300;
        succeed(ANA, FAR, 2);
        succeed(BO, OAK, 1);
        now = DAY;

        assertThat(usage())
                .isEqualTo(Map.of(AT_HOME, cores(100, 0, 1), BORROWED, cores(300, 0, 1), LENT, cores(200, 0, 1)));
    }

    @Test
    void aTaskCountsForAllItsCoresAndGpusWhileItStillRuns() {
        submit(ANA, new ResourceRequest(4, 0, 2, Map.of()));
        start(ANA, OAK, 1);
        now = 3 * DAY;

        assertThat(usage()).isEqualTo(Map.of(AT_HOME, new UsageAmount(12 * DAY, 6 * DAY, 0, 0, 0)));
    }

    @Test
    void wasteGoesToTheTimeAndGroupAtWhichItWasSpent() {
        core.usage().setGroups(Map.of("ana", "optics"), now);
        submit(ANA, ResourceRequest.PLAIN);
        start(ANA, OAK, 1);
        now = 2 * DAY;
        core.usage().setGroups(Map.of("ana", "plasma"), now);
        now = 3 * DAY;
        finish(ANA, OAK, 1, AttemptOutcome.FAILED);

        assertThat(usageFrom(DAY))
                .isEqualTo(Map.of(
                        new UsageAccount(ALPHA, "ana", "optics", ALPHA, "default"), cores(DAY, DAY, 0),
                        new UsageAccount(ALPHA, "ana", "plasma", ALPHA, "default"), cores(DAY, DAY, 0)));
    }

    @Test
    void aRemovedUsersLastMomentsStayInTheirGroup() {
        core.usage().setGroups(Map.of("ana", "optics"), now);
        submit(ANA, ResourceRequest.PLAIN);
        start(ANA, OAK, 1);
        now = DAY;
        core.usage().setGroups(Map.of("ben", ""), now);
        now = 2 * DAY;

        assertThat(usage()).containsOnlyKeys(new UsageAccount(ALPHA, "ana", "optics", ALPHA, "default"));
    }

    @ParameterizedTest
    @EnumSource(names = {"UNUSED", "REJECTED"})
    void aSuccessThatItsBrokerDoesNotUseIsWaste(Verdict verdict) {
        submit(ANA, ResourceRequest.PLAIN);
        start(ANA, FAR, 1);
        now = 100;
        finish(ANA, FAR, 1, AttemptOutcome.SUCCEEDED);
        judge(ANA, FAR, 1, verdict);

        assertThat(usage()).isEqualTo(Map.of(BORROWED, cores(100, 100, 0)));
    }

    @Test
    void anOutrunOrPreemptedAttemptIsWasteAndACheckpointIsNot() {
        submit(ANA, ResourceRequest.PLAIN);
        start(ANA, FAR, 1);
        start(ANA, OAK, 2);
        now = 100;
        say(broker, new Message.ToWorker(ANA, FAR, new BrokerInstruction.Withdraw(id(1), true)));
        report(ANA, OAK, WorkerReport.Dropped.free(id(2)));
        start(ANA, OAK, 3);
        now = 150;
        finish(ANA, OAK, 3, AttemptOutcome.CHECKPOINTED);
        judge(ANA, OAK, 3, Verdict.USED);
        now = DAY;

        assertThat(usage()).isEqualTo(Map.of(BORROWED, cores(100, 100, 0), AT_HOME, cores(150, 100, 0)));
    }

    @Test
    void aLostWorkersAttemptIsWasteUntilItReturns() {
        submit(ANA, ResourceRequest.PLAIN);
        start(ANA, OAK, 1);
        now = 100;
        core.closed(oak, now);
        now = 500;
        assertThat(usage()).isEqualTo(Map.of(AT_HOME, cores(100, 100, 0)));

        oak = connectOak(List.of(new Message.Hello.Occupied(0, ANA, ResourceRequest.PLAIN)), List.of(ANA));
        now = 510;
        start(ANA, OAK, 1);
        now = 600;
        succeed(ANA, OAK, 1);

        assertThat(usage()).isEqualTo(Map.of(AT_HOME, cores(200, 0, 1)));
    }

    @Test
    void anAttemptThatOutlastedARestartIsBookedWhileItsBrokerIsStillAway() {
        oak = connectOak(
                List.of(new Message.Hello.Occupied(1, ANA, new ResourceRequest(2, 0, 0, Map.of()))), List.of(ANA));
        now = 100;
        say(oak, new Message.Vacated(1));
        now = DAY;

        assertThat(usage()).isEqualTo(Map.of(AT_HOME, cores(200, 0, 0)));
    }

    @Test
    void aRepeatedResultIsOneTask() {
        submit(ANA, ResourceRequest.PLAIN);
        start(ANA, OAK, 1);
        now = 100;
        succeed(ANA, OAK, 1);
        finish(ANA, OAK, 1, AttemptOutcome.SUCCEEDED);
        judge(ANA, OAK, 1, Verdict.USED_EARLIER);

        assertThat(usage()).isEqualTo(Map.of(AT_HOME, cores(100, 0, 1)));
    }

    @Test
    void nothingIsBookedWhileAnAttemptIsSuspendedForTheMachinesOwner() {
        submit(ANA, ResourceRequest.PLAIN);
        start(ANA, OAK, 1);
        now = 100;
        report(ANA, OAK, new WorkerReport.Suspended(id(1), true));
        now = DAY;
        report(ANA, OAK, new WorkerReport.Suspended(id(1), false));
        now += 50;

        assertThat(usage()).isEqualTo(Map.of(AT_HOME, cores(150, 0, 0)));
    }

    @Test
    void aBorrowerCannotStopTheMeterWithAnEarlyVerdictOrByGoingAway() {
        submit(BO, ResourceRequest.PLAIN);
        start(BO, OAK, 1);
        judge(BO, OAK, 1, Verdict.USED);
        core.closed(beta, now);
        now = 100;

        assertThat(usage()).isEqualTo(Map.of(LENT, cores(100, 0, 0)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"link", "worker", "job"})
    void aBorrowedAttemptIsNotBookedOnceItIsOutOfSight(String gone) {
        submit(ANA, ResourceRequest.PLAIN);
        start(ANA, FAR, 1);
        now = 100;
        switch (gone) {
            case "link" -> core.closed(beta, now);
            case "worker" -> say(beta, new Message.WorkerLost(ANA, FAR, Message.WorkerLost.Cause.UNKNOWN));
            default -> say(broker, new Message.Ended(ANA));
        }
        now = DAY;

        assertThat(usage()).isEqualTo(Map.of(BORROWED, cores(100, 100, 0)));
    }

    @Property(seed = "1", tries = 200)
    void whateverIsReportedASlotIsNeverBookedTwiceAndWasteIsAPartOfIt(
            @ForAll List<@IntRange(max = 20) Integer> events) {
        var lab = new UsageMeterTest();
        lab.submit(ANA, ResourceRequest.PLAIN);
        for (int event : events) {
            int task = 1 + event % 3;
            switch (event / 3) {
                case 0, 1 -> lab.start(ANA, FAR, task);
                case 2 -> lab.finish(ANA, FAR, task, AttemptOutcome.SUCCEEDED);
                case 3 -> lab.finish(ANA, FAR, task, AttemptOutcome.FAILED);
                case 4 -> lab.judge(ANA, FAR, task, Verdict.USED);
                case 5 -> lab.judge(ANA, FAR, task, Verdict.REJECTED);
                default -> lab.say(lab.beta, new Message.WorkerLost(ANA, FAR, Message.WorkerLost.Cause.UNKNOWN));
            }
            lab.now += 10;
        }

        for (long since = 0; since < lab.now; since += 10) {
            UsageAmount used = lab.usageFrom(since).getOrDefault(BORROWED, UsageAmount.NONE);
            assertThat(used.coreMillis()).isLessThanOrEqualTo(lab.now - since);
            assertThat(used.wastedCoreMillis()).isBetween(0L, used.coreMillis());
        }
    }
}
