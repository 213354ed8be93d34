package org.favorgrid.broker.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.replication.WorkQueuePolicy;
import org.junit.jupiter.api.Test;

class OutcomeHandlerTest {
    private static final LabId LAB = new LabId("ab".repeat(16));
    private static final JobId JOB = new JobId(LAB, "ana", "cd".repeat(16));
    private static final SchedulableTask TASK = new SchedulableTask(
            1,
            7,
            0,
            "",
            Optional.empty(),
            Manifest.EMPTY,
            0,
            List.of(),
            OutputSelection.ALL,
            Checkpoint.NONE,
            false,
            false);

    private static final WorkerId OURS = new WorkerId(LAB, "ours");
    private static final WorkerId THEIRS = new WorkerId(new LabId("ef".repeat(16)), "theirs");

    private final TaskGroupCore core = new TaskGroupCore(
            new TaskGroupConfig(
                    JOB,
                    new TaskSettings("job", FolderAccess.whole("/job"), List.of(), 0, 0, 85, List.of(), ""),
                    TaskNeeds.NONE,
                    1,
                    new TaskGroupConfig.Retries(2, false, Set.of()),
                    false,
                    SchedulingOptions.DEFAULT.withReplicas(1),
                    new TaskGroupConfig.HomeSoftware("", "--software /lib")),
            new WorkQueuePolicy(),
            new OneTask(),
            1,
            new AtomicLong()::incrementAndGet,
            OptionalLong.empty());

    @Test
    void aWorkerThatReturnsWithAnOldCheckpointDoesNotSetItsTaskBack() {
        core.connected(0);
        Attempt early = runOn("laptop");
        lose("laptop");
        save("server", runOn("server"), "far along");
        lose("server");
        save("laptop", early, "just begun");

        assertThat(runOn("desk").resume().stdout()).isEqualTo(Blob.of("far along".getBytes(UTF_8)));
    }

    @Test
    void aFailureInALabThatLacksSoftwareCostsNothingAndIsExplainedOnceTheOwnLabSucceeds() {
        connectWith(OURS, THEIRS);

        assertThat(end(THEIRS, runOn(THEIRS), 1)).noneMatch(BrokerEffect.Failed.class::isInstance);

        assertThat(end(OURS, runOn(OURS), 0))
                .anyMatch(effect -> effect instanceof BrokerEffect.Accept accept
                        && accept.result().cause().endsWith("add --software /lib"));
    }

    @Test
    void aTaskThatFailsInItsOwnLabTooHearsNothingOfSoftware() {
        connectWith(OURS, THEIRS);
        end(THEIRS, runOn(THEIRS), 1);

        assertThat(failures(end(OURS, runOn(OURS), 1))).containsExactly("exit 1");
        assertThat(failures(end(THEIRS, runOn(THEIRS), 1))).containsExactly("exit 1");
    }

    @Test
    void anotherLabsFailureCountsIfTheOwnLabHasLostItsWorkers() {
        connectWith(OURS, THEIRS);
        end(THEIRS, runOn(THEIRS), 1);
        core.received(Message.Supply.none(JOB, LAB, "lab", ""), 0);

        assertThat(failures(end(THEIRS, runOn(THEIRS), 1)))
                .singleElement()
                .asString()
                .startsWith("exit 1")
                .contains("add --software /lib");
    }

    @Test
    void workersThatARequirementRulesOutCountOnlyOnceEveryLabHasAnswered() {
        var ruledOut = List.of(new ExclusionReason(ExclusionReason.Cause.REQUIREMENT, "x", "why", 1, 0, 0));
        core.connected(0);
        core.received(new Message.Supply(JOB, LAB, "lab", "", 0, List.of(), List.of(), List.of(), ruledOut, 0), 0);
        core.received(Message.Supply.none(JOB, THEIRS.lab(), "other", "has yet to answer"), 0);
        assertThat(core.areAllRuledOutBy("why")).isFalse();

        core.received(Message.Supply.none(JOB, THEIRS.lab(), "other", ""), 0);

        assertThat(core.areAllRuledOutBy("why")).isTrue();
        assertThat(core.areAllRuledOutBy("another reason")).isFalse();

        var pilots = List.of(new ExclusionReason(ExclusionReason.Cause.PILOTS_TO_COME, "", "", 0, 0, 0));
        core.received(
                new Message.Supply(JOB, THEIRS.lab(), "other", "", 0, List.of(), List.of(), List.of(), pilots, 0), 0);

        assertThat(core.areAllRuledOutBy("why")).isFalse();
    }

    private void connectWith(WorkerId... workers) {
        core.connected(0);
        for (WorkerId site : workers) {
            core.received(
                    new Message.Supply(
                            JOB, site.lab(), "lab", "", 1, List.of(site.worker()), List.of(), List.of(), List.of(), 0),
                    0);
        }
    }

    /** Ends an attempt and its lease, and returns what the core makes of that. */
    private List<BrokerEffect> end(WorkerId site, Attempt attempt, int exitStatus) {
        var result = new AttemptResult(
                attempt.id(),
                exitStatus == 0 ? AttemptOutcome.SUCCEEDED : AttemptOutcome.FAILED,
                exitStatus,
                exitStatus == 0 ? "" : "exit " + exitStatus,
                1,
                0,
                Blob.EMPTY,
                Blob.EMPTY,
                Manifest.EMPTY,
                List.of());
        core.received(new Message.FromWorker(JOB, site, new WorkerReport.Finished(result, 1)), 0);
        core.received(new Message.WorkerLost(JOB, site, Message.WorkerLost.Cause.UNKNOWN), 0);
        return core.drain(0);
    }

    private static List<String> failures(List<BrokerEffect> effects) {
        return effects.stream()
                .filter(BrokerEffect.Failed.class::isInstance)
                .map(failed -> ((BrokerEffect.Failed) failed).result().cause())
                .toList();
    }

    private Attempt runOn(String worker) {
        return runOn(new WorkerId(LAB, worker));
    }

    private Attempt runOn(WorkerId site) {
        core.received(new Message.Granted(JOB, new Lease(site, 0, 1, 1), ResourceRequest.PLAIN, true, 0, List.of()), 0);
        core.received(new Message.FromWorker(JOB, site, new WorkerReport.CaughtUp()), 0);
        for (BrokerEffect effect : core.drain(0)) {
            if (effect instanceof BrokerEffect.Send send
                    && send.message() instanceof Message.ToWorker relayed
                    && relayed.order() instanceof BrokerInstruction.Run run) {
                return run.attempt();
            }
        }
        throw new AssertionError("nothing was sent to " + site);
    }

    private void lose(String worker) {
        core.received(new Message.WorkerLost(JOB, new WorkerId(LAB, worker), Message.WorkerLost.Cause.UNKNOWN), 0);
    }

    private void save(String worker, Attempt attempt, String printed) {
        byte[] bytes = printed.getBytes(UTF_8);
        var result = new AttemptResult(
                attempt.id(),
                AttemptOutcome.CHECKPOINTED,
                85,
                "",
                1,
                0,
                Blob.of(bytes),
                Blob.EMPTY,
                Manifest.EMPTY,
                List.of(new Bytes(bytes)));
        core.received(new Message.FromWorker(JOB, new WorkerId(LAB, worker), new WorkerReport.Finished(result, 1)), 0);
    }

    private static final class OneTask implements TaskSource {
        private boolean read;

        @Override
        public List<SchedulableTask> next() {
            List<SchedulableTask> page = read ? List.of() : List.of(TASK);
            read = true;
            return page;
        }

        @Override
        public Optional<SchedulableTask> find(int number) {
            return Optional.of(TASK);
        }

        @Override
        public int lastNumber() {
            return 1;
        }

        @Override
        public void rewind() {
            read = false;
        }

        @Override
        public List<Blob> largestInputs() {
            return List.of();
        }
    }
}
