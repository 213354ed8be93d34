package org.favorgrid.peer.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerReport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuditTest {
    private static final LabId LAB = new LabId("a".repeat(32));
    private static final JobId JOB = new JobId(LAB, "ana", "b".repeat(32));

    @ParameterizedTest
    @CsvSource({"'', a.txt", "python3 words.py, python3 words.py <<< a.txt"})
    void theLogNamesAllThatRan(String engine, String logged) {
        var core = new PeerCore(new Identity(LAB, Role.PEER, "alpha"), 1, new MemoryLedger(), LendingPolicy.OPEN);
        var worker = new LinkEndpoint(0, new Identity(LAB, Role.WORKER, "oak"));
        var broker = new LinkEndpoint(1, new Identity(LAB, Role.USER, "ana"));
        core.opened(worker, 0);
        core.opened(broker, 0);
        var open = new Message.Condition(WorkerAvailability.OPEN, List.of());
        core.received(
                worker,
                new Message.Hello(WorkerCapacity.of(1), true, Long.MAX_VALUE, open, List.of(), List.of(), List.of()),
                0);
        core.received(broker, Message.Demand.of(JOB, 1, false), 0);
        Lease lease = core.drain(0).stream()
                .flatMap(effect ->
                        effect instanceof PeerEffect.Send send && send.message() instanceof Message.Granted grant
                                ? Stream.of(grant.lease())
                                : Stream.empty())
                .findFirst()
                .orElseThrow();
        var setting = new TaskSettings("words", FolderAccess.whole("/job"), List.of(), 0, 0, 0, List.of(), engine);
        var id = new AttemptId(1, 0, 1);
        var attempt =
                new Attempt(id, 1, false, "a.txt", Manifest.EMPTY, List.of(), OutputSelection.ALL, Checkpoint.NONE);

        core.received(
                broker, new Message.ToWorker(JOB, lease.site(), new BrokerInstruction.Configure(lease, setting)), 1);
        core.received(broker, new Message.ToWorker(JOB, lease.site(), new BrokerInstruction.Run(lease, attempt)), 1);
        core.received(worker, new Message.FromWorker(JOB, lease.site(), new WorkerReport.Started(id, 0)), 2);

        assertThat(core.drain(2)).contains(new PeerEffect.Audit(JOB, 1, "oak", logged));
    }
}
