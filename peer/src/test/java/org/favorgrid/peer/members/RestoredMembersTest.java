package org.favorgrid.peer.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestoredMembersTest {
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
    void aRestoredPeerRunsOnlyOnceItsMembersAreConfirmed() {
        restore();

        assertThatThrownBy(this::requireMayRun).hasMessageContaining("favor peer confirm");

        lab.database.change(tables -> tables.epochs().confirm());

        assertThatCode(this::requireMayRun).doesNotThrowAnyException();
    }

    @Test
    void theEpochRisesWithEachStartAndLeapsWithARestore() {
        assertThat(List.of(start(), start())).containsExactly(1L, 2L);

        restore();
        long restored = start();
        assertThat(restored).isGreaterThan(lab.now.toEpochMilli());

        // A clock that is behind does not lower it.
        lab.now = lab.now.minusSeconds(3600);
        restore();
        assertThat(start()).isGreaterThan(restored);
    }

    @Test
    void aPeerThatHasHeardOfALaterCopyMustNotRun() {
        lab.database.change(tables -> tables.epochs().succeededBy(new Address("127.0.0.1", 7500)));

        assertThatThrownBy(this::requireMayRun).hasMessageContaining("has taken over, at 127.0.0.1:7500");
    }

    @Test
    void theFormerAddressIsRememberedForThirtyDays() {
        assertThat(predecessorAfter(0)).isEmpty();

        restore();

        assertThat(predecessorAfter(29)).contains(TestLab.ADDRESS);
        assertThat(predecessorAfter(31)).isEmpty();
    }

    @Test
    void aMemberThatTheBackupLacksIsToldToGetANewInvitation() {
        restore();
        var late = new Identity(lab.authority.lab().id(), Role.WORKER, "oak");

        assertThat(lab.refusal(late, lab.applicant(Role.WORKER, "")).orElseThrow())
                .contains("after the backup", "needs a new invitation");
    }

    @Test
    void aLoginWorksOnceAndNotAfterARestore() {
        String used = lab.database.with(tables -> tables.logins().issue("ana", lab.now));
        String unused = lab.database.with(tables -> tables.logins().issue("ana", lab.now));
        assertThat(signIn(used)).contains("ana");
        assertThat(signIn(used)).isEmpty();

        restore();

        assertThat(signIn(unused)).isEmpty();
    }

    private void restore() {
        lab.database.change(tables -> tables.restored(TestLab.ADDRESS, lab.now));
    }

    private long start() {
        return lab.database.with(tables -> tables.epochs().nextEpoch());
    }

    private void requireMayRun() {
        lab.database.change(tables -> tables.epochs().requireMayRun());
    }

    private Optional<Address> predecessorAfter(int days) {
        return lab.database.with(tables -> tables.epochs().predecessor(lab.now.plus(Duration.ofDays(days))));
    }

    private Optional<String> signIn(String secret) {
        return lab.database.with(tables -> tables.logins().redeem(secret, lab.now));
    }
}
