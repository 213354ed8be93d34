package org.favorgrid.worker.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GpuDevicesTest {
    @TempDir
    Path devices;

    @BeforeEach
    void plugInCards() throws IOException {
        for (String node : List.of("nvidia10", "nvidia2", "nvidia0", "nvidiactl", "null")) {
            Files.createFile(devices.resolve(node));
        }
    }

    @Test
    void aSealedTaskGetsOnlyItsOwnCardsAndCountsThemFromZero() throws IOException {
        GpuDevices gpus = GpuDevices.of(devices, "");
        assertThat(gpus.mounts(List.of(2)))
                .contains(node("nvidia10"), node("nvidiactl"))
                .doesNotContain(node("nvidia0"), node("nvidia2"));
        assertThat(gpus.namesWhenSealed(List.of(2))).isEqualTo("0");
        assertThat(gpus.names(List.of(2))).isEqualTo("2");
        assertThat(gpus.mounts(List.of())).isEmpty();
    }

    @Test
    void aWorkerKeepsToTheCardsThatItWasGiven() throws IOException {
        assertThat(GpuDevices.of(devices, "1,2").mounts(List.of(0)))
                .contains(node("nvidia2"))
                .doesNotContain(node("nvidia0"));
        assertThat(GpuDevices.of(devices, "GPU-ab,GPU-cd").namesWhenSealed(List.of(1)))
                .isEqualTo("GPU-cd");
    }

    private String node(String name) {
        return devices.resolve(name).toString();
    }
}
