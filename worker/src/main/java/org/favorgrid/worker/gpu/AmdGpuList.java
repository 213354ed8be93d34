package org.favorgrid.worker.gpu;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the list of GPUs that AMD's compute driver keeps in /sys. ROCm numbers those that it may open, in that order. */
final class AmdGpuList {
    private AmdGpuList() {}

    static List<ListedGpu> read(Path root) {
        Path nodes = root.resolve("sys/class/kfd/kfd/topology/nodes");
        Path compute = root.resolve("dev/kfd");
        List<ListedGpu> gpus = new ArrayList<>();
        for (int node = 0; Files.isWritable(compute) && Files.exists(nodes.resolve(Integer.toString(node))); node++) {
            Map<String, String> properties = properties(nodes.resolve(node + "/properties"));
            Path render = root.resolve("dev/dri/renderD" + properties.get("drm_render_minor"));
            // The processors are nodes too, without SIMD units.
            if (!properties.getOrDefault("simd_count", "0").equals("0") && Files.isWritable(render)) {
                String uuid = "GPU-%016x".formatted(Long.parseUnsignedLong(properties.getOrDefault("unique_id", "0")));
                var gpu = new Gpu(Integer.toString(gpus.size()), "AMD", List.of(render, compute), GpuDriver.AMD);
                gpus.add(new ListedGpu(gpu, gpus.size(), List.of(uuid)));
            }
        }
        return gpus;
    }

    private static Map<String, String> properties(Path file) {
        Map<String, String> properties = new HashMap<>();
        try {
            Files.readAllLines(file).stream()
                    .map(line -> line.split(" ", 2))
                    .filter(pair -> pair.length == 2)
                    .forEach(pair -> properties.put(pair[0], pair[1]));
        } catch (IOException notOurs) {
            // The driver refuses to describe a card that this process's cgroup may not use.
        }
        return properties;
    }
}
