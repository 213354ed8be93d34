package org.favorgrid.broker.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.Checkpoint;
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
import org.favorgrid.replication.DeadlinePolicy;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.replication.StageDeadlines;
import org.junit.jupiter.api.Test;

/** Runs a task group under the deadline policy, and plays its peer. */
class DeadlinePolicyTest {
    private static final LabId LAB = new LabId("a".repeat(32));
    private static final WorkerId OAK = new WorkerId(LAB, "oak");
    private static final WorkerId PINE = new WorkerId(LAB, "pine");
    private static final JobId JOB = new JobId(LAB, "ann", "b".repeat(32));

    private final Set<Integer> waiting = new HashSet<>();
    private final Map<Integer, WorkerId> holders = new HashMap<>();
    private final Map<Integer, Long> risks = new HashMap<>();
    private final List<Message> sent = new ArrayList<>();
    private TaskGroupCore core = core(TaskNeeds.NONE);
    private long now;
    private long leases;

    @Test
    void aFewSlotsStayWarmAsSpareOnesAndTheRestGoBack() {
        turn();
        assertThat(demand()).matches(demand -> demand.slots() == 0 && demand.spare() == 2);

        grant(OAK, 0);
        grant(OAK, 1);
        grant(OAK, 2);
        turn();
        assertThat(sent).filteredOn(Message.Release.class::isInstance).hasSize(1);

        // Before their worker would hand them back as unused.
        sent.clear();
        now = core.nextWake();
        turn();
        assertThat(now).isLessThan(5000);
        assertThat(orders(BrokerInstruction.Configure.class)).hasSize(2);
    }

    @Test
    void noLicenceIsKeptWarm() {
        core = core(new TaskNeeds(new ResourceRequest(1, 0, 0, Map.of("matlab", 1)), 0, 0, List.of(), ""));
        turn();

        assertThat(demand().spare()).isZero();
    }

    @Test
    void eachTaskGoesToTheWorkerThatHoldsItsFile() {
        grant(OAK, 0);
        grant(PINE, 0);
        turn();
        holders.put(2, PINE);
        arrive(1, 2);

        assertThat(runs()).containsExactly("1 on oak", "2 on pine");
    }

    @Test
    void aTaskAtRiskGetsAReplicaOnAnotherWorkerBeforeThoseThatWait() {
        grant(OAK, 0);
        risks.put(1, 500L);
        arrive(1);
        now = core.nextWake();
        assertThat(now).isEqualTo(500);
        turn();
        assertThat(demand().avoid().bars(OAK)).isTrue();

        grant(PINE, 0);
        arrive(2);
        turn();

        assertThat(runs()).containsExactly("1 on oak", "1 on pine");
    }

    @Test
    void anIdleSlotRacesNoTaskThatIsNotAtRisk() {
        grant(OAK, 0);
        grant(PINE, 0);
        arrive(1);
        now += 60_000;
        turn();

        assertThat(runs()).hasSize(1);
    }

    @Test
    void anAbortedTaskIsKilledAndCanArriveAgain() {
        grant(OAK, 0);
        arrive(1);

        core.abort(1, "an input changed", now);
        arrive(1);

        assertThat(orders(BrokerInstruction.Withdraw.class)).singleElement().matches(BrokerInstruction.Withdraw::kill);
        assertThat(runs()).containsExactly("1 on oak", "1 on oak");
    }

    private void grant(WorkerId site, int slot) {
        core.received(
                new Message.Granted(
                        JOB, new Lease(site, slot, 1, ++leases), ResourceRequest.PLAIN, true, 1 << 30, List.of()),
                now);
        core.received(new Message.FromWorker(JOB, site, new WorkerReport.CaughtUp()), now);
    }

    private void arrive(int... tasks) {
        for (int task : tasks) {
            waiting.add(task);
            core.arrived(task);
        }
        turn();
    }

    private void turn() {
        core.drain(now).stream()
                .filter(BrokerEffect.Send.class::isInstance)
                .forEach(effect -> sent.add(((BrokerEffect.Send) effect).message()));
    }

    private Message.Demand demand() {
        return (Message.Demand) sent.stream()
                .filter(Message.Demand.class::isInstance)
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    private <T> List<T> orders(Class<T> kind) {
        return sent.stream()
                .filter(Message.ToWorker.class::isInstance)
                .map(message -> ((Message.ToWorker) message).order())
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    private List<String> runs() {
        return orders(BrokerInstruction.Run.class).stream()
                .map(run ->
                        run.attempt().id().task() + " on " + run.lease().site().worker())
                .toList();
    }

    private TaskGroupCore core(TaskNeeds needs) {
        var config = new TaskGroupConfig(
                JOB,
                new TaskSettings("stream", FolderAccess.whole("/job"), List.of(), 0, 0, 0, List.of(), ""),
                needs,
                Integer.MAX_VALUE,
                new TaskGroupConfig.Retries(2, false, Set.of()),
                false,
                SchedulingOptions.DEFAULT);
        var made = new TaskGroupCore(
                config,
                new DeadlinePolicy(new FakeDeadlines()),
                new Arrivals(),
                0,
                new AtomicLong()::incrementAndGet,
                OptionalLong.empty());
        made.connected(0);
        return made;
    }

    private final class Arrivals implements TaskSource {
        @Override
        public List<SchedulableTask> next() {
            return List.of();
        }

        @Override
        public Optional<SchedulableTask> find(int number) {
            return Optional.of(new SchedulableTask(
                            number,
                            number,
                            0,
                            "true",
                            Optional.empty(),
                            Manifest.EMPTY,
                            0,
                            List.of(),
                            OutputSelection.ALL,
                            Checkpoint.NONE,
                            false,
                            false))
                    .filter(task -> waiting.contains(number));
        }

        @Override
        public int lastNumber() {
            return 0;
        }

        @Override
        public void rewind() {}

        @Override
        public List<Blob> largestInputs() {
            return List.of();
        }
    }

    private final class FakeDeadlines implements StageDeadlines {
        @Override
        public long riskAt(int task, long since) {
            return risks.getOrDefault(task, Long.MAX_VALUE);
        }

        @Override
        public void replicated(int task) {
            risks.remove(task);
        }

        @Override
        public Optional<WorkerId> inputHolder(int task) {
            return Optional.ofNullable(holders.get(task));
        }

        @Override
        public String outputForNextStage(int task) {
            return "";
        }

        @Override
        public int warmSlots() {
            return 2;
        }

        @Override
        public int maxAttemptsPerSlot() {
            return 1;
        }
    }
}
