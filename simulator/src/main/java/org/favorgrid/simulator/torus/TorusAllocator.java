package org.favorgrid.simulator.torus;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.simulator.torus.TorusGeometry.Partition;
import org.jspecify.annotations.Nullable;

/** Finds a partition for a job: a box of any shape that has the right size, and whose midplanes and links are all free. */
final class TorusAllocator {
    final TorusGeometry geometry;
    private final BoxPlacement placement;
    private final Map<Integer, List<Partition>> byNeed = new HashMap<>();

    /**
     * Makes an allocator. With {@code fat}, jobs get only boxes that span two or more midplanes on every axis on which
     * the machine does. A single midplane, which is what a pilot takes, is always allowed.
     */
    TorusAllocator(TorusGeometry geometry, BoxPlacement placement, boolean fat) {
        this.geometry = geometry;
        this.placement = placement;
        for (boolean torus : List.of(false, true)) {
            for (Partition each : geometry.partitions(torus)) {
                if (each.fat() || !fat || each.size() == 1) {
                    byNeed.computeIfAbsent(need(each.size(), torus), need -> new ArrayList<>())
                            .add(each);
                }
            }
        }
    }

    /** Returns a key for a job's size and wiring. Jobs with the same key fit in the same places. */
    static int need(int size, boolean torus) {
        return 2 * size + (torus ? 1 : 0);
    }

    @Nullable
    Partition first(int need, BitSet taken) {
        for (Partition each : byNeed.getOrDefault(need, List.of())) {
            if (!each.bits().intersects(taken)) {
                return each;
            }
        }
        return null;
    }

    @Nullable
    Partition choose(int need, BitSet taken) {
        Partition best = first(need, taken);
        if (best == null || placement == BoxPlacement.FIRST_FIT) {
            return best;
        }
        int free = geometry.midplanes() - taken.get(0, geometry.midplanes()).cardinality();
        var used = new Partition(taken, geometry.midplanes() - free, false);
        Partition[] candidates = requireNonNull(byNeed.get(need)).stream()
                .filter(each -> !each.meets(used))
                .toArray(Partition[]::new);
        // The first box that some candidate leaves whole is the largest that can be left.
        for (Partition box : geometry.partitions(false)) {
            if (box.size() <= free - best.size() && !box.meets(used)) {
                for (Partition candidate : candidates) {
                    if (!candidate.meets(box)) {
                        return candidate;
                    }
                }
            }
        }
        return best;
    }
}
