package org.favorgrid.base.windows;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ServiceAccountTest {
    @Test
    void theSidOfAServiceIsTheOneThatWindowsGivesIt() {
        assertThat(ServiceAccount.sid("TrustedInstaller"))
                .isEqualTo("S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464");
    }
}
