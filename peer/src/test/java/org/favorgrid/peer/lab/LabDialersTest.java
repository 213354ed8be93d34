package org.favorgrid.peer.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.awaitility.core.ConditionFactory;
import org.favorgrid.peer.reach.RelayOptions;
import org.favorgrid.transport.relay.RelaySettings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LabDialersTest {
    private static final RelayOptions USUAL = new RelayOptions(RelayOptions.Use.AUTO, RelaySettings.USUAL);

    private final List<DiallingLab> grid = new CopyOnWriteArrayList<>();

    @TempDir
    Path root;

    @AfterEach
    void stop() {
        grid.forEach(DiallingLab::close);
    }

    @Test
    void labsThatDialEachOtherAtOnceAgreeOnOneLink() {
        DiallingLab alpha = lab("alpha", true, USUAL);
        DiallingLab beta = lab("beta", true, USUAL);
        var bothDialling = new CountDownLatch(2);
        grid.forEach(lab -> lab.beforeAdmitting = () -> {
            bothDialling.countDown();
            eventually().until(() -> bothDialling.getCount() == 0);
        });

        alpha.want(beta);
        beta.want(alpha);

        eventually().during(Duration.ofSeconds(1)).until(() -> alpha.open.size() == 1 && beta.open.size() == 1);
        assertThat(alpha.opened).hasSizeLessThanOrEqualTo(2);
        assertThat(beta.opened).hasSizeLessThanOrEqualTo(2);
    }

    @Test
    void twoClosedLabsMoveToAnotherRelayWhenTheirsGoes() {
        Map<String, DiallingLab> relays =
                Map.of("alpha", lab("alpha", true, USUAL), "omega", lab("omega", true, USUAL));
        DiallingLab beta = lab("beta", false, USUAL).seekingRelays();
        DiallingLab gamma = lab("gamma", false, USUAL).seekingRelays();

        beta.want(gamma);
        eventually().until(() -> gamma.wayTo(beta).matches("through the relay \\w+, since nothing listens at .*"));
        String first = gamma.wayTo(beta).contains("alpha") ? "alpha" : "omega";
        String second = first.equals("alpha") ? "omega" : "alpha";
        relays.get(first).close();

        eventually().until(() -> beta.wayTo(gamma).startsWith("through the relay " + second + " at 127.0.0.1:"));
        eventually().until(() -> gamma.keeper.way().relays().equals(List.of(second)));
        assertThat(gamma.keeper.contact().relaysForOthers()).isFalse();
    }

    @Test
    void aRelayedLinkGivesWayToOneThatTheClosedLabDials() {
        DiallingLab alpha = lab("alpha", true, USUAL);
        DiallingLab beta = lab("beta", false, USUAL).seekingRelays();
        eventually().until(() -> !beta.keeper.contact().relays().isEmpty());

        alpha.want(beta);

        eventually()
                .until(() -> alpha.wayTo(beta).equals("directly, by a link that it dialled")
                        && alpha.open.size() == 1
                        && beta.open.size() == 1);
        assertThat(alpha.opened.get(0).relay()).contains(alpha.id);
        assertThat(beta.wayTo(alpha)).isEqualTo("directly at " + alpha.listen);
    }

    @Test
    void aLabSaysWhyItHasNoRelay() {
        DiallingLab alpha =
                lab("alpha", true, new RelayOptions(RelayOptions.Use.AUTO, new RelaySettings(1, 16, 100_000)));
        DiallingLab always = lab("always", true, new RelayOptions(RelayOptions.Use.ALWAYS, RelaySettings.OFF));
        always.seekingRelays();
        eventually()
                .until(() -> always.keeper
                        .way()
                        .text()
                        .equals("through the relay alpha, since [relay] has use = \"always\""));

        DiallingLab never = lab("never", false, new RelayOptions(RelayOptions.Use.NEVER, RelaySettings.OFF));
        DiallingLab late = lab("late", false, USUAL).seekingRelays();
        never.seekingRelays();
        alpha.want(late);

        eventually().until(() -> never.keeper.way().text().endsWith("has no relay: [relay] has use = \"never\""));
        eventually()
                .until(() ->
                        late.keeper.way().text().endsWith("at alpha, it already relays for 1 lab, which is its limit"));
        assertThat(late.keeper.isCutOff()).isTrue();
        eventually()
                .until(() -> alpha.failures.contains("nothing listens at "
                        + late.keeper.contact().addresses().get(0)));
    }

    private DiallingLab lab(String name, boolean dialable, RelayOptions relay) {
        return new DiallingLab(grid, name, dialable, relay, root);
    }

    private static ConditionFactory eventually() {
        return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
    }
}
