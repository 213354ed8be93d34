package org.favorgrid.transport.link;

import java.io.IOException;
import java.security.PublicKey;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.Labs;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.relay.RelayService;
import org.favorgrid.transport.relay.RelaySettings;

/** A lab's server on loopback, whose invitations work once. */
final class TestLinkServer implements AdmissionPolicy, AutoCloseable {
    final LabAuthority authority;
    final Credentials credentials;
    final Address address;
    final RecordingHandler handler = new RecordingHandler();
    final Set<String> invitations = ConcurrentHashMap.newKeySet();
    volatile Optional<String> refusal = Optional.empty();
    volatile boolean failAfterRedeeming;
    volatile int labsIntroduced = 1;
    private final Map<String, String> usedBy = new ConcurrentHashMap<>();
    private final LinkSettings settings;
    private final RelaySettings relaying;
    private LinkServer server;

    TestLinkServer(LabAuthority authority, LinkSettings settings) {
        this(authority, settings, RelaySettings.OFF);
    }

    TestLinkServer(LabAuthority authority, LinkSettings settings, RelaySettings relaying) {
        this.relaying = relaying;
        this.authority = authority;
        this.settings = settings;
        credentials = Labs.peer(authority);
        address = credentials.peer();
        start();
    }

    TestLinkServer() {
        this(LabAuthority.found("alpha"), LinkSettings.DEFAULT);
    }

    void start() {
        server = LinkServer.start(address, credentials, this, handler, settings, relaying);
    }

    LinkServer server() {
        return server;
    }

    RelayService relay() {
        return server.relay();
    }

    LabId id() {
        return authority.lab().id();
    }

    Credentials worker() {
        return authority.issue(Role.WORKER, "oak", address);
    }

    Link dial(Credentials who, LinkHandler dialler) throws IOException {
        return Dialer.dial(who, address, id(), dialler, settings);
    }

    Invitation invite(Role role) {
        var invitation = Invitation.create(role, address, id());
        invitations.add(invitation.id());
        return invitation;
    }

    @Override
    public Optional<String> refusal(Identity who, String keyFingerprint, LabChain lab) {
        return refusal;
    }

    @Override
    public boolean knowsInvitation(String id) {
        return invitations.contains(id);
    }

    @Override
    public EnrolmentReply redeem(String invitationId, EnrolmentRequest applicant) {
        if (!usedBy.computeIfAbsent(invitationId, id -> applicant.keyFingerprint())
                .equals(applicant.keyFingerprint())) {
            throw new FavorException("This invitation was used. Ask for another.");
        }
        if (failAfterRedeeming) {
            throw new FavorException("The answer got lost.");
        }
        return applicant.role() == Role.PEER
                ? new EnrolmentReply(
                        authority.admit(applicant.name(), applicant.key()),
                        Collections.nCopies(
                                labsIntroduced,
                                new IntroducedLab(authority.lab().pem(), address.toString())))
                : new EnrolmentReply(authority.certify(applicant.role(), "invited", applicant.key()), List.of());
    }

    @Override
    public String renew(Identity who, PublicKey key) {
        return authority.certify(who.role(), who.name(), key);
    }

    @Override
    public void close() {
        server.close();
    }
}
