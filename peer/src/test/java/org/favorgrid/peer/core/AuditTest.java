package org.favorgrid.peer.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.sharing.Policy;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Availability;
import org.favorgrid.protocol.Capacity;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Order;
import org.favorgrid.protocol.Outputs;
import org.favorgrid.protocol.Report;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.Setting;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuditTest {
    private static final LabId LAB = new LabId("a".repeat(32));
    private static final JobId JOB = new JobId(LAB, "ana", "b".repeat(32));

    @ParameterizedTest
    @CsvSource({"'', a.txt", "python3 words.py, python3 words.py <<< a.txt"})
    void theLogNamesAllThatRan(String engine, String logged) {
        var core = new PeerCore(new Identity(LAB, Role.PEER, "alpha"), 1, new MemoryLedger(), Policy.OPEN);
        var worker = new Endpoint(0, new Identity(LAB, Role.WORKER, "oak"));
        var broker = new Endpoint(1, new Identity(LAB, Role.USER, "ana"));
        core.opened(worker, 0);
        core.opened(broker, 0);
        var open = new Message.Condition(Availability.OPEN, List.of());
        core.received(
                worker,
                new Message.Hello(Capacity.of(1), true, Long.MAX_VALUE, open, List.of(), List.of(), List.of()),
                0);
        core.received(broker, Message.Demand.of(JOB, 1, false), 0);
        Lease lease = core.drain(0).stream()
                .flatMap(effect -> effect instanceof Effect.Send send && send.message() instanceof Message.Granted grant
                        ? Stream.of(grant.lease())
                        : Stream.empty())
                .findFirst()
                .orElseThrow();
        var setting = new Setting("words", FolderAccess.whole("/job"), List.of(), 0, 0, 0, List.of(), engine);
        var id = new AttemptId(1, 0, 1);
        var attempt = new Attempt(id, 1, false, "a.txt", Manifest.EMPTY, List.of(), Outputs.ALL, Checkpoint.NONE);

        core.received(broker, new Message.ToWorker(JOB, lease.site(), new Order.Configure(lease, setting)), 1);
        core.received(broker, new Message.ToWorker(JOB, lease.site(), new Order.Run(lease, attempt)), 1);
        core.received(worker, new Message.FromWorker(JOB, lease.site(), new Report.Started(id, 0)), 2);

        assertThat(core.drain(2)).contains(new Effect.Audit(JOB, 1, "oak", logged));
    }
}
