package org.favorgrid.worker.gpu;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A GPU in its driver's list, with the names by which a variable such as CUDA_VISIBLE_DEVICES can choose it.
 *
 * @param number its card's place in the list, which need not be the number of its device file
 * @param uuids its own, and its card's if it is a MIG instance
 */
record ListedGpu(Gpu gpu, int number, List<String> uuids) {
    /**
     * Returns those that a variable's value names, in its order. As for CUDA, an unset variable allows all, an empty one allows
     * none, and the list ends at the first entry that names nothing.
     */
    static List<ListedGpu> visible(List<ListedGpu> all, @Nullable String value) {
        if (value == null) {
            return all;
        }
        Set<ListedGpu> chosen = new LinkedHashSet<>();
        for (String entry : value.split(",", -1)) {
            if (!chosen.addAll(named(all, entry.strip()))) {
                break;
            }
        }
        return List.copyOf(chosen);
    }

    /** Numbers them from 0, as a second variable sees those that the first has left. */
    static List<ListedGpu> renumbered(List<ListedGpu> gpus) {
        return IntStream.range(0, gpus.size())
                .mapToObj(place -> new ListedGpu(gpus.get(place).gpu, place, gpus.get(place).uuids))
                .toList();
    }

    private static List<ListedGpu> named(List<ListedGpu> all, String entry) {
        if (entry.matches("[0-9]{1,9}")) {
            return all.stream()
                    .filter(each -> each.number == Integer.parseInt(entry))
                    .toList();
        }
        // The start of a UUID will do, if only one begins that way.
        List<String> meant = all.stream()
                .flatMap(each -> each.uuids.stream())
                .filter(uuid -> entry.matches("(GPU|MIG)-.+") && uuid.regionMatches(true, 0, entry, 0, entry.length()))
                .distinct()
                .toList();
        return all.stream()
                .filter(each -> meant.size() == 1 && each.uuids.containsAll(meant))
                .toList();
    }
}
