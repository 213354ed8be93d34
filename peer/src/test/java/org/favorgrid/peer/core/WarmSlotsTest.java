package org.favorgrid.peer.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarmSlotsTest {
    private static final LabId LAB = new LabId("a".repeat(32));
    private static final JobId STREAM = new JobId(LAB, "ana", "b".repeat(32));
    private static final JobId OTHER = new JobId(LAB, "bob", "c".repeat(32));
    private static final TaskSettings SETTING =
            new TaskSettings("stream", FolderAccess.whole("/job"), List.of(), 0, 0, 0, List.of(), "");

    private final PeerCore core =
            new PeerCore(new Identity(LAB, Role.PEER, "alpha"), 1, new MemoryLedger(), LendingPolicy.OPEN);
    private long links;
    private final LinkEndpoint worker = open(Role.WORKER, "oak");
    private final LinkEndpoint stream = open(Role.USER, "ana");

    @BeforeEach
    void joinAWorkerOfOneSlot() {
        core.received(
                worker,
                new Message.Hello(
                        WorkerCapacity.of(1),
                        true,
                        Long.MAX_VALUE,
                        new Message.Condition(WorkerAvailability.OPEN, List.of()),
                        List.of(),
                        List.of(),
                        List.of()),
                0);
    }

    @Test
    void anEmptySpareSlotGivesWayAtOnce() {
        hold(0, 1);

        core.received(open(Role.USER, "bob"), Message.Demand.of(OTHER, 1, false), 1);

        assertThat(toWorker(Message.Granted.class))
                .extracting(Message.Granted::job)
                .containsExactly(OTHER);
    }

    @ParameterizedTest
    @CsvSource({"0, 1, 2", "1, 0, 1"})
    void onlyASlotThatWouldGiveWayCanBeRenewed(int slots, int spare, int passedOn) {
        Lease lease = hold(slots, spare);

        for (int time = 0; time < 2; time++) {
            core.received(
                    stream,
                    new Message.ToWorker(STREAM, lease.site(), new BrokerInstruction.Configure(lease, SETTING)),
                    1);
        }

        assertThat(toWorker(Message.ToWorker.class)).hasSize(passedOn);
    }

    private Lease hold(int slots, int spare) {
        core.received(stream, new Message.Demand(STREAM, slots, spare, false, AvoidList.NONE, 0), 0);
        return toWorker(Message.Granted.class).get(0).lease();
    }

    private <T> List<T> toWorker(Class<T> kind) {
        return core.drain(1).stream()
                .flatMap(effect ->
                        effect instanceof PeerEffect.Send send && send.to().equals(worker)
                                ? Stream.of(send.message())
                                : Stream.empty())
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    private LinkEndpoint open(Role role, String name) {
        var link = new LinkEndpoint(links++, new Identity(LAB, role, name));
        core.opened(link, 0);
        return link;
    }
}
