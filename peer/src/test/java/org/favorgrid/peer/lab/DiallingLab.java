package org.favorgrid.peer.lab;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.reach.LabRoutes;
import org.favorgrid.peer.reach.ReachReport;
import org.favorgrid.peer.reach.RelayKeeper;
import org.favorgrid.peer.reach.RelayOptions;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.link.AdmissionPolicy;
import org.favorgrid.transport.link.Enrolment;
import org.favorgrid.transport.link.EnrolmentReply;
import org.favorgrid.transport.link.EnrolmentRequest;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.LinkServer;
import org.favorgrid.transport.link.LinkSettings;
import org.favorgrid.transport.link.Ports;

/** A lab's port, diallers and relays, without its core. Like a peer, it keeps the link to each lab that it heard of last. */
final class DiallingLab implements AdmissionPolicy, LinkHandler, AutoCloseable {
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(17_100 + (int) (ProcessHandle.current().pid() % 20) * 50);

    final LabAuthority authority;
    final LabId id;
    final Address listen = freeAddress();
    final LabDialers dialers;
    final RelayKeeper keeper;
    final List<Link> opened = new CopyOnWriteArrayList<>();
    final List<Link> open = new CopyOnWriteArrayList<>();
    final List<String> failures = new CopyOnWriteArrayList<>();
    volatile Runnable beforeAdmitting = () -> {};
    private final ScheduledExecutorService timer = DaemonThreads.timer("test-lab");
    private final List<DiallingLab> grid;
    private final LinkServer server;

    /**
     * Joins the labs in the list, which hear of its contact at once.
     *
     * @param dialable whether it advertises the port at which it listens, or a closed one
     */
    DiallingLab(List<DiallingLab> grid, String name, boolean dialable, RelayOptions relay, Path folder) {
        this.grid = grid;
        authority = grid.isEmpty()
                ? LabAuthority.found(name)
                : Enrolment.joinAsLab(
                                Invitation.create(Role.PEER, grid.get(0).listen, grid.get(0).id),
                                name,
                                listen,
                                folder.resolve(name + ".key"))
                        .authority();
        id = authority.lab().id();
        Credentials key = authority.issue(Role.PEER, name, listen);
        var routes = new LabRoutes(
                () -> key,
                listen,
                lab -> grid.stream()
                        .filter(other -> other.id.equals(lab))
                        .map(other -> other.authority.lab().name())
                        .findFirst()
                        .orElse("?"));
        dialers = new LabDialers(routes, this, (lab, why) -> failures.add(why), timer);
        keeper = new RelayKeeper(
                routes, List.of(dialable ? listen : freeAddress()), relay, contact -> timer.execute(this::announce));
        server = LinkServer.start(listen, key, this, dialers.accepting(), LinkSettings.DEFAULT, relay.offer());
        grid.forEach(other -> dialers.know(other.id, other.keeper.contact()));
        grid.add(this);
        announce();
    }

    DiallingLab seekingRelays() {
        keeper.start(timer);
        return this;
    }

    void want(DiallingLab other) {
        dialers.want(other.id, other.keeper.contact());
    }

    String wayTo(DiallingLab other) {
        return dialers.wayTo(other.id).map(ReachReport.Way::text).orElse("");
    }

    @Override
    public Optional<String> refusal(Identity who, String keyFingerprint, LabChain lab) {
        beforeAdmitting.run();
        return Optional.empty();
    }

    @Override
    public boolean knowsInvitation(String invitation) {
        return true;
    }

    @Override
    public EnrolmentReply redeem(String invitationId, EnrolmentRequest applicant) {
        return new EnrolmentReply(authority.admit(applicant.name(), applicant.key()), List.of());
    }

    @Override
    public String renew(Identity who, PublicKey key) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void opened(Link link) {
        open.stream()
                .filter(older -> older.remote().equals(link.remote()))
                .forEach(older -> older.close("a newer link replaced this one"));
        opened.add(link);
        open.add(link);
    }

    @Override
    public void received(Link link, List<Message> messages) {}

    @Override
    public void closed(Link link, String reason) {
        open.remove(link);
    }

    @Override
    public InputStream serve(Link link, BlobRequest request) throws IOException {
        throw new IOException("it has no files");
    }

    @Override
    public void close() {
        keeper.close();
        dialers.close();
        server.close();
        timer.shutdownNow();
    }

    private void announce() {
        grid.stream().filter(other -> !other.equals(this)).forEach(other -> other.dialers.know(id, keeper.contact()));
    }

    private static Address freeAddress() {
        return new Address("127.0.0.1", NEXT_PORT.updateAndGet(next -> Ports.firstFree(next, 1) + 1) - 1);
    }
}
