package org.favorgrid.broker.core;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingPolicy;

/**
 * What a run of a job finds in its journal. It is all that the new core knows of earlier runs.
 *
 * @param firstSerial a number above the serials of all earlier runs' attempts
 * @param ageMillis how long ago the first run began, unless this is it. It comes from the wall clock, so it may have any value.
 * @param honest the labs whose sample of results has passed its checks
 * @param caught the labs that have returned a wrong result
 * @param groups the task groups, in the order of their numbers
 */
public record RecoveredState(
        long firstSerial, OptionalLong ageMillis, Set<LabId> honest, Set<LabId> caught, List<Part> groups) {
    /**
     * One task group.
     *
     * @param undecided how many tasks the source holds
     * @param holding the labs whose results are held
     * @param policy a new policy, which no other task group shares
     */
    public record Part(
            TaskGroupConfig config,
            TaskSource source,
            int undecided,
            Set<LabId> holding,
            List<Running> running,
            SchedulingPolicy policy) {}

    /** An attempt that was journalled as started, and not as ended. */
    public record Running(AttemptId attempt, WorkerId site, int slot) {}

    /** Returns a core that goes on from this state. */
    public BrokerCore toCore(long now) {
        long[] serial = {firstSerial};
        OptionalLong began = ageMillis.isPresent() ? OptionalLong.of(now - ageMillis.getAsLong()) : ageMillis;
        List<TaskGroupCore> cores = new ArrayList<>();
        for (Part group : groups) {
            var core = new TaskGroupCore(
                    group.config(), group.policy(), group.source(), group.undecided(), () -> ++serial[0], began);
            core.restoreLabs(honest, caught, group.holding());
            group.running()
                    .forEach(running -> core.restoreAttempt(running.attempt(), running.site(), running.slot(), now));
            cores.add(core);
        }
        return new BrokerCore(cores);
    }
}
