package org.favorgrid.simulator.replication;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Yardsticks that know each task's size and each machine's speed at the moment of choosing. Times are in milliseconds. */
final class Informed {
    /** Sufferage weighs this many of the waiting tasks, spread evenly over their sizes. */
    private static final int TASKS_WEIGHED = 32;

    private final List<SharedMachine> machines;

    /** Smallest first. */
    private final List<Long> waiting;

    private final long[] freeAt;

    /** When each machine would be free if its speed stayed as it was when its task began. */
    private final long[] expectedFreeAt;

    Informed(List<SharedMachine> machines, List<Long> sizes) {
        this.machines = machines;
        waiting = new ArrayList<>(sizes);
        Collections.sort(waiting);
        freeAt = new long[machines.size()];
        expectedFreeAt = new long[machines.size()];
    }

    /** Whenever machines are free, the fastest takes the largest task. */
    long largestToFastest() {
        return run(now -> {
            for (int machine : freeBySpeed(now)) {
                if (!waiting.isEmpty()) {
                    start(machine, waiting.size() - 1, now);
                }
            }
        });
    }

    /** A free machine takes, of the tasks that would end soonest on it, the one that would lose most elsewhere. */
    long sufferage() {
        return run(now -> {
            double[] speeds = machines.stream()
                    .mapToDouble(machine -> machine.speedAt(now))
                    .toArray();
            for (int machine : freeBySpeed(now)) {
                int chosen = -1;
                double most = 0;
                for (int task = waiting.size() - 1; task >= 0; task -= Math.max(1, waiting.size() / TASKS_WEIGHED)) {
                    double elsewhere = Double.MAX_VALUE;
                    for (int other = 0; other < speeds.length; other++) {
                        if (other != machine) {
                            long free = freeAt[other] <= now ? now : Math.max(now + 1, expectedFreeAt[other]);
                            elsewhere = Math.min(elsewhere, free + waiting.get(task) / speeds[other]);
                        }
                    }
                    double loss = elsewhere - (now + waiting.get(task) / speeds[machine]);
                    if (loss >= most) {
                        chosen = task;
                        most = loss;
                    }
                }
                // With more tasks than machines, every machine gets one in any plan.
                chosen = chosen < 0 && waiting.size() > speeds.length ? 0 : chosen;
                if (chosen >= 0) {
                    start(machine, chosen, now);
                }
            }
        });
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
