package org.favorgrid.simulator.faults;

import java.util.List;
import org.favorgrid.simulator.grid.GridObserver;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimProcess;
import org.favorgrid.simulator.grid.VirtualClock;

/** Checks every invariant on a simulated grid, and throws an {@link InvariantViolation} for the first that fails. */
final class InvariantChecker implements GridObserver {
    /**
     * The virtual time that jobs get to end in. It is far more than the largest job needs on one slot, even with a
     * worker set aside for the longest time.
     */
    private static final long ENDING_MILLIS = 4 * 3_600_000L;

    /** Within this time, even an attempt that never heard of its job's end has finished. */
    private static final long CLEARING_MILLIS = 600_000;

    /**
     * The most turns in one run. It is far more than any sound run takes, and keeps cores that endlessly answer each
     * other from hanging the simulation.
     */
    private static final int MAX_TURNS = 100_000;

    private final VirtualClock time;
    private final ResultCheck results = new ResultCheck();
    private final StageCheck stages = new StageCheck();
    private int turns;

    /** Starts to check a grid in which each lab has the given number of units of the counted resource. */
    InvariantChecker(SimGrid grid, int units) {
        time = grid.time;
        List.of(this, stages, results, new LeaseCheck(), new ResourceCheck(time, units), new FavorCheck())
                .forEach(grid::watch);
    }

    @Override
    public void turned(SimProcess process) {
        Invariant.JOBS_END.require(++turns < MAX_TURNS, () -> process + " is busy for ever");
    }

    /**
     * Waits for the jobs to end after the faults have stopped, and checks them. Returns how many tasks failed because
     * of the faults.
     */
    int awaitEnd(List<SimJob> jobs) {
        time.runUntil(() -> jobs.stream().allMatch(SimJob::isOver), ENDING_MILLIS);
        for (SimJob job : jobs) {
            Invariant.JOBS_END.require(job.isOver(), () -> job + " has not ended. It says: " + job.waitingReason());
        }
        jobs.forEach(stages::conclude);
        return jobs.stream().mapToInt(results::conclude).sum();
    }

    /** Checks that every slot becomes idle after the jobs have ended. */
    void awaitIdle(List<SimLab> labs) {
        time.runFor(CLEARING_MILLIS);
        for (SimLab lab : labs) {
            Invariant.JOBS_END.require(
                    lab.status().workers().stream().allMatch(worker -> worker.slotsBusy() == 0),
                    () -> lab + " still has a busy slot, long after the last job");
        }
    }
}
