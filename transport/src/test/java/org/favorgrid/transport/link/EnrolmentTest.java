package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.Labs;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(30)
class EnrolmentTest {
    private static final Instant LONG_AGO = Instant.parse("2020-01-01T00:00:00Z");

    private final TestLinkServer peer = new TestLinkServer();

    @TempDir
    Path folder;

    @AfterEach
    void stop() {
        peer.close();
    }

    @Test
    void anInvitedWorkerJoinsAndConnects() throws IOException {
        Invitation invitation = Invitation.parse(peer.invite(Role.WORKER).token());

        Enrolment.joinAsMember(invitation, folder.resolve("oak"));
        peer.dial(Credentials.load(folder.resolve("oak")), new RecordingHandler());

        assertThat(peer.handler.link().remote()).isEqualTo(new Identity(peer.id(), Role.WORKER, "invited"));
        assertThat(folder.toFile().list()).containsExactly("oak");
        assertThatThrownBy(() -> Enrolment.joinAsMember(invitation, folder.resolve("pine")))
                .hasMessage("This invitation was used. Ask for another.");
    }

    @Test
    void tryingAgainDoesNotBurnTheInvitation() {
        Invitation invitation = peer.invite(Role.USER);
        Path file = folder.resolve("ana");
        peer.failAfterRedeeming = true;
        assertThatThrownBy(() -> Enrolment.joinAsMember(invitation, file)).hasMessageContaining("lost");
        peer.failAfterRedeeming = false;

        Credentials first = Enrolment.joinAsMember(invitation, file);

        assertThat(Enrolment.joinAsMember(invitation, file).keyFingerprint()).isEqualTo(first.keyFingerprint());
    }

    @Test
    void anInvitedLabLearnsTheMembersAndKeepsItsKey() throws IOException {
        Invitation invitation = peer.invite(Role.PEER);
        Path file = folder.resolve("beta");

        JoinedGrid first = Enrolment.joinAsLab(invitation, "beta", Labs.freeAddress(), file);
        Enrolment.joinAsLab(invitation, "beta", Labs.freeAddress(), file);
        peer.dial(Labs.peer(LabAuthority.load(file)), new RecordingHandler());

        assertThat(first.labs())
                .containsExactly(new IntroducedLab(peer.authority.lab().pem(), peer.address.toString()));
        assertThat(peer.handler.link().remote())
                .isEqualTo(new Identity(first.authority().lab().id(), Role.PEER, "beta"));
    }

    @Test
    void aLabThatJoinsALargeGridIsToldOfEveryMember() {
        peer.labsIntroduced = 1000;

        JoinedGrid grid =
                Enrolment.joinAsLab(peer.invite(Role.PEER), "beta", Labs.freeAddress(), folder.resolve("beta"));

        assertThat(grid.labs()).hasSize(1000);
    }

    @Test
    void anotherLabsKeyIsNeverOverwritten() {
        Path file = folder.resolve("lab");
        LabAuthority.found("gamma").save(file);

        assertThatThrownBy(() -> Enrolment.joinAsLab(peer.invite(Role.PEER), "beta", Labs.freeAddress(), file))
                .hasMessageContaining("already holds the key of lab gamma");
    }

    @Test
    void anUnknownInvitationFails() {
        var unknown = Invitation.create(Role.WORKER, peer.address, peer.id());

        assertThatThrownBy(() -> Enrolment.joinAsMember(unknown, folder.resolve("oak")))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining("invitation");
    }

    @Test
    void anExpiredCertificateCanOnlyBeRenewed() throws IOException {
        Credentials expired = peer.authority.issue(Role.WORKER, "oak", peer.address, LONG_AGO);
        Path file = folder.resolve("oak");
        assertThatThrownBy(() -> peer.dial(expired, new RecordingHandler()))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("expired");

        Enrolment.renewIfDue(expired, file);

        assertThat(peer.dial(Credentials.load(file), new RecordingHandler())
                        .remote()
                        .name())
                .isEqualTo("alpha");
    }

    @Test
    void aRefusedRenewalMattersOnlyOnceTheCertificateHasExpired() {
        Credentials ageing = peer.authority.issue(
                Role.WORKER, "oak", peer.address, Instant.now().minus(Duration.ofDays(200)));
        Credentials expired = peer.authority.issue(Role.WORKER, "oak", peer.address, LONG_AGO);
        peer.refusal = Optional.of("oak was removed");

        assertThat(Enrolment.renewIfDue(ageing, folder.resolve("oak"))).isSameAs(ageing);
        assertThatThrownBy(() -> Enrolment.renewIfDue(expired, folder.resolve("oak")))
                .hasMessageContaining("oak was removed");
    }
}
