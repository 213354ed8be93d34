package org.favorgrid.peer.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.junit.jupiter.api.Test;

/** What a cluster's command is told of the lab. */
class ConnectedClustersTest {
    private static final LabId LAB = new LabId("a".repeat(32));
    private static final Identity CLUSTER = new Identity(LAB, Role.WORKER, "hpc");
    private static final JobId JOB = new JobId(LAB, "ana", "b".repeat(32));

    private final PeerCore core =
            new PeerCore(new Identity(LAB, Role.PEER, "alpha"), 1, new MemoryLedger(), LendingPolicy.OPEN);
    private long links;
    private final LinkEndpoint command = open(CLUSTER);

    private LinkEndpoint open(Identity who) {
        var link = new LinkEndpoint(links++, who);
        core.opened(link, 0);
        return link;
    }

    private void submit(int tasks, TaskNeeds needs) {
        LinkEndpoint broker = open(new Identity(LAB, Role.USER, "ana"));
        core.received(broker, new Message.Introduction(JOB, needs, List.of()), 0);
        core.received(broker, Message.Demand.of(JOB, tasks, false), 0);
    }

    private LinkEndpoint pilot(String name, int slots) {
        LinkEndpoint link = open(CLUSTER.pilot(name));
        var condition = new Message.Condition(WorkerAvailability.OPEN, List.of(WorkerAttribute.of("arch", "x86_64")));
        core.received(
                link,
                new Message.Hello(WorkerCapacity.of(slots), true, 60_000, condition, List.of(), List.of(), List.of()),
                0);
        return link;
    }

    private Message.Wants ask(long now) {
        core.drain(now);
        core.received(command, new Message.AskWants("Slurm is down"), now);
        return core.drain(now).stream()
                .flatMap(effect ->
                        effect instanceof PeerEffect.Send send && send.message() instanceof Message.Wants wants
                                ? Stream.of(wants)
                                : Stream.empty())
                .findFirst()
                .orElseThrow();
    }

    @Test
    void hearsOfTheTasksThatItsPilotsLeaveWaiting() {
        submit(10, new TaskNeeds(ResourceRequest.PLAIN, 0, 5000, List.of(), ""));
        pilot("7-0", 4);

        assertThat(ask(0))
                .isEqualTo(new Message.Wants(
                        List.of(new Message.Wants.Job(6, 1, 5000, 0, "")),
                        List.of(new Message.Wants.Pilot("7-0@hpc", true))));
        assertThat(core.status(0).workers().get(0).reason()).isEqualTo("Slurm is down");
    }

    @Test
    void thePagesShowItsPilotsAsHostsAndNotTheCommand() {
        pilot("7-0", 4);
        ask(0);

        assertThat(core.view(0).workers().stream().map(host -> host.status().name()))
                .containsExactly("7-0@hpc");
    }

    @Test
    void aJobThatTheLastPilotDidNotSuitGetsNoMoreForAWhile() {
        submit(1, TaskNeeds.NONE.and(new TaskNeeds.Requirement("arch == \"aarch64\"", "")));
        assertThat(ask(0).jobs().get(0).unfit()).isEmpty();
        core.closed(pilot("7-0", 1), 0);

        assertThat(ask(1000).jobs().get(0).unfit()).contains("did not meet", "aarch64");
        assertThat(ask(700_000).jobs().get(0).unfit()).isEmpty();
    }

    @Test
    void theOperatorsWordOnAClusterHoldsForItsPilots() {
        var disabled = new LabRules.Placement(LabRules.Duty.DISABLED, Optional.empty(), 1);
        core.rules(new LabRules(List.of(), Map.of("hpc", disabled), Map.of(), Map.of(), 1), 0);
        submit(3, TaskNeeds.NONE);
        pilot("7-0", 4);

        assertThat(ask(0).jobs())
                .containsExactly(new Message.Wants.Job(3, 1, 0, 0, "the lab's operator has disabled this cluster"));
    }
}
