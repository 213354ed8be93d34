package org.favorgrid.broker.core;

import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.RetryPlacement;

/** The workers that a task group may use: all that are offered, except excluded ones and those of labs that returned a wrong result. */
final class UsableWorkers implements RetryPlacement.Workers {
    private final BrokerLinkState link;
    private final LabSupplies supplies;
    private final ExcludedWorkers excluded;
    private final ResultVerifier checker;

    UsableWorkers(BrokerLinkState link, LabSupplies supplies, ExcludedWorkers excluded, ResultVerifier checker) {
        this.link = link;
        this.supplies = supplies;
        this.excluded = excluded;
        this.checker = checker;
    }

    boolean allows(WorkerId site) {
        return !checker.caught().contains(site.lab()) && !excluded.bars(site);
    }

    /** Adds to the list the workers and labs that get no task at all. */
    AvoidList withUnusable(AvoidList barred) {
        AvoidList always = excluded.barred();
        return barred.and(always.sites(), always.labs()).and(Set.of(), checker.caught());
    }

    @Override
    public boolean anyBeyond(AvoidList barred, Predicate<LabId> labs) {
        return supplies.hasWorkerBeyond(withUnusable(barred), labs);
    }

    @Override
    public boolean anyHeldUpBeyond(AvoidList barred) {
        return supplies.hasHeldUpWorkerBeyond(withUnusable(barred));
    }

    @Override
    public boolean mayBeIncomplete() {
        return link.isRecoveringFromBreak();
    }
}
