package org.favorgrid.worker.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.store.FileNames;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuFinderTest {
    private static final String VISIBLE = "CUDA_VISIBLE_DEVICES";

    @TempDir
    Path root;

    private GpuMachine machine;

    @BeforeEach
    void makeMachine() {
        machine = new GpuMachine(root);
    }

    private static List<String> devices(Gpu gpu) {
        return gpu.devices().stream().map(FileNames::of).toList();
    }

    @Test
    void aContainersOneCardIsFoundWithItsOwnDeviceFileAndTheDriversLibraries() throws IOException {
        List<Gpu> gpus = machine.card("NVIDIA H200", 5, 0).find(Map.of());

        assertThat(gpus).extracting(Gpu::model).containsExactly("NVIDIA H200");
        assertThat(devices(gpus.get(0))).containsExactly("nvidia5", "nvidiactl", "nvidia-uvm", "nvidia-uvm-tools");
        assertThat(gpus.get(0).driver().libraries())
                .extracting(FileNames::of)
                .containsExactly("libcuda.so.1", "libnvidia-ml.so.1");
        assertThat(machine.warnings).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"2,0|2 0", "''|''", "1,7,0|1", "-1|''", "NoDevFiles|''", "GPU-ab1|1", "GPU-ab|''", "0,0,1|0"})
    void onlyTheCardsInTheWorkersOwnVariableAreOffered(String value, String offered) throws IOException {
        machine.card("A", 0, 0).card("A", 1, 0).card("A", 2, 0);
        assertThat(String.join(
                        " ",
                        machine.find(Map.of(VISIBLE, value), Optional.of(3)).stream()
                                .map(Gpu::id)
                                .toList()))
                .isEqualTo(offered);
        assertThat(machine.warnings).singleElement().asString().contains("told to offer 3 GPUs");
    }

    @Test
    void aSlurmJobThatWasGivenNoGpuOffersNone() throws IOException {
        assertThat(machine.card("A", 0, 0).find(Map.of("SLURM_JOB_ID", "9"))).isEmpty();
        assertThat(machine.warnings).singleElement().asString().contains("this Slurm job was given none");
    }

    @Test
    void numbersAreNotGuessedAtAmongCardsOfSeveralModels() throws IOException {
        machine.card("slow", 0, 0).card("fast", 1, 0);
        assertThat(machine.find(Map.of(VISIBLE, "0"))).isEmpty();
        assertThat(machine.warnings).singleElement().asString().contains("CUDA_DEVICE_ORDER=PCI_BUS_ID");
        assertThat(machine.find(Map.of(VISIBLE, "0", "CUDA_DEVICE_ORDER", "PCI_BUS_ID")))
                .extracting(Gpu::model)
                .containsExactly("slow");
    }

    @Test
    void eachInstanceOfADividedCardIsAGpu() throws IOException {
        machine.card("A", 3, 2).card("A", 4, 0);
        assertThat(machine.find(Map.of())).extracting(Gpu::id).containsExactly("MIG-c0", "MIG-c1", "GPU-ab1-77");
        assertThat(devices(machine.find(Map.of(VISIBLE, "MIG-c1")).get(0)))
                .contains("nvidia3", "nvidia-cap61", "nvidia-cap81")
                .doesNotContain("nvidia-cap60");
    }

    @Test
    void aBrokenDriverIsReportedInItsOwnWords() throws IOException {
        machine.smi("echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18");
        assertThat(machine.find(Map.of())).isEmpty();
        assertThat(machine.warnings).singleElement().asString().contains("exited with 18", "version mismatch");
    }

    @Test
    void amdCardsComeFromTheComputeDriverAndDisplayChipsDoNotCount() throws IOException {
        for (String device : List.of("kfd", "dri/renderD128", "dri/renderD129", "dri/renderD130")) {
            machine.write("dev/" + device, "");
        }
        String nodes = "sys/class/kfd/kfd/topology/nodes/";
        machine.write(nodes + "0/properties", "simd_count 0\n");
        machine.write(nodes + "1/properties", "simd_count 416\ndrm_render_minor 129\n");
        machine.write(nodes + "2/properties", "simd_count 416\ndrm_render_minor 130\n");

        assertThat(machine.find(Map.of())).hasSize(2);
        assertThat(machine.find(Map.of("ROCR_VISIBLE_DEVICES", "1", VISIBLE, "0")))
                .extracting(GpuFinderTest::devices)
                .containsExactly(List.of("renderD130", "kfd"));
    }

    @Test
    void withoutADriverOnlyWhatTheOwnerStatesIsOffered() {
        assertThat(machine.find(Map.of())).isEmpty();
        assertThat(machine.find(Map.of(VISIBLE, "4,6,7"), Optional.of(2)))
                .extracting(Gpu::id)
                .containsExactly("4", "6");
    }
}
