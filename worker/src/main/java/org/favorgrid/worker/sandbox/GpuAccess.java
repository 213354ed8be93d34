package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.store.FileNames;
import org.favorgrid.worker.gpu.Gpu;
import org.favorgrid.worker.gpu.GpuDriver;
import org.favorgrid.worker.gpu.GpuFinder;
import org.favorgrid.worker.sandbox.MountTable.Kind;
import org.favorgrid.worker.sandbox.MountTable.Mount;

/**
 * How a slot's tasks reach the GPUs that they were granted, and no others. The driver's files get a folder of their own, since
 * the one that they are in may be missing from an image, or hold libraries that would displace the job's.
 *
 * @param defaults variables that a job may change, as {@code NAME=value}
 * @param fixed variables that it may not
 * @param searchPaths the folder to add to each variable such as PATH
 */
public record GpuAccess(List<String> defaults, List<String> fixed, Map<String, String> searchPaths) {
    /** A user's tasks on their own machine keep the user's variables unless they ask for GPUs. */
    static final GpuAccess UNCHANGED = new GpuAccess(List.of(), List.of(), Map.of());

    private static final GpuAccess NONE = new GpuAccess(List.of(GpuFinder.CUDA_VARIABLE + "="), List.of(), Map.of());
    private static final String FOLDER = SystemMounts.PRIVATE + "/gpu";

    /** Mounts the driver's files. The sandbox has only these GPUs' {@linkplain #deviceMounts devices}, so it counts them from 0. */
    static GpuAccess sealed(List<Gpu> gpus, MountTable table) throws IOException {
        if (gpus.isEmpty()) {
            return NONE;
        }
        Map<Path, Path> mounted = new HashMap<>();
        for (var file : driverFiles(gpus).entrySet()) {
            Path place = Path.of(FOLDER, file.getKey());
            Path first = mounted.putIfAbsent(file.getValue(), place);
            table.replace(
                    place.toString(),
                    first == null ? new Mount(Kind.READ_ONLY, file.getValue()) : new Mount(Kind.LINK, first));
        }
        return of(gpus, gpus.get(0).isNumbered() ? counted(gpus) : ids(gpus), FOLDER);
    }

    /** Links the driver's files into a new folder. Tasks can open every GPU, so only the variables keep them to their own. */
    static GpuAccess unconfined(List<Gpu> gpus, Path folder) throws IOException {
        if (gpus.isEmpty()) {
            return NONE;
        }
        Files.createDirectories(folder.resolve("lib"));
        Files.createDirectories(folder.resolve("bin"));
        for (var file : driverFiles(gpus).entrySet()) {
            Files.createSymbolicLink(folder.resolve(file.getKey()), file.getValue());
        }
        return of(gpus, ids(gpus), folder.toString());
    }

    /** There the driver's files are on every program's path, and an empty variable counts as none. */
    static GpuAccess onWindows(List<Gpu> gpus) {
        return gpus.isEmpty()
                ? new GpuAccess(List.of(GpuFinder.CUDA_VARIABLE + "=-1"), List.of(), Map.of())
                : new GpuAccess(List.of(), of(gpus, ids(gpus), "").fixed(), Map.of());
    }

    /** Returns bubblewrap's options for the device files. They must follow the one that makes /dev. */
    static List<String> deviceMounts(List<Gpu> gpus) {
        return gpus.stream()
                .flatMap(gpu -> gpu.devices().stream())
                .distinct()
                .flatMap(device -> Stream.of("--dev-bind-try", device.toString(), device.toString()))
                .toList();
    }

    /**
     * Adds its variables to a task's, among which the later of two with one name counts.
     *
     * @param inherited what the task has unless the list says otherwise
     */
    public List<String> addTo(List<String> variables, Map<String, String> inherited) {
        List<String> all = new ArrayList<>(defaults);
        all.addAll(variables);
        all.addAll(fixed);
        searchPaths.forEach((name, folder) -> {
            String before = variables.stream()
                    .filter(pair -> pair.startsWith(name + "="))
                    .reduce((earlier, later) -> later)
                    .map(pair -> pair.substring(name.length() + 1))
                    .orElse(inherited.getOrDefault(name, ""));
            all.add(name + "=" + (before.isEmpty() ? "" : before + ":") + folder);
        });
        return all;
    }

    private static GpuAccess of(List<Gpu> gpus, String names, String folder) {
        GpuDriver driver = gpus.get(0).driver();
        List<String> variables = switch (driver.vendor()) {
            case NVIDIA ->
                List.of(GpuFinder.CUDA_VARIABLE + "=" + names, GpuFinder.ORDER_VARIABLE + "=" + GpuFinder.BUS_ORDER);
            // The last two choose among those that the first leaves.
            case AMD ->
                List.of(
                        GpuFinder.ROCR_VARIABLE + "=" + names,
                        GpuFinder.HIP_VARIABLE + "=" + counted(gpus),
                        GpuFinder.CUDA_VARIABLE + "=" + counted(gpus));
        };
        return new GpuAccess(
                List.of(),
                variables,
                driver.libraries().isEmpty() && driver.programs().isEmpty()
                        ? Map.of()
                        : Map.of("LD_LIBRARY_PATH", folder + "/lib", "PATH", folder + "/bin"));
    }

    /** Returns the real files by their paths in the driver's folder, without any that an upgrade has removed since. */
    private static Map<String, Path> driverFiles(List<Gpu> gpus) throws IOException {
        GpuDriver driver = gpus.get(0).driver();
        Map<String, Path> files = new LinkedHashMap<>();
        for (var kind :
                Map.of("lib/", driver.libraries(), "bin/", driver.programs()).entrySet()) {
            for (Path file : kind.getValue()) {
                if (Files.exists(file)) {
                    files.put(kind.getKey() + FileNames.of(file), file.toRealPath());
                }
            }
        }
        return files;
    }

    private static String ids(List<Gpu> gpus) {
        return gpus.stream().map(Gpu::id).collect(Collectors.joining(","));
    }

    private static String counted(List<Gpu> gpus) {
        return IntStream.range(0, gpus.size()).mapToObj(Integer::toString).collect(Collectors.joining(","));
    }
}
