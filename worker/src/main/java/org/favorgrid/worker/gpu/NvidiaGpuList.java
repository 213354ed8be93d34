package org.favorgrid.worker.gpu;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.protocol.ResourceRequest;

/**
 * Asks NVIDIA's driver for its GPUs, through nvidia-smi. That lists only the cards that this process may open, which in a
 * container or a batch job may be few of those on the bus.
 */
record NvidiaGpuList(Path root, GpuDriver driver) {
    private static final Pattern CARD =
            Pattern.compile("(?m)^GPU ([0-9]{1,4}): (.*) \\(UUID: (GPU-[^)]+)\\)((?:\\n +MIG .*)*)");
    private static final Pattern INSTANCE = Pattern.compile("MIG (\\S+) +Device +([0-9]+): \\(UUID: (MIG-[^)]+)\\)");

    List<ListedGpu> read(Path smi) throws IOException {
        String names = String.join("\n", NvidiaDriverFiles.run(smi, driver.libraries(), "-L"));
        // Only the long report has the numbers of the device files, and only the short list has the instances' UUIDs.
        String report = String.join("\n", NvidiaDriverFiles.run(smi, driver.libraries(), "-q", "-x"));
        // CUDA's numbers are not nvidia-smi's once a card is divided.
        boolean byNumber = !report.contains("<current_mig>Enabled<");
        List<ListedGpu> gpus = new ArrayList<>();
        for (MatchResult card : CARD.matcher(names).results().toList()) {
            String uuid = card.group(3);
            String details = part(report, "<gpu id=", "uuid", uuid);
            if (field(details, "current_mig").equals("Enabled")) {
                gpus.addAll(instances(card, details));
            } else {
                var gpu = new Gpu(
                        byNumber ? card.group(1) : uuid,
                        card.group(2),
                        devices(field(details, "minor_number")),
                        driver);
                gpus.add(new ListedGpu(gpu, Integer.parseInt(card.group(1)), List.of(uuid)));
            }
        }
        return gpus;
    }

    /** Returns as many cards as there could be, numbered as their device files are, for an owner who says how many there are. */
    List<ListedGpu> assumed() {
        return IntStream.range(0, ResourceRequest.MAX_GPUS)
                .mapToObj(number -> new ListedGpu(
                        new Gpu(Integer.toString(number), "unknown model", devices(Integer.toString(number)), driver),
                        number,
                        List.of()))
                .toList();
    }

    private List<ListedGpu> instances(MatchResult card, String details) throws IOException {
        String minor = field(details, "minor_number");
        List<ListedGpu> instances = new ArrayList<>();
        for (MatchResult instance : INSTANCE.matcher(card.group(4)).results().toList()) {
            String own = part(details, "<mig_device>", "index", instance.group(2));
            String gpuInstance = field(own, "gpu_instance_id");
            String computeInstance = field(own, "compute_instance_id");
            List<Path> devices = new ArrayList<>(devices(minor));
            devices.add(capability("gpu" + minor + "/mig/gi" + gpuInstance));
            devices.add(capability("gpu" + minor + "/mig/gi" + gpuInstance + "/ci" + computeInstance));
            // Drivers before release 470 name an instance by its place on its card.
            String place = String.join("/", "MIG-" + card.group(3), gpuInstance, computeInstance);
            instances.add(new ListedGpu(
                    new Gpu(instance.group(3), card.group(2) + " " + instance.group(1), devices, driver),
                    Integer.parseInt(card.group(1)),
                    List.of(instance.group(3), place, card.group(3))));
        }
        return instances;
    }

    private List<Path> devices(String minor) {
        return Stream.of("nvidia" + minor, "nvidiactl", "nvidia-uvm", "nvidia-uvm-tools")
                .map(root.resolve("dev")::resolve)
                .toList();
    }

    /** Returns the device file that gives access to an instance. */
    private Path capability(String instance) throws IOException {
        String access = Files.readString(root.resolve("proc/driver/nvidia/capabilities")
                .resolve(instance)
                .resolve("access"));
        return root.resolve(
                "dev/nvidia-caps/nvidia-cap" + StringUtils.substringBetween(access, "DeviceFileMinor: ", "\n"));
    }

    /** Returns the part of the report, among those that begin alike, in which a field has this value. */
    private static String part(String report, String start, String field, String value) throws IOException {
        return Arrays.stream(StringUtils.splitByWholeSeparator(report, start))
                .filter(part -> part.contains("<" + field + ">" + value + "<"))
                .findFirst()
                .orElseThrow(() -> new IOException("nvidia-smi lists a GPU that its report leaves out"));
    }

    private static String field(String part, String name) {
        return Optional.ofNullable(StringUtils.substringBetween(part, "<" + name + ">", "<"))
                .orElse("");
    }
}
