package org.favorgrid.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.junit.jupiter.api.Test;

class ChainTest {
    private static final Address PEER = new Address("127.0.0.1", 47000);

    private final LabAuthority alpha = LabAuthority.found("alpha");
    private final LabAuthority beta = admit(alpha, "beta");

    @Test
    void namesEveryInviterBackToTheFounder() {
        LabChain gamma = LabChain.fromPem(admit(beta, "laboratório").lab().pem());

        assertThat(gamma.name()).isEqualTo("laboratório");
        assertThat(gamma.inviters())
                .containsExactly(beta.lab().id(), alpha.lab().id());
        assertThat(gamma.founder()).isEqualTo(alpha.lab().id());
    }

    @Test
    void holdsOnlyInTheOrderGiven() {
        List<X509Certificate> chain = beta.issue(Role.USER, "ana", PEER).chain().certificates();

        assertThatThrownBy(() -> new MemberChain(List.of(chain.get(0), chain.get(2), chain.get(1))))
                .hasMessageContaining("not signed");
        assertThatThrownBy(() -> new MemberChain(List.of(chain.get(0), chain.get(2))))
                .hasMessageContaining("not signed");
        assertThatThrownBy(() -> new MemberChain(chain.subList(0, 2))).hasMessageContaining("not signed");
    }

    @Test
    void membersAndLabsCannotStandInForEachOther() {
        String member = CertificateBuilder.pem(
                alpha.issue(Role.WORKER, "oak", PEER).chain().certificates());

        assertThatThrownBy(() -> LabChain.fromPem(member)).hasMessageContaining("stands for a lab");
        assertThatThrownBy(() -> MemberChain.fromPem(beta.lab().pem())).hasMessageContaining("stands for a member");
    }

    @Test
    void aPeerAlwaysBearsItsLabsName() {
        assertThat(beta.issue(Role.PEER, "alpha", PEER).identity().name()).isEqualTo("beta");
    }

    @Test
    void renewalIsDueAfterHalfAYearAndKeepsTheKey() {
        Credentials old = alpha.issue(Role.WORKER, "oak", PEER, Instant.now().minus(Duration.ofDays(190)));

        Credentials fresh = alpha.renew(old);

        assertThat(old.dueForRenewal(Instant.now())).isTrue();
        assertThat(fresh.dueForRenewal(Instant.now().plus(Duration.ofDays(170))))
                .isFalse();
        assertThat(fresh.keyFingerprint()).isEqualTo(old.keyFingerprint());
    }

    private static LabAuthority admit(LabAuthority inviter, String name) {
        KeyPair keys = KeyPairs.generate();
        return new LabAuthority(keys.getPrivate(), LabChain.fromPem(inviter.admit(name, keys.getPublic())));
    }
}
