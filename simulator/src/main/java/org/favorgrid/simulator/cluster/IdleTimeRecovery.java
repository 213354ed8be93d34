package org.favorgrid.simulator.cluster;

import java.util.List;
import org.apache.commons.math3.random.RandomGenerator;
import org.favorgrid.cluster.core.PilotStrategy;
import org.favorgrid.simulator.cluster.trace.BatchJob;

/**
 * Says how much of a cluster's idle time an endless bag of tasks can use, with one pilot for each idle unit of space.
 * Each figure is a share of the whole machine's time up to the log's last submission.
 *
 * @param local the share used by the log's jobs, which the bag never delays
 * @param stranded the share that was idle although waiting jobs wanted it
 * @param bag the share used by tasks that finished
 * @param recovered the part of {@code stranded} that those tasks used
 */
public record IdleTimeRecovery(double local, double stranded, double bag, double recovered) {
    private static final long ENDLESS = 1L << 40;
    private static final long LONGEST_PILOT = 365 * 86_400L;

    public static <S extends MachineSpace<S>> IdleTimeRecovery run(
            S machine, QueueDiscipline discipline, List<BatchJob> jobs, long taskSeconds, RandomGenerator random) {
        long until = jobs.get(jobs.size() - 1).submit();
        var replay = new TraceReplay<>(machine, discipline, jobs);
        var bag = new SimTaskBag(replay, ENDLESS, taskSeconds, random);
        new PilotDriver<>(
                        replay,
                        PilotStrategy.TRANSPARENT,
                        new PilotLimits(1, 1, LONGEST_PILOT, machine.size(), machine.size()),
                        bag)
                .run(until);
        double capacity = (double) machine.size() * until;
        return new IdleTimeRecovery(
                replay.used() / capacity,
                replay.stranded() / capacity,
                bag.useful() / capacity,
                bag.recovered() / capacity);
    }
}
