package org.favorgrid.cluster.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/**
 * A hole in a cluster's schedule: a number of CPUs that are free from now on, for a length of time. The holes of one
 * schedule overlap, and a longer one has fewer CPUs.
 */
public record IdleWindow(int cpus, long millis) {
    public static final long FOREVER = Long.MAX_VALUE;

    /**
     * The holes of a schedule, widest first.
     *
     * @param changes by how much the free CPUs will rise or fall, at so many milliseconds from now
     */
    public static List<IdleWindow> of(int freeNow, SortedMap<Long, Integer> changes) {
        List<IdleWindow> holes = new ArrayList<>();
        int free = freeNow;
        int least = freeNow;
        for (Map.Entry<Long, Integer> change : changes.entrySet()) {
            free += change.getValue();
            if (free < least) {
                if (least > 0 && change.getKey() > 0) {
                    holes.add(new IdleWindow(least, change.getKey()));
                }
                least = free;
            }
        }
        if (least > 0) {
            holes.add(new IdleWindow(least, FOREVER));
        }
        return holes;
    }
}
