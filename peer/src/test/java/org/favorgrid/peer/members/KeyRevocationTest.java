package org.favorgrid.peer.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.link.EnrolmentRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyRevocationTest {
    private TestLab lab;
    private EnrolmentRequest laptop;
    private Identity ana;

    @BeforeEach
    void open(@TempDir Path folder) {
        lab = new TestLab(folder);
        laptop = lab.applicant(Role.USER, "laptop");
        ana = lab.join(lab.invite(Role.USER, "ana", 1), laptop);
    }

    @AfterEach
    void close() {
        lab.close();
    }

    private void revoke(String id) {
        lab.database.change(tables -> tables.keys().revoke(id));
    }

    @Test
    void aUserWhoseOnlyKeyIsRevokedStaysAndCanJoinFromAnotherMachine() {
        revoke(laptop.keyFingerprint().substring(0, UserKeyTable.ID_CHARS));

        assertThat(lab.refusal(ana, laptop).orElseThrow()).contains("was revoked");
        assertThat(lab.names(Role.USER)).containsExactly("ana");
        EnrolmentRequest next = lab.applicant(Role.USER, "new");
        assertThat(lab.join(lab.invite(Role.USER, "ana", 1), next)).isEqualTo(ana);
        assertThat(lab.refusal(ana, next)).isEmpty();
    }

    @Test
    void noInvitationBringsARevokedKeyBack() {
        revoke(laptop.keyFingerprint());
        lab.remove(Role.USER, "ana");

        assertThatThrownBy(() -> lab.join(lab.invite(Role.USER, "ana", 1), laptop))
                .hasMessageContaining("was revoked");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, UserKeyTable.ID_CHARS - 1})
    void tooShortAnIdRevokesNothing(int length) {
        assertThatThrownBy(() -> revoke(laptop.keyFingerprint().substring(0, length)))
                .hasMessageContaining("no user has a key");

        assertThat(lab.refusal(ana, laptop)).isEmpty();
    }

    @Test
    void aKeyIsListedWithItsMachineAndItsLastUse() {
        Instant joined = lab.now;
        lab.now = joined.plus(Duration.ofDays(3));
        lab.refusal(ana, laptop);

        List<UserKeyTable.Key> keys = lab.database.with(tables -> tables.keys().of("ana"));
        assertThat(keys)
                .containsExactly(new UserKeyTable.Key(
                        laptop.keyFingerprint(), "ana", "laptop", joined, Optional.of(lab.now), false));
    }
}
