package org.favorgrid.worker.gpu;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.Texts;
import org.favorgrid.store.FileTrees;

/** A folder that stands in for the root of a machine with GPUs. NVIDIA's driver is where a container has it, on no search path. */
public final class GpuMachine {
    final List<String> warnings = new ArrayList<>();

    private final Path root;
    private final StringBuilder list = new StringBuilder();
    private final StringBuilder report = new StringBuilder();
    private int cards;

    public GpuMachine(Path root) {
        this.root = root;
    }

    /** Adds an NVIDIA card, whose UUID is GPU-ab followed by its place in the list. */
    public GpuMachine card(String model, int minor, int migInstances) throws IOException {
        String uuid = "GPU-ab" + cards + "-77";
        list.append("GPU %d: %s (UUID: %s)\n".formatted(cards++, model, uuid));
        report.append("<gpu id=\"0\"><current_mig>%s</current_mig>".formatted(migInstances > 0 ? "Enabled" : "N/A"));
        for (int index = 0; index < migInstances; index++) {
            list.append("  MIG 1g.10gb     Device  %d: (UUID: MIG-c%d)\n".formatted(index, index));
            report.append("<mig_device><index>%d</index><gpu_instance_id>%d</gpu_instance_id>"
                            .formatted(index, 7 + index))
                    .append("<compute_instance_id>0</compute_instance_id></mig_device>");
            String instance = "proc/driver/nvidia/capabilities/gpu" + minor + "/mig/gi" + (7 + index);
            write(instance + "/access", "DeviceFileMinor: " + (60 + index) + "\n");
            write(instance + "/ci0/access", "DeviceFileMinor: " + (80 + index) + "\n");
        }
        report.append("<uuid>%s</uuid><minor_number>%d</minor_number></gpu>".formatted(uuid, minor));
        write("usr/local/nvidia/lib64/libnvidia-ml.so.1", "");
        write("usr/local/nvidia/lib64/libcuda.so.1", "the driver\n");
        write("usr/local/nvidia/lib64/libother.so.6", "");
        smi("[ $1 = -L ] && printf %%s %s || echo %s"
                .formatted(Texts.quoted(list.toString()), Texts.quoted(report.toString())));
        return this;
    }

    void smi(String script) throws IOException {
        FileTrees.setMode(write("usr/local/nvidia/bin/nvidia-smi", "#!/bin/sh\n" + script + "\n"), 0755);
    }

    Path write(String path, String text) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        return Files.writeString(root.resolve(path), text);
    }

    public List<Gpu> find(Map<String, String> environment) {
        return find(environment, Optional.empty());
    }

    List<Gpu> find(Map<String, String> environment, Optional<Integer> wanted) {
        return new GpuFinder(root, environment, warnings::add).find(wanted);
    }
}
