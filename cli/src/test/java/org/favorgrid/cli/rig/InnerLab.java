package org.favorgrid.cli.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.FavorHome;
import org.favorgrid.transport.link.Dialer;
import org.favorgrid.web.PageServer;
import org.favorgrid.worker.Worker;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;

/** A lab whose peer and worker run in the test's own process, which saves their JVMs. Its links are real. */
public final class InnerLab implements AutoCloseable {
    private final Rig rig;
    private final Address address = new Address("127.0.0.1", Rig.freePorts());
    private final LabAuthority authority;
    public final LabFolder folder;
    private final LabPeer peer;
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    /** The way to the peer for those who join through it. */
    public final Relay relay;

    private final Address relayed = new Address("127.0.0.1", Rig.freePorts());

    public InnerLab(Rig rig) throws IOException {
        this.rig = rig;
        folder = new LabFolder(rig.root().resolve("peer"));
        authority = folder.create(
                "alpha",
                address,
                address,
                Optional.empty(),
                Optional.empty(),
                "operator",
                rig.root().resolve("operator.key"));
        peer = LabPeer.start(folder);
        open.push(peer);
        relay = new Relay(relayed.port(), address.port());
        open.push(relay);
        rig.closeLater(this);
    }

    public Machine user(boolean throughRelay) throws IOException {
        Machine user = rig.machine("ana");
        Path key = new FavorHome(user.home).userKey();
        enrol(Role.USER, "ana", throughRelay).save(key);
        Lab.keepFromLearning(key, authority.lab());
        return user;
    }

    /** It has one slot. */
    public void startWorker(boolean throughRelay) throws IOException {
        startWorker("w1", rig.root().resolve("work"), List.of(), throughRelay);
    }

    /** Starts the workers pc1, pc2 and so on, with one slot each. */
    public void startWorkers(int count, List<WorkerAttribute> attributes) throws IOException {
        for (int number = 1; number <= count; number++) {
            startWorker("pc" + number, rig.root().resolve("work" + number), attributes, false);
        }
    }

    /** Serves the pages, as the lab's settings say now. */
    public void startPages() {
        PageServer pages = PageServer.start(folder, peer);
        open.push(pages);
        assertThat(pages.awaitStart()).isTrue();
    }

    private void startWorker(String name, Path work, List<WorkerAttribute> attributes, boolean throughRelay)
            throws IOException {
        Credentials key = enrol(Role.WORKER, name, throughRelay);
        Worker worker = Worker.start(new Worker.Options(
                key.identity(),
                "alpha",
                WorkerCapacity.of(1),
                ResourceCaps.NONE,
                Sandbox.unconfined(),
                work,
                BlobCache.none(),
                Optional.empty(),
                new Message.Condition(WorkerAvailability.OPEN, attributes),
                Long.MAX_VALUE,
                List.of()));
        open.push(worker);
        open.push(Dialer.keepConnected(() -> key, key.peer(), authority.lab().id(), worker, failure -> {}));
    }

    public String inviteWorker(String name) {
        try (MemberDatabase memberDatabase = folder.memberDatabase(authority.lab())) {
            Invitation invitation =
                    Invitation.create(Role.WORKER, address, authority.lab().id());
            memberDatabase.change(tables ->
                    tables.invitations().add(invitation, name, 1, Instant.now().plusSeconds(3600)));
            return invitation.token();
        }
    }

    @Override
    public void close() {
        for (AutoCloseable each : open) {
            try {
                each.close();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private Credentials enrol(Role role, String name, boolean throughRelay) {
        Credentials key = authority.issue(role, name, throughRelay ? relayed : address);
        try (MemberDatabase memberDatabase = folder.memberDatabase(authority.lab())) {
            memberDatabase.change(tables -> tables.members().add(key.keyFingerprint(), role, name, Instant.now()));
        }
        return key;
    }
}
