package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.store.ExternalProgram;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads the systemd units. {@code bench/services} runs them. */
class ServiceUnitsTest {
    @ParameterizedTest
    @ValueSource(strings = {"favor-worker.service", "favor-peer.service"})
    void eachIsWellConfinedButLetsBubblewrapWork(String name) throws IOException {
        Path unit = Rig.CHECKOUT.resolve("packaging/systemd").resolve(name);
        var analysis = new ProcessBuilder("systemd-analyze", "security", "--offline=true", unit.toString());

        assertThat(ExternalProgram.output(analysis, 60_000)).containsPattern("Overall exposure level .*: [0-4]\\.\\d");
        assertThat(unit)
                .content()
                .doesNotContainPattern("(?m)^(RestrictNamespaces|ProtectKernelTunables|ProtectKernelLogs"
                        + "|ProtectHostname|ProcSubset|MemoryDenyWriteExecute)=");
    }
}
