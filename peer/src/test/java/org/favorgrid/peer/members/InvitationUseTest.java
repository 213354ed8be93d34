package org.favorgrid.peer.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.link.EnrolmentReply;
import org.favorgrid.transport.link.EnrolmentRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InvitationUseTest {
    private TestLab lab;

    @BeforeEach
    void open(@TempDir Path folder) {
        lab = new TestLab(folder);
    }

    @AfterEach
    void close() {
        lab.close();
    }

    @Test
    void anInvitationForOneAdmitsOneUnderItsOwnName() {
        String invitation = lab.invite(Role.WORKER, "oak", 1);
        EnrolmentRequest first = lab.applicant(Role.WORKER, "wished");

        Identity oak = lab.join(invitation, first);

        assertThat(oak).isEqualTo(new Identity(lab.authority.lab().id(), Role.WORKER, "oak"));
        assertThat(lab.refusal(oak, first)).isEmpty();
        assertRefused(invitation, lab.applicant(Role.WORKER, ""), "has been used");
        assertThat(lab.names(Role.WORKER)).containsExactly("oak");
    }

    @Test
    void aKeyThatJoinsTwiceSpendsOneUseEvenAfterExpiry() {
        String invitation = lab.invite(Role.WORKER, "pc", 2);
        EnrolmentRequest worker = lab.applicant(Role.WORKER, "oak");
        Identity before = lab.join(invitation, worker);
        lab.now = lab.now.plus(TestLab.INVITATION_LIFE).plusSeconds(1);

        assertThat(lab.join(invitation, worker)).isEqualTo(before);
        assertThat(uses(invitation)).isEqualTo(1);
        assertRefused(invitation, lab.applicant(Role.WORKER, "elm"), "has expired");
    }

    @Test
    void aWithdrawnInvitationAdmitsNobody() {
        String invitation = lab.invite(Role.USER, "ana", 1);
        lab.database.change(tables -> tables.invitations().withdraw(invitation));

        assertRefused(invitation, lab.applicant(Role.USER, ""), "was withdrawn");
        assertThat(lab.names(Role.USER)).isEmpty();
    }

    @Test
    void anApplicantForAnotherRoleIsRefusedAndSpendsNothing() {
        String invitation = lab.invite(Role.WORKER, "oak", 1);

        assertRefused(invitation, lab.applicant(Role.USER, ""), "is for a worker");
        assertThat(uses(invitation)).isZero();
    }

    @Test
    void onlyIssuedInvitationsAreKnown() {
        String issued = lab.invite(Role.USER, "ana", 1);
        String stranger = Invitation.create(
                        Role.USER, TestLab.ADDRESS, lab.authority.lab().id())
                .id();

        assertThat(lab.admissions.knowsInvitation(issued)).isTrue();
        assertThat(lab.admissions.knowsInvitation(stranger)).isFalse();
    }

    @Test
    void workersThatShareAnInvitationGetDistinctNames() {
        String invitation = lab.invite(Role.WORKER, "pc", 4);

        List<String> names = Stream.of("", "", "oak", "oak")
                .map(wish ->
                        lab.join(invitation, lab.applicant(Role.WORKER, wish)).name())
                .toList();

        assertThat(names).containsExactly("pc", "pc-2", "oak", "oak-2");
    }

    @Test
    void aNewSharedInvitationRenamesNoWorker() {
        EnrolmentRequest worker = lab.applicant(Role.WORKER, "wished");
        lab.join(lab.invite(Role.WORKER, "oak", 1), worker);

        assertThat(lab.join(lab.invite(Role.WORKER, "pc", 9), worker).name()).isEqualTo("oak");
    }

    @Test
    void aLabThatJoinsIsAcceptedAndIntroducedToTheOthers() {
        lab.admissions.redeem(lab.invite(Role.PEER, "beta", 1), lab.applicant(Role.PEER, "beta"));

        EnrolmentReply reply =
                lab.admissions.redeem(lab.invite(Role.PEER, "gamma", 1), lab.applicant(Role.PEER, "gamma"));

        LabChain gamma = LabChain.fromPem(reply.chainPem());
        KnownLabTable.Lab known = lab.database.with(tables -> tables.labs().named("gamma"));
        assertThat(gamma.inviters()).containsExactly(lab.authority.lab().id());
        assertThat(known.isAccepted()).isTrue();
        assertThat(reply.labs().stream()
                        .map(other -> LabChain.fromPem(other.chainPem()).name()))
                .containsExactly("alpha", "beta");
    }

    @Test
    void aLabThatPicksATakenNameGetsPartOfItsIdAdded() {
        EnrolmentReply reply =
                lab.admissions.redeem(lab.invite(Role.PEER, "beta", 1), lab.applicant(Role.PEER, "alpha"));

        String id = LabChain.fromPem(reply.chainPem()).id().hex();
        String name = lab.database.with(tables -> tables.labs().named(id).name());
        assertThat(name).isEqualTo("alpha-" + id.substring(0, 6));
    }

    private int uses(String invitation) {
        return lab.database.with(
                tables -> tables.invitations().find(invitation).orElseThrow().used());
    }

    private void assertRefused(String invitation, EnrolmentRequest applicant, String reason) {
        assertThatThrownBy(() -> lab.admissions.redeem(invitation, applicant))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining(reason);
    }
}
