package org.favorgrid.peer.core;

import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.WorkerAttribute;

/** A peer's core, and what its members have been sent. */
final class CoreFixture {
    static final LabId LAB = new LabId("a".repeat(32));

    final PeerCore core =
            new PeerCore(new Identity(LAB, Role.PEER, "alpha"), 1, new MemoryLedger(), LendingPolicy.OPEN);
    long now;
    private long links;

    LinkEndpoint open(Role role, String name) {
        var link = new LinkEndpoint(links++, new Identity(LAB, role, name));
        core.opened(link, now);
        return link;
    }

    LinkEndpoint worker(String name, List<WorkerAttribute> attributes) {
        LinkEndpoint link = open(Role.WORKER, name);
        say(
                link,
                new Message.Hello(
                        WorkerCapacity.of(1),
                        true,
                        Long.MAX_VALUE,
                        new Message.Condition(WorkerAvailability.OPEN, attributes),
                        List.of(),
                        List.of(),
                        List.of()));
        return link;
    }

    void say(LinkEndpoint from, Message... messages) {
        for (Message message : messages) {
            core.received(from, message, now);
        }
    }

    /** Ends a turn, and returns its messages of one kind. */
    <T> List<T> sent(Class<T> kind) {
        return core.drain(now).stream()
                .flatMap(effect -> effect instanceof PeerEffect.Send send ? Stream.of(send.message()) : Stream.empty())
                .filter(kind::isInstance)
                .map(kind::cast)
                .distinct()
                .toList();
    }
}
