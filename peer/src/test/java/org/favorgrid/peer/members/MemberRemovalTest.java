package org.favorgrid.peer.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.link.EnrolmentRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemberRemovalTest {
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
    void aRemovedWorkerCanNeitherConnectNorReuseItsInvitation() {
        String invitation = lab.invite(Role.WORKER, "pc", 9);
        EnrolmentRequest worker = lab.applicant(Role.WORKER, "oak");
        Identity oak = lab.join(invitation, worker);

        lab.remove(Role.WORKER, "oak");

        assertThat(lab.refusal(oak, worker)).contains("worker oak was removed from lab alpha");
        assertThatThrownBy(() -> lab.join(invitation, worker)).hasMessageContaining("was withdrawn");
    }

    @Test
    void aSharedInvitationStaysOpenAndWhoeverUsesItAfterARemovalIsReported() {
        String invitation = lab.invite(Role.USER, "student", 9);
        lab.join(invitation, lab.applicant(Role.USER, ""));
        lab.join(invitation, lab.applicant(Role.USER, ""));
        lab.remove(Role.USER, "student");

        Identity next = lab.join(invitation, lab.applicant(Role.USER, "laptop"));

        assertThat(next.name()).isEqualTo("student-3");
        List<ExposedInvitation> exposed =
                lab.database.with(tables -> tables.invitations().exposed(lab.now));
        assertThat(exposed)
                .singleElement()
                .satisfies(found -> assertThat(found.describe(lab.now))
                        .contains("also used by student,", "since: student-3.", "6 more uses"));
        List<ChangeLog.Change> changes =
                lab.database.with(tables -> tables.changes().latest(9));
        assertThat(changes)
                .singleElement()
                .satisfies(change ->
                        assertThat(change.who() + " " + change.what()).startsWith("user student-3 joined from laptop"));
    }

    @Test
    void aRemovedUsersInvitationForAnotherMachineIsWithdrawn() {
        lab.join(lab.invite(Role.USER, "ana", 1), lab.applicant(Role.USER, ""));
        String spare = lab.invite(Role.USER, "ana", 1);

        lab.remove(Role.USER, "ana");

        assertThatThrownBy(() -> lab.join(spare, lab.applicant(Role.USER, ""))).hasMessageContaining("was withdrawn");
    }

    @Test
    void removingAUserShutsOutAllTheirMachines() {
        EnrolmentRequest laptop = lab.applicant(Role.USER, "");
        EnrolmentRequest desktop = lab.applicant(Role.USER, "");
        Identity ana = lab.join(lab.invite(Role.USER, "ana", 1), laptop);
        assertThat(lab.join(lab.invite(Role.USER, "ana", 1), desktop)).isEqualTo(ana);

        lab.remove(Role.USER, "ana");

        assertThat(lab.refusal(ana, laptop)).isPresent();
        assertThat(lab.refusal(ana, desktop)).isPresent();
    }

    @Test
    void theNextWorkerWithTheNameStartsAfreshAndTheOldKeyStaysOut() {
        EnrolmentRequest old = lab.applicant(Role.WORKER, "");
        Identity oak = lab.join(lab.invite(Role.WORKER, "oak", 1), old);
        lab.database.change(tables -> tables.controls().assign("oak", LabRules.Duty.DISABLED));
        lab.remove(Role.WORKER, "oak");

        EnrolmentRequest next = lab.applicant(Role.WORKER, "");
        assertThat(lab.join(lab.invite(Role.WORKER, "oak", 1), next)).isEqualTo(oak);

        Map<String, LabRules.Placement> placements =
                lab.database.with(tables -> tables.controls().placements());
        assertThat(placements).isEmpty();
        assertThat(lab.refusal(oak, next)).isEmpty();
        assertThat(lab.refusal(oak, old)).isPresent();
    }

    @Test
    void aRemovalThatFailsPartWayChangesNothing() {
        lab.join(lab.invite(Role.WORKER, "oak", 1), lab.applicant(Role.WORKER, ""));

        assertThatThrownBy(() -> lab.database.change(tables -> {
                    tables.remove(Role.WORKER, "oak");
                    tables.remove(Role.WORKER, "elm");
                }))
                .hasMessageContaining("no worker is called elm");

        assertThat(lab.names(Role.WORKER)).containsExactly("oak");
    }

    @Test
    void aRemovedLabTakesThoseThatItInvitedUnlessTheyAreAcceptedByName() {
        LabAuthority beta = LabAuthority.found("beta");
        LabChain gamma = LabChain.fromPem(
                beta.admit("gamma", lab.applicant(Role.PEER, "gamma").key()));
        for (LabChain other : List.of(beta.lab(), gamma)) {
            lab.database.change(tables -> tables.labs().meet(other, TestLab.ADDRESS));
        }

        lab.remove(Role.PEER, "beta");

        assertThat(lab.refusal(beta.lab())).contains("lab alpha has shut out lab beta");
        assertThat(lab.refusal(gamma)).contains("lab alpha has shut out lab beta, through which gamma joined");

        lab.database.change(tables -> tables.labs().setMembership(gamma.id(), KnownLabTable.Membership.BY_NAME));

        assertThat(lab.refusal(gamma)).isEmpty();
        assertThat(lab.refusal(beta.lab())).isPresent();
    }

    @Test
    void aRemovedLabNeedsANewInvitation() {
        String invitation = lab.invite(Role.PEER, "beta", 1);
        EnrolmentRequest applicant = lab.applicant(Role.PEER, "beta");
        LabChain beta =
                LabChain.fromPem(lab.admissions.redeem(invitation, applicant).chainPem());
        lab.remove(Role.PEER, "beta");

        assertThatThrownBy(() -> lab.admissions.redeem(invitation, applicant)).hasMessageContaining("was withdrawn");
        assertThat(lab.refusal(beta)).isPresent();

        lab.admissions.redeem(lab.invite(Role.PEER, "beta", 1), applicant);

        assertThat(lab.refusal(beta)).isEmpty();
    }
}
