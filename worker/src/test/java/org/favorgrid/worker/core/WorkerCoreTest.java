package org.favorgrid.worker.core;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.worker.core.WorkerCore.Effect;
import org.junit.jupiter.api.Test;

class WorkerCoreTest {
    private static final LabId LAB = new LabId("a".repeat(32));
    private static final WorkerId SELF = new WorkerId(LAB, "oak");
    private static final JobId ANA = new JobId(LAB, "ana", "1".repeat(32));
    private static final JobId BOB = new JobId(LAB, "bob", "2".repeat(32));
    private static final WorkerAvailability OWNER =
            new WorkerAvailability(WorkerAvailability.State.OWNER, "the keyboard is in use");
    private static final WorkerCapacity CAPACITY = new WorkerCapacity(4, 1000, 2, Long.MAX_VALUE);

    private final WorkerCore core = new WorkerCore(
            SELF, CAPACITY, true, new Message.Condition(WorkerAvailability.OPEN, List.of()), Long.MAX_VALUE, 0);
    private final Map<Integer, SlotAssignment> running = new HashMap<>();
    private final Map<Integer, Message.Granted> grants = new HashMap<>();
    private long now;
    private long serial;

    WorkerCoreTest() {
        core.connected(List.of(), now);
        story();
    }

    private void lease(int slot, JobId job, ResourceRequest shape, int checkpointCode) {
        var grant =
                new Message.Granted(job, new Lease(SELF, slot, 1, ++serial), shape, true, Long.MAX_VALUE, List.of());
        grants.put(slot, grant);
        core.received(grant, now);
        order(
                job,
                new BrokerInstruction.Configure(
                        grant.lease(),
                        new TaskSettings(
                                "job", FolderAccess.whole("/job"), List.of(), 0, 022, checkpointCode, List.of(), "")));
    }

    private void send(int slot, int task) {
        Message.Granted grant = requireNonNull(grants.get(slot));
        var outputs = new OutputSelection(List.of(), List.of(), List.of("state"));
        order(
                grant.job(),
                new BrokerInstruction.Run(
                        grant.lease(),
                        new Attempt(id(task), 1, false, "true", Manifest.EMPTY, List.of(), outputs, Checkpoint.NONE)));
    }

    private void run(int slot, int task, ResourceRequest shape, int checkpointCode) {
        lease(slot, ANA, shape, checkpointCode);
        send(slot, task);
        story();
    }

    private void order(JobId job, BrokerInstruction order) {
        core.received(new Message.ToWorker(job, SELF, order), now);
    }

    private void finish(int slot, AttemptOutcome outcome) {
        AttemptId attempt = requireNonNull(running.remove(slot)).attempt().id();
        core.finished(slot, AttemptResult.workerFault(attempt, 1000, "").with(outcome, ""), now);
    }

    private static AttemptId id(int task) {
        return new AttemptId(task, 0, task);
    }

    private static ResourceRequest shape(int cpus, long memory, int gpus) {
        return new ResourceRequest(cpus, memory, gpus, Map.of());
    }

    /** What the core has done since the last call, with its messages last. */
    private List<String> story() {
        List<String> lines = new ArrayList<>();
        for (Effect effect : core.drain(now)) {
            if (effect instanceof Effect.Start start) {
                SlotAssignment assignment = start.assignment();
                running.put(start.slot(), assignment);
                lines.add("start " + assignment.attempt().id().task()
                        + (assignment.gpus().isEmpty() ? "" : " on " + assignment.gpus()));
            } else if (effect instanceof Effect.Kill kill) {
                lines.add("kill slot " + kill.slot());
            } else if (effect instanceof Effect.Save save) {
                lines.add("save slot " + save.slot());
            } else if (effect instanceof Effect.Suspend suspend) {
                lines.add((suspend.suspended() ? "stop" : "wake") + " slot " + suspend.slot());
            } else if (effect instanceof Effect.Send send) {
                tell(send.message()).ifPresent(lines::add);
            }
        }
        return lines;
    }

    private static Optional<String> tell(Message message) {
        if (message instanceof Message.Condition condition) {
            return Optional.of("is " + condition.availability().state());
        }
        WorkerReport report = message instanceof Message.FromWorker from ? from.report() : null;
        if (report instanceof WorkerReport.Finished finished) {
            return Optional.of(
                    finished.result().attempt().task() + " " + finished.result().outcome());
        }
        if (report instanceof WorkerReport.Dropped dropped) {
            return Optional.of(
                    dropped.attempt().task() + " dropped" + (dropped.cancelledMillis() > 0 ? " at a cost" : ""));
        }
        return report instanceof WorkerReport.Suspended suspended
                ? Optional.of(suspended.attempt().task() + (suspended.suspended() ? " suspended" : " goes on"))
                : Optional.empty();
    }

    /** Lets the time pass until the core wakes by itself, and returns how long that took. */
    private long sleep() {
        long before = now;
        now = core.nextWake();
        return now - before;
    }

    @Test
    void aLargeAttemptWaitsUntilThoseInItsWayAreReallyGone() {
        run(0, 1, shape(3, 0, 0), 0);
        core.received(new Message.Revoked(ANA, requireNonNull(grants.get(0)).lease()), now);
        core.received(new Message.Evict(0), now);
        lease(1, BOB, shape(2, 0, 0), 0);
        send(1, 2);
        assertThat(story()).containsExactly("kill slot 0");

        finish(0, AttemptOutcome.WORKER_FAULT);
        assertThat(story()).containsExactly("start 2", "1 dropped");
    }

    @Test
    void aStreamOfSmallAttemptsDoesNotStarveOneThatWaits() {
        run(0, 1, shape(1, 600, 0), 0);
        send(0, 2);
        run(1, 3, shape(1, 900, 0), 0);

        finish(0, AttemptOutcome.SUCCEEDED);
        assertThat(story()).containsExactly("start 3", "1 SUCCEEDED");
        finish(1, AttemptOutcome.SUCCEEDED);
        assertThat(story()).containsExactly("start 2", "3 SUCCEEDED");
    }

    @Test
    void aLeaseThatIsRenewedIsNotHandedBackAsUnused() {
        lease(0, ANA, ResourceRequest.PLAIN, 0);
        now += SlotQueues.UNUSED_LEASE_MILLIS - 1;
        order(
                ANA,
                new BrokerInstruction.Configure(
                        requireNonNull(grants.get(0)).lease(),
                        new TaskSettings("job", FolderAccess.whole("/job"), List.of(), 0, 022, 0, List.of(), "")));
        now += SlotQueues.UNUSED_LEASE_MILLIS - 1;
        story();
        send(0, 1);
        assertThat(story()).contains("start 1");
    }

    @Test
    void anAttemptThatCouldNeverFitIsHandedBack() {
        lease(0, ANA, shape(1, 0, 3), 0);
        send(0, 1);
        assertThat(story()).containsExactly("1 dropped");
    }

    @Property(tries = 100, seed = "1")
    void nothingIsEverOverbookedAndEverythingRuns(@ForAll long seed) {
        var random = new Random(seed);
        var worker = new WorkerCoreTest();
        int left = 0;
        for (int slot = 0; slot < CAPACITY.slots(); slot++) {
            worker.lease(slot, ANA, shape(1 + random.nextInt(3), random.nextInt(700), random.nextInt(3)), 0);
            for (int queued = random.nextInt(4); queued > 0; queued--) {
                worker.send(slot, ++left);
            }
        }
        for (worker.story(); !worker.running.isEmpty(); worker.story()) {
            Collection<SlotAssignment> all = worker.running.values();
            assertThat(all.stream().mapToInt(each -> each.shape().cpus()).sum()).isLessThanOrEqualTo(CAPACITY.slots());
            assertThat(all.stream().mapToLong(each -> each.shape().memory()).sum())
                    .isLessThanOrEqualTo(CAPACITY.memory());
            assertThat(all).allMatch(each -> each.gpus().size() == each.shape().gpus());
            assertThat(all.stream().flatMap(each -> each.gpus().stream()))
                    .doesNotHaveDuplicates()
                    .isSubsetOf(0, 1);
            worker.finish(
                    List.copyOf(worker.running.keySet()).get(random.nextInt(all.size())), AttemptOutcome.SUCCEEDED);
            left--;
        }
        assertThat(left).isZero();
    }

    @Test
    void theOwnersReturnSuspendsWhatRunsAndHandsBackWhatWaits() {
        run(0, 1, ResourceRequest.PLAIN, 0);
        send(0, 2);

        core.govern(OWNER, AttemptAction.SUSPEND, now);
        send(0, 3);
        assertThat(story()).containsExactly("stop slot 0", "is OWNER", "2 dropped", "1 suspended", "3 dropped");
        core.govern(OWNER, AttemptAction.SUSPEND, now);
        assertThat(story()).isEmpty();

        core.received(new Message.CatchUp(ANA), now);
        assertThat(story()).containsExactly("1 suspended");

        core.govern(WorkerAvailability.OPEN, AttemptAction.RUN, now);
        assertThat(story()).containsExactly("wake slot 0", "is OPEN", "1 goes on");
    }

    @Test
    void evictionCostsNothingAndGivesTenMinutesToThoseThatCanSave() {
        run(0, 1, ResourceRequest.PLAIN, 0);
        run(1, 2, ResourceRequest.PLAIN, 85);
        run(2, 3, ResourceRequest.PLAIN, 85);
        run(3, 4, ResourceRequest.PLAIN, 85);
        core.received(new Message.Away(ANA), now);

        core.govern(OWNER, AttemptAction.EVICT, now);
        assertThat(story()).containsExactly("kill slot 0", "save slot 1", "save slot 2", "save slot 3", "is OWNER");
        finish(0, AttemptOutcome.WORKER_FAULT);
        finish(1, AttemptOutcome.CHECKPOINTED);
        finish(2, AttemptOutcome.WORKER_FAULT);
        assertThat(story()).containsExactly("1 dropped", "2 CHECKPOINTED", "3 dropped");

        assertThat(sleep()).isEqualTo(600_000);
        assertThat(story()).containsExactly("kill slot 3");
        finish(3, AttemptOutcome.CHECKPOINTED);
        assertThat(story()).containsExactly("4 dropped");

        assertThat(core.isDrained()).isFalse();
        order(ANA, new BrokerInstruction.Forget(id(2), false));
        assertThat(core.isDrained()).isTrue();
    }

    @Test
    void anotherJobWaitsUnderASecondForACheckpoint() {
        run(0, 1, ResourceRequest.PLAIN, 85);
        lease(0, BOB, ResourceRequest.PLAIN, 0);
        send(0, 2);
        assertThat(story()).containsExactly("save slot 0");

        assertThat(sleep()).isEqualTo(700);
        assertThat(story()).containsExactly("kill slot 0");
        finish(0, AttemptOutcome.WORKER_FAULT);
        assertThat(story()).containsExactly("start 2", "1 dropped");
    }

    @Test
    void aTaskThatEndedJustBeforeItWasAskedToSaveKeepsItsResult() {
        run(0, 1, ResourceRequest.PLAIN, 85);
        core.received(new Message.Evict(0), now);
        finish(0, AttemptOutcome.SUCCEEDED);
        assertThat(story()).containsExactly("save slot 0", "1 SUCCEEDED");
    }

    @Test
    void cancellingDoesNotWaitForACheckpoint() {
        run(0, 1, ResourceRequest.PLAIN, 85);
        core.govern(OWNER, AttemptAction.EVICT, now);
        story();
        order(ANA, new BrokerInstruction.Withdraw(id(1), true));
        finish(0, AttemptOutcome.CHECKPOINTED);
        assertThat(story()).containsExactly("kill slot 0", "1 dropped at a cost");
    }

    @Test
    void aStoppingWorkerStaysUntilItsCheckpointsAreHome() {
        run(0, 1, ResourceRequest.PLAIN, 0);
        run(1, 2, ResourceRequest.PLAIN, 85);

        core.leave(now);
        core.govern(WorkerAvailability.OPEN, AttemptAction.RUN, now);
        assertThat(story()).containsExactly("kill slot 0", "save slot 1", "is DRAINING");
        finish(0, AttemptOutcome.WORKER_FAULT);
        finish(1, AttemptOutcome.CHECKPOINTED);
        assertThat(story()).containsExactly("2 CHECKPOINTED");

        assertThat(core.canLeave()).isFalse();
        order(ANA, new BrokerInstruction.Forget(id(2), false));
        assertThat(core.canLeave()).isTrue();
    }

    @Test
    void aPreemptedWorkerGivesBackWhatCannotSaveAtOnceAndTheRestByItsDeadline() {
        run(0, 1, ResourceRequest.PLAIN, 0);
        run(1, 2, ResourceRequest.PLAIN, 85);

        core.giveWay(now + 3_600_000);
        assertThat(story()).containsExactly("kill slot 0", "save slot 1", "is DRAINING");
        finish(0, AttemptOutcome.WORKER_FAULT);
        assertThat(story()).anyMatch(line -> line.contains("1 dropped"));

        now += 3_599_999;
        assertThat(story()).doesNotContain("kill slot 1");
        assertThat(core.canLeave()).isFalse();
        now++;
        assertThat(story()).containsExactly("kill slot 1");
        assertThat(core.canLeave()).isTrue();
    }

    @Test
    void aLicenceIsNotKeptForLongWithoutThePeer() {
        run(0, 1, ResourceRequest.PLAIN, 0);
        run(1, 2, new ResourceRequest(1, 0, 0, Map.of("matlab", 1)), 85);
        core.disconnected(now);
        now += Limits.COUNTED_ALONE_MILLIS - 1;
        core.connected(List.of(), now);
        core.received(new Message.CatchUp(ANA), now);
        story();
        now += Limits.COUNTED_ALONE_MILLIS;
        assertThat(story()).isEmpty();

        core.disconnected(now);
        story();
        assertThat(sleep()).isEqualTo(Limits.COUNTED_ALONE_MILLIS);
        assertThat(story()).containsExactly("kill slot 1");
    }
}
