package org.favorgrid.broker.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;

/**
 * What a run of a job finds in its journal.
 *
 * @param firstSerial above those of all earlier runs
 * @param ageMillis how long ago the first run began, unless this is it. Only the wall clock can tell, so it may be anything.
 * @param honest labs whose sample has passed
 * @param caught labs that have returned a wrong result
 */
public record RecoveredState(
        long firstSerial, OptionalLong ageMillis, Set<LabId> honest, Set<LabId> caught, List<Part> parts) {
    /**
     * One part, in the order of their numbers.
     *
     * @param undecided how many tasks the source holds
     * @param holding labs whose results are held
     * @param tempo for a stream
     */
    public record Part(
            TaskGroupConfig terms,
            TaskSource source,
            int undecided,
            Set<LabId> holding,
            List<Running> running,
            Optional<StageDeadlines> tempo) {}

    /** An attempt that was journalled as started, and not as ended. */
    public record Running(AttemptId attempt, WorkerId site, int slot) {}

    /** A core that goes on from there. */
    public BrokerCore takeUp(long now) {
        long[] serial = {firstSerial};
        OptionalLong outSince = ageMillis.isPresent() ? OptionalLong.of(now - ageMillis.getAsLong()) : ageMillis;
        List<TaskGroupCore> cores = new ArrayList<>();
        for (Part part : parts) {
            var core = new TaskGroupCore(part.terms(), part.source(), part.undecided(), () -> ++serial[0], outSince);
            part.tempo().ifPresent(core::follow);
            core.inheritTrust(honest, caught, part.holding());
            part.running().forEach(out -> core.inherit(out.attempt(), out.site(), out.slot(), now));
            cores.add(core);
        }
        return new BrokerCore(cores);
    }
}
