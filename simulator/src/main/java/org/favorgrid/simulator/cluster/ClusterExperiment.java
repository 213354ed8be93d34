package org.favorgrid.simulator.cluster;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.random.Well19937c;
import org.favorgrid.cluster.core.PilotStrategy;
import org.favorgrid.simulator.cluster.trace.BatchJob;

/** Replays a cluster's log twice: alone, and with a bag of tasks that borrows its nodes from a moment drawn from the seed. */
public final class ClusterExperiment {
    /**
     * The gains and costs of running one bag of tasks.
     *
     * @param lostPercent the time in attempts that were killed, as a percentage of the time in those that finished
     * @param unusedPercent the time that pilots held without running a task, as a percentage of the same
     * @param utilizationAlone the machine's utilization without the bag, over the time in which the bag ran
     * @param utilization its utilization over the same time, counting local jobs and finished tasks
     * @param jobsMoved the number of local jobs that start at another time, earlier or later
     * @param addedWait the added wait in seconds, summed over all local jobs
     * @param outlastedLog whether the bag ended after the log's last submission, and so met no competition
     */
    public record Figures(
            long seconds,
            double lostPercent,
            double unusedPercent,
            double utilizationAlone,
            double utilization,
            int jobsMoved,
            int jobsDelayed,
            long addedWait,
            boolean outlastedLog) {}

    // The bag arrives within this first share of the log, which leaves the rest for it to run in.
    private static final double ARRIVALS = 0.9;

    private final ProcessorPool machine;
    private final QueueDiscipline discipline;
    private final List<BatchJob> jobs;
    private final ReplayResult alone;
    // These jobs found the machine empty. Nothing earlier affects such a job, so a replay can begin and end at one.
    private final BitSet fresh = new BitSet();

    public ClusterExperiment(int processors, QueueDiscipline discipline, List<BatchJob> jobs) {
        this.discipline = discipline;
        this.jobs = jobs;
        machine = new ProcessorPool(processors);
        alone = TraceReplay.run(machine, discipline, jobs);
        long busyUntil = -1;
        for (int job = 0; job < jobs.size(); job++) {
            fresh.set(job, jobs.get(job).submit() > busyUntil);
            busyUntil = Math.max(busyUntil, alone.end(job));
        }
        fresh.set(jobs.size());
    }

    public ReplayResult alone() {
        return alone;
    }

    /**
     * Replays the log with a bag of tasks. The limits must {@linkplain PilotLimits#serves allow} tasks of this length.
     */
    public Figures withBag(PilotStrategy strategy, PilotLimits limits, int tasks, long taskSeconds, long seed) {
        var random = new Well19937c(seed);
        long lastSubmit = jobs.get(jobs.size() - 1).submit();
        long arrival = (long) (random.nextDouble() * ARRIVALS * lastSubmit);
        int first = fresh.stream()
                .takeWhile(job -> job < jobs.size() && jobs.get(job).submit() <= arrival)
                .max()
                .orElse(0);
        var replay = new TraceReplay<>(machine, discipline, jobs.subList(first, jobs.size()));
        replay.advance(arrival);
        var bag = new SimTaskBag(replay, tasks, taskSeconds, random);
        double held = new PilotDriver<>(replay, strategy, limits, bag).run(TraceReplay.NEVER);
        long end = replay.now();
        while (!replay.isEmpty() || !fresh.get(first + replay.arrived())) {
            replay.advance(replay.next());
        }
        ReplayResult shared = replay.schedule();
        long[] shifts = IntStream.range(0, replay.arrived())
                .mapToLong(job -> shared.start(job) - alone.start(first + job))
                .toArray();
        double capacity = (double) machine.size() * (end - arrival);
        return new Figures(
                end - arrival,
                100 * bag.lost() / bag.useful(),
                100 * (held - bag.useful() - bag.lost()) / bag.useful(),
                alone.used(arrival, end) / capacity,
                (shared.used(arrival, end) + bag.useful()) / capacity,
                (int) Arrays.stream(shifts).filter(shift -> shift != 0).count(),
                (int) Arrays.stream(shifts).filter(shift -> shift > 0).count(),
                Arrays.stream(shifts).sum(),
                end > lastSubmit);
    }
}
