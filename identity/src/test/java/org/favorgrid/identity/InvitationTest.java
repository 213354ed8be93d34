package org.favorgrid.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class InvitationTest {
    private final Invitation invitation =
            Invitation.create(Role.WORKER, new Address("localhost", 47000), new LabId("ab".repeat(16)));

    @ParameterizedTest
    @EnumSource(Role.class)
    void survivesBeingPastedOverSeveralLines(Role role) {
        var sent = Invitation.create(role, new Address("::1", 65000), invitation.lab());
        String token = sent.token();

        var read = Invitation.parse("  " + token.substring(0, 30) + "\r\n\u00a0" + token.substring(30) + "\n");

        assertThat(token).matches("favor-(lab|worker|user)-[A-Za-z0-9_-]+");
        assertThat(List.of(read.role(), read.address(), read.lab(), read.id()))
                .containsExactly(role, sent.address(), sent.lab(), sent.id());
    }

    @Test
    void saysSoWhereverItWasCut() {
        String token = invitation.token();
        for (int length = 1; length < token.length(); length++) {
            String part = token.substring(0, length);
            assertThatThrownBy(() -> Invitation.parse(part)).hasMessageContaining("cut short");
        }
    }

    @Test
    void noticesAnyChangedCharacterOrRole() {
        String token = invitation.token();
        for (int i = 0; i < token.length(); i++) {
            String changed = token.substring(0, i) + (token.charAt(i) == 'A' ? 'B' : 'A') + token.substring(i + 1);
            assertThatThrownBy(() -> Invitation.parse(changed)).isInstanceOf(FavorException.class);
        }
        assertThatThrownBy(() -> Invitation.parse(token.replace("worker", "lab")))
                .hasMessageContaining("damaged");
    }

    @Test
    void keepsItsSecretOutOfLogs() {
        assertThat(invitation).hasToString("an invitation for a worker to localhost:47000");
    }
}
