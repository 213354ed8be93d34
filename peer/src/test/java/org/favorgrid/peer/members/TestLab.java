package org.favorgrid.peer.members;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.favorgrid.identity.Certificates;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.link.EnrolmentRequest;

/** The lab alpha with a real authority and database, and a clock that the test moves. Nothing listens at its address. */
final class TestLab implements AutoCloseable {
    static final Address ADDRESS = new Address("127.0.0.1", 7400);
    static final Duration INVITATION_LIFE = Duration.ofDays(7);

    final LabAuthority authority = LabAuthority.found("alpha");
    final MemberDatabase database;
    final LabAdmissionPolicy admissions;
    Instant now = Instant.parse("2030-01-01T00:00:00Z");

    TestLab(Path folder) {
        database = new MemberDatabase(folder.resolve("members.db"), authority.lab());
        admissions = new LabAdmissionPolicy(authority, ADDRESS, database, () -> now, () -> {});
    }

    /** Returns the invitation's id. */
    String invite(Role role, String name, int uses) {
        Invitation invitation = Invitation.create(role, ADDRESS, authority.lab().id());
        database.change(tables -> tables.invitations().add(invitation, name, uses, now.plus(INVITATION_LIFE)));
        return invitation.id();
    }

    /** Someone with a new key, who wishes for this name if it is not empty. */
    EnrolmentRequest applicant(Role role, String name) {
        Credentials keys = authority.issue(Role.USER, "key", ADDRESS);
        return new EnrolmentRequest(
                role,
                name,
                keys.chain().key(),
                keys.keyFingerprint(),
                role == Role.PEER ? Optional.of(ADDRESS) : Optional.empty());
    }

    /** Redeems an invitation for a worker or user, and returns who its certificate says that it is. */
    Identity join(String invitation, EnrolmentRequest applicant) {
        String pem = admissions.redeem(invitation, applicant).chainPem();
        return new MemberChain(Certificates.parse(pem.getBytes(UTF_8))).identity();
    }

    /** Why a worker or user with that key may not connect. */
    Optional<String> refusal(Identity who, EnrolmentRequest keyHolder) {
        return admissions.refusal(who, keyHolder.keyFingerprint(), authority.lab());
    }

    /** Why another lab's peer may not connect. */
    Optional<String> refusal(LabChain other) {
        return admissions.refusal(new Identity(other.id(), Role.PEER, other.name()), "", other);
    }

    void remove(Role role, String name) {
        database.change(tables -> tables.remove(role, name));
    }

    List<String> names(Role role) {
        return database.with(tables -> tables.members().names(role));
    }

    @Override
    public void close() {
        database.close();
    }
}
