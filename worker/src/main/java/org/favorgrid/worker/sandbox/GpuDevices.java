package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/**
 * The machine's GPUs. It turns the worker's own numbers for them into the names and device files that a task is given.
 *
 * @param allowed what this process's own CUDA_VISIBLE_DEVICES lists, as under a batch system; or nothing
 * @param cards NVIDIA's device nodes, in order
 * @param common the nodes that any task with a GPU needs. AMD's cards are all among them, and only the variable divides them.
 */
record GpuDevices(List<String> allowed, List<Path> cards, List<Path> common) {
    /** Looks for the machine's cards only if the request has any. The environment is the one that the worker was given. */
    static GpuDevices forRequest(SandboxRequest request, Map<String, String> environment) throws IOException {
        return request.gpus().isEmpty()
                ? new GpuDevices(List.of(), List.of(), List.of())
                : of(Path.of("/dev"), environment.getOrDefault(SandboxLaunch.GPU_VARIABLE, ""));
    }

    static GpuDevices of(Path devices, String visible) throws IOException {
        List<Path> cards = nodes(devices, "nvidia[0-9]+");
        List<Path> common = new ArrayList<>(nodes(devices, "nvidiactl|nvidia-uvm(-tools)?|kfd"));
        common.addAll(cards.isEmpty() ? nodes(devices.resolve("dri"), "renderD[0-9]+") : List.of());
        return new GpuDevices(visible.isBlank() ? List.of() : List.of(visible.split(",", -1)), cards, common);
    }

    /** Lists the matching device files in numerical order. */
    private static List<Path> nodes(Path folder, String pattern) throws IOException {
        return !Files.isDirectory(folder)
                ? List.of()
                : FileTrees.children(folder).stream()
                        .filter(node -> FileNames.of(node).matches(pattern))
                        .sorted(Comparator.<Path>comparingInt(
                                        node -> node.toString().length())
                                .thenComparing(Path::toString))
                        .toList();
    }

    /** Names the cards for a task that can open every card. */
    String names(List<Integer> assigned) {
        return assigned.stream().map(this::name).collect(Collectors.joining(","));
    }

    /** CUDA numbers the cards that it can open, so a task that is shown only its own counts them from 0. */
    String namesWhenSealed(List<Integer> assigned) {
        return own(assigned).isEmpty()
                ? names(assigned)
                : IntStream.range(0, assigned.size())
                        .mapToObj(Integer::toString)
                        .collect(Collectors.joining(","));
    }

    List<String> mounts(List<Integer> assigned) {
        if (assigned.isEmpty()) {
            return List.of();
        }
        List<Path> nodes = new ArrayList<>(own(assigned).orElse(cards));
        nodes.addAll(common);
        List<String> mounts = new ArrayList<>();
        nodes.forEach(node -> mounts.addAll(List.of("--dev-bind-try", node.toString(), node.toString())));
        return mounts;
    }

    /**
     * Returns the cards' device files, or no value if one has a name that does not identify its file, such as a UUID.
     */
    private Optional<List<Path>> own(List<Integer> assigned) {
        List<String> names = assigned.stream().map(this::name).toList();
        return names.stream().allMatch(name -> name.matches("[0-9]{1,3}") && Integer.parseInt(name) < cards.size())
                ? Optional.of(names.stream()
                        .map(name -> cards.get(Integer.parseInt(name)))
                        .toList())
                : Optional.empty();
    }

    private String name(int index) {
        return index < allowed.size() ? allowed.get(index).strip() : Integer.toString(index);
    }
}
