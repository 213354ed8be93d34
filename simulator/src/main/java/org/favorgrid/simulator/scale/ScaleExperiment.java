package org.favorgrid.simulator.scale;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.commons.math3.random.RandomDataGenerator;
import org.apache.commons.math3.random.Well19937c;
import org.apache.commons.math3.stat.descriptive.rank.Percentile;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.Workload;

/**
 * Simulates a grid in which few labs have room. Each lab's own work fills its slots, except for idle spells of five
 * minutes on average. About every twenty minutes, a full lab has a further small job, for which it must find a lender.
 */
public final class ScaleExperiment {
    /**
     * What one run measured. Messages are those that one peer sends to other peers in a minute.
     *
     * @param gossipEntries the notices, contacts and reports within that gossip
     * @param links how many other labs a peer has links to, on average
     * @param jobs how many jobs were submitted while some lab had an idle slot. Only those are timed.
     * @param medianSeconds from submitting a job until one of its tasks starts, or until the run ends if none does
     */
    public record Figures(
            double gossipMessages,
            double gossipEntries,
            double slotMessages,
            double taskMessages,
            double links,
            double mostLinks,
            double jobs,
            double medianSeconds,
            double p95Seconds) {
        public double allMessages() {
            return gossipMessages + slotMessages + taskMessages;
        }
    }

    private static final long MINUTE = 60_000;
    private static final long WARM_UP_MILLIS = 3 * MINUTE;
    private static final long IDLE_MILLIS = 5 * MINUTE;
    private static final long JOB_GAP_MILLIS = 20 * MINUTE;
    private static final int MAX_SLOTS = 16;
    private static final int MAX_TASKS = 4;

    /** No job is timed that is submitted this close to the end. */
    private static final long LAST_MILLIS = 20_000;

    private final SimGrid grid;
    private final RandomDataGenerator world;
    private final double idleShare;
    private final long end;
    private final List<SimLab> labs = new ArrayList<>();
    private final Set<SimLab> full = new HashSet<>();

    /** When each timed job's first task started. */
    private final Map<SimJob, Long> starts = new LinkedHashMap<>();

    private int idleSlots;

    private ScaleExperiment(double idleShare, int minutes, long seed) {
        this.idleShare = idleShare;
        grid = new SimGrid(seed);
        world = new RandomDataGenerator(new Well19937c(~seed));
        end = WARM_UP_MILLIS + minutes * MINUTE;
    }

    /** The share is that of the time in which a lab has no work of its own. */
    public static Figures run(int labs, double idleShare, int minutes, long seed) {
        var experiment = new ScaleExperiment(idleShare, minutes, seed);
        for (int number = 0; number < labs; number++) {
            experiment.add("lab" + number);
        }
        return experiment.measure(minutes);
    }

    private void add(String name) {
        SimLab lab = grid.lab(name);
        int slots = world.nextInt(1, MAX_SLOTS);
        labs.add(lab);
        lab.worker("w", slots);
        idleSlots += slots;
        if (world.nextUniform(0, 1) < idleShare) {
            idle(lab, slots);
        } else {
            fill(lab, slots);
        }
        borrowLater(lab);
    }

    private void idle(SimLab lab, int slots) {
        full.remove(lab);
        grid.time.after(around(IDLE_MILLIS), () -> fill(lab, slots));
    }

    private void fill(SimLab lab, int slots) {
        full.add(lab);
        long millis = around(IDLE_MILLIS * (1 - idleShare) / idleShare);
        lab.submit(Workload.of(slots, millis).replicas(1).keptAtHome())
                .watch((where, change) -> idleSlots -= change)
                .whenDone(() -> idle(lab, slots));
    }

    private void borrowLater(SimLab lab) {
        grid.time.after(around(JOB_GAP_MILLIS), () -> {
            if (full.contains(lab)) {
                borrow(lab);
            }
            borrowLater(lab);
        });
    }

    private void borrow(SimLab lab) {
        SimJob job = lab.submit(Workload.of(world.nextInt(1, MAX_TASKS), MINUTE).replicas(1));
        if (idleSlots > 0 && job.submitted >= WARM_UP_MILLIS && job.submitted < end - LAST_MILLIS) {
            starts.put(job, end);
        }
        job.watch((where, change) -> {
            idleSlots -= change;
            starts.computeIfPresent(job, (key, first) -> Math.min(first, grid.time.now()));
        });
    }

    private Figures measure(int minutes) {
        grid.time.runFor(WARM_UP_MILLIS);
        labs.forEach(SimLab::resetCounts);
        var links = new IntSummaryStatistics();
        while (grid.time.now() < end) {
            grid.time.runFor(LAST_MILLIS);
            labs.forEach(lab -> links.accept(lab.linkedLabs()));
        }
        double[] waits = starts.entrySet().stream()
                .mapToDouble(start -> (start.getValue() - start.getKey().submitted) / 1000.0)
                .toArray();
        Percentile percentile = new Percentile().withEstimationType(Percentile.EstimationType.R_1);
        return new Figures(
                perPeer(lab -> lab.announcements) / minutes,
                perPeer(lab -> lab.gossipEntries) / minutes,
                perPeer(lab -> lab.slotMessages) / minutes,
                perPeer(lab -> lab.taskMessages) / minutes,
                links.getAverage(),
                links.getMax(),
                waits.length,
                percentile.evaluate(waits, 50),
                percentile.evaluate(waits, 95));
    }

    private double perPeer(ToLongFunction<SimLab> count) {
        return labs.stream().mapToLong(count).average().orElseThrow();
    }

    private long around(double meanMillis) {
        return 1 + Math.round(world.nextExponential(meanMillis));
    }
}
