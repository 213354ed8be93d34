package org.favorgrid.simulator.faults;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.simulator.grid.GridObserver;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimProcess;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.worker.core.SlotAssignment;

/** Checks {@link Invariant#ONE_FAVOR}. It tells favors apart by the message that caused them, since the ledger's own keys are under test. */
final class FavorCheck implements GridObserver {
    private record Work(JobId job, AttemptId attempt) {
        @Override
        public String toString() {
            return "an attempt at task " + attempt.task() + " of " + job.user();
        }
    }

    /**
     * The core-milliseconds that each attempt has really used and its lender has yet to charge. They are summed, since
     * an instruction that arrives twice may run twice.
     */
    private final Map<Work, Long> unchargedMillis = new HashMap<>();

    private final Set<Work> credited = new HashSet<>();

    /**
     * The cancelled attempts, by the keys of their favors. A cancelled replica may be credited together with a later
     * result, so the message that caused its favor may name another attempt.
     */
    private final Map<String, Work> cancelled = new HashMap<>();

    @Override
    public void said(SimProcess from, Identity to, Message message) {
        if (from instanceof SimJob
                && message instanceof Message.ToWorker order
                && order.order() instanceof BrokerInstruction.Withdraw withdraw) {
            cancelled.put(
                    FavorPricer.keyPrefix(order.job()) + withdraw.attempt().serial(), workIn(message));
        }
    }

    @Override
    public void ended(SimWorker worker, int slot, SlotAssignment assignment, long millis) {
        unchargedMillis.merge(
                new Work(assignment.job(), assignment.attempt().id()),
                millis * assignment.shape().cpus(),
                Long::sum);
    }

    @Override
    public void booked(SimLab lab, Favor favor, Message cause) {
        Work work = cancelled.getOrDefault(favor.key(), workIn(cause));
        Invariant.ONE_FAVOR.require(favor.coreSeconds() >= 0, () -> lab + " has booked a negative time for " + work);
        if (favor.direction() == Favor.Direction.GIVEN) {
            long left = unchargedMillis.merge(work, -Math.round(favor.coreSeconds() * 1000), Long::sum);
            Invariant.ONE_FAVOR.require(left >= 0, () -> lab + " has charged for " + work + " more than it used");
        } else {
            Invariant.ONE_FAVOR.require(credited.add(work), () -> lab + " has given credit for " + work + " twice");
        }
    }

    private static Work workIn(Message cause) {
        if (cause instanceof Message.FromWorker news) {
            return new Work(
                    news.job(),
                    news.report() instanceof WorkerReport.Finished finished
                            ? finished.result().attempt()
                            : ((WorkerReport.Dropped) news.report()).attempt());
        }
        var order = (Message.ToWorker) cause;
        return new Work(
                order.job(),
                order.order() instanceof BrokerInstruction.Forget forget
                        ? forget.attempt()
                        : ((BrokerInstruction.Withdraw) order.order()).attempt());
    }
}
