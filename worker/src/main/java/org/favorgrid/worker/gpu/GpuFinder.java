package org.favorgrid.worker.gpu;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.store.FileTrees;

/**
 * Finds the GPUs that this process may give to tasks: those in the driver's list that its own variables allow. One task's
 * variables cannot name two makers' GPUs, so NVIDIA's are taken if there are any, and otherwise AMD's.
 *
 * @param root where /dev, /proc, /sys and /usr are
 * @param warnings is told why there are fewer GPUs than one might expect
 */
public record GpuFinder(Path root, Map<String, String> environment, Consumer<String> warnings) {
    public static final String CUDA_VARIABLE = "CUDA_VISIBLE_DEVICES";
    public static final String ROCR_VARIABLE = "ROCR_VISIBLE_DEVICES";
    public static final String HIP_VARIABLE = "HIP_VISIBLE_DEVICES";
    public static final String ORDER_VARIABLE = "CUDA_DEVICE_ORDER";
    public static final String BUS_ORDER = "PCI_BUS_ID";

    public static GpuFinder onThisMachine(Consumer<String> warnings) {
        return new GpuFinder(Path.of("/"), System.getenv(), warnings);
    }

    /**
     * Returns the GPUs to offer.
     *
     * @param wanted how many the owner said. That is believed only if no driver lists any.
     */
    public List<Gpu> find(Optional<Integer> wanted) {
        int most = wanted.orElse(ResourceRequest.MAX_GPUS);
        List<Gpu> gpus;
        try {
            gpus = (most == 0 ? List.<ListedGpu>of() : allowed(wanted.isPresent()))
                    .stream().limit(most).map(ListedGpu::gpu).toList();
        } catch (IOException e) {
            warnings.accept("no GPU is offered: " + FileTrees.describe(e));
            return List.of();
        }
        if (gpus.size() < wanted.orElse(0)) {
            warnings.accept(
                    "it was told to offer %s, but may use only %d".formatted(Texts.count(most, "GPU"), gpus.size()));
        }
        return gpus;
    }

    private List<ListedGpu> allowed(boolean promised) throws IOException {
        var files = new NvidiaDriverFiles(root, environment);
        Optional<Path> smi = files.program("nvidia-smi");
        List<ListedGpu> listed = List.of();
        if (smi.isPresent()) {
            try {
                listed = new NvidiaGpuList(root, files.driver()).read(smi.get());
            } catch (IOException e) {
                warnings.accept("NVIDIA's GPUs cannot be listed: " + FileTrees.describe(e));
            }
        } else if (Files.exists(root.resolve("dev/nvidiactl"))) {
            warnings.accept(
                    "NVIDIA's driver is loaded, but its GPUs cannot be listed. Install nvidia-smi, or put it on the PATH");
        }
        if (!listed.isEmpty()) {
            checkGranted();
            checkNumbering(listed);
            loadUnifiedMemory(files);
            return ListedGpu.visible(listed, environment.get(CUDA_VARIABLE));
        }
        listed = AmdGpuList.read(root);
        if (!listed.isEmpty()) {
            checkGranted();
            return ListedGpu.visible(
                    ListedGpu.renumbered(ListedGpu.visible(listed, environment.get(ROCR_VARIABLE))),
                    environment.getOrDefault(HIP_VARIABLE, environment.get(CUDA_VARIABLE)));
        }
        if (promised) {
            warnings.accept("no driver lists a GPU here, so tasks are only told numbers for those that it is to offer");
            return ListedGpu.visible(new NvidiaGpuList(root, files.driver()).assumed(), environment.get(CUDA_VARIABLE));
        }
        return List.of();
    }

    /** Slurm sets no variable for a job without GPUs, and need not hide other jobs' cards from it. */
    private void checkGranted() throws IOException {
        if (environment.containsKey("SLURM_JOB_ID")
                && Stream.of(CUDA_VARIABLE, ROCR_VARIABLE, HIP_VARIABLE).noneMatch(environment::containsKey)) {
            throw new IOException("this Slurm job was given none. Ask Slurm for some with --gpus");
        }
    }

    /** CUDA by itself counts the fastest card first, where nvidia-smi and Slurm count along the bus. */
    private void checkNumbering(List<ListedGpu> listed) throws IOException {
        String value = environment.getOrDefault(CUDA_VARIABLE, "");
        int visible = ListedGpu.visible(listed, value).size();
        if (Stream.of(value.split(",", -1)).anyMatch(entry -> entry.strip().matches("[0-9]+"))
                && visible > 0
                && visible < listed.size()
                && listed.stream().map(each -> each.gpu().model()).distinct().count() > 1
                && !BUS_ORDER.equals(environment.get(ORDER_VARIABLE))
                && !environment.containsKey("SLURM_JOB_ID")) {
            throw new IOException(
                    "the cards are of several models, so the numbers in CUDA_VISIBLE_DEVICES may not be nvidia-smi's."
                            + " List their UUIDs there, or set CUDA_DEVICE_ORDER=PCI_BUS_ID");
        }
    }

    /** The first CUDA program after a boot loads this module through a setuid helper, which a sandbox cannot use. */
    private void loadUnifiedMemory(NvidiaDriverFiles files) {
        Optional<Path> helper = files.program("nvidia-modprobe");
        if (helper.isPresent() && !Files.exists(root.resolve("dev/nvidia-uvm"))) {
            try {
                NvidiaDriverFiles.run(helper.get(), List.of(), "-u", "-c", "0");
            } catch (IOException e) {
                warnings.accept("CUDA will fail without /dev/nvidia-uvm, and " + e.getMessage()
                        + ". Have root run `nvidia-modprobe -u -c 0` at each boot");
            }
        }
    }
}
