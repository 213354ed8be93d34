package org.favorgrid.worker.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SandboxAdviceTest {
    private static final String RESTRICTED = "sys/kernel/apparmor_restrict_unprivileged_userns";
    private static final String LABEL = "self/attr/apparmor/current";
    private static final String DENIED = "bwrap: setting up uid map: Permission denied";
    private static final AppArmorProfile PROFILE = new AppArmorProfile("/home/ana/my tools/bin/favor");

    @Test
    void ubuntusUserGetsTheProfileAndTheCommandThatLoadsIt() {
        SandboxAdvice advice = on(Map.of(RESTRICTED, "1", LABEL, "unconfined"));

        assertThat(advice.missingProfile()).contains(PROFILE);
        assertThat(advice.forSandbox(DENIED))
                .contains(
                        "'/home/ana/my tools/bin/favor' doctor --apparmor | sudo tee /etc/apparmor.d/" + PROFILE.name())
                .isEqualTo(advice.forMounts());
    }

    @Test
    void appArmorIsNotBlamedWhereItRestrictsNothingOrTheProfileIsLoaded() {
        assertThat(on(Map.of(RESTRICTED, "0")).missingProfile()).isEmpty();
        assertThat(on(Map.of(RESTRICTED, "1", LABEL, PROFILE.name() + " (unconfined)"))
                        .forSandbox(DENIED))
                .doesNotContain("AppArmor");
    }

    @Test
    void aSysctlThatDeniesNamespacesToAllIsNamedFirst() {
        assertThat(on(Map.of(RESTRICTED, "1", "sys/user/max_user_namespaces", "0"))
                        .forSandbox(DENIED))
                .contains("user.max_user_namespaces is 0");
    }

    @Test
    void aProfileFitsOnePathAndReplacesNoOtherCopys() {
        var odd = new AppArmorProfile("/home/jo*/{a,b}/\"é\"/favor");

        assertThat(odd.text()).contains(" \"/home/jo\\x2a/\\x7ba\\x2cb\\x7d/\\x22\\xc3\\xa9\\x22/favor\" ");
        assertThat(odd.name()).isNotEqualTo(PROFILE.name());
        assertThat(new AppArmorProfile("/usr/bin/favor").name()).isEqualTo("favorgrid");
    }

    private static SandboxAdvice on(Map<String, String> proc) {
        return new SandboxAdvice(file -> proc.getOrDefault(file, ""), Optional.of(PROFILE));
    }
}
