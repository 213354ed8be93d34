package org.favorgrid.simulator.replication;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Schedulers that are told each task's size and each machine's present speed, as baselines. Times are in milliseconds. */
final class InformedSchedulers {
    /** Sufferage weighs this many of the waiting tasks, spread evenly over their sizes. */
    private static final int TASKS_WEIGHED = 4;

    private final List<SharedMachine> machines;

    /** The sizes of the waiting tasks, smallest first. */
    private final List<Long> waiting;

    private final long[] freeAt;

    /** When each machine would be free if its speed stayed as it was when its task began. */
    private final long[] expectedFreeAt;

    InformedSchedulers(List<SharedMachine> machines, List<Long> sizes) {
        this.machines = machines;
        waiting = new ArrayList<>(sizes);
        Collections.sort(waiting);
        freeAt = new long[machines.size()];
        expectedFreeAt = new long[machines.size()];
    }

    /** Returns the job's duration if, whenever machines are free, the fastest takes the largest task. */
    long largestToFastest() {
        return run(now -> {
            for (int machine : freeBySpeed(now)) {
                if (!waiting.isEmpty()) {
                    start(machine, waiting.size() - 1, now);
                }
            }
        });
    }

    /**
     * Returns the job's duration under the Sufferage heuristic. Whenever machines are free, the waiting tasks are
     * planned anew. Each step plans the task that would lose most by not getting its best machine.
     */
    long sufferage() {
        return run(now -> {
            double[] speeds = machines.stream()
                    .mapToDouble(machine -> machine.speedAt(now))
                    .toArray();
            double[] ready = IntStream.range(0, speeds.length)
                    .mapToDouble(machine ->
                            (double) (freeAt[machine] <= now ? now : Math.max(now + 1, expectedFreeAt[machine])))
                    .toArray();
            List<Long> unplanned = new ArrayList<>(waiting);
            for (long free = Arrays.stream(freeAt).filter(time -> time <= now).count();
                    free > 0 && !unplanned.isEmpty(); ) {
                Bid bid = highestBid(unplanned, ready, speeds);
                Long size = unplanned.remove(bid.task());
                ready[bid.machine()] += size / speeds[bid.machine()];
                if (freeAt[bid.machine()] <= now) {
                    start(bid.machine(), Collections.binarySearch(waiting, size), now);
                    free--;
                }
            }
        });
    }

    private record Bid(int task, int machine, double loss) {}

    private static Bid highestBid(List<Long> sizes, double[] ready, double[] speeds) {
        var highest = new Bid(0, 0, -1);
        for (int task = sizes.size() - 1; task >= 0; task -= Math.max(1, sizes.size() / TASKS_WEIGHED)) {
            double size = (double) sizes.get(task);
            int best = 0;
            double first = Double.MAX_VALUE;
            double second = Double.MAX_VALUE;
            for (int machine = 0; machine < speeds.length; machine++) {
                double end = ready[machine] + size / speeds[machine];
                if (end < second) {
                    second = Math.max(first, end);
                    best = end < first ? machine : best;
                    first = Math.min(first, end);
                }
            }
            highest = second - first > highest.loss() ? new Bid(task, best, second - first) : highest;
        }
        return highest;
    }

    private long run(LongConsumer assign) {
        for (long now = 0; !waiting.isEmpty(); ) {
            assign.accept(now);
            long past = now;
            now = Arrays.stream(freeAt).filter(time -> time > past).min().orElseThrow();
        }
        return Arrays.stream(freeAt).max().orElseThrow();
    }

    private List<Integer> freeBySpeed(long now) {
        return IntStream.range(0, freeAt.length)
                .filter(machine -> freeAt[machine] <= now)
                .boxed()
                .sorted(Comparator.comparingDouble(
                        machine -> -machines.get(machine).speedAt(now)))
                .toList();
    }

    private void start(int machine, int task, long now) {
        long size = waiting.remove(task);
        freeAt[machine] = now + Math.max(1, machines.get(machine).millisFor(size, now));
        expectedFreeAt[machine] = now + Math.round(size / machines.get(machine).speedAt(now));
    }
}
