package org.favorgrid.peer.core;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerSummary;
import org.favorgrid.protocol.expr.Expression;
import org.jspecify.annotations.Nullable;

/** What the search for lenders knows about one set of needs, which all of this lab's jobs with those needs share. */
final class LenderQuery {
    /** How long a lab that has said that it has no fitting worker is believed, unless it announces other workers. */
    private static final long MISFIT_MILLIS = 3_600_000;

    private record Misfit(@Nullable WorkerSummary workers, long until) {}

    private final ResourceRequest shape;
    private final List<Expression> conditions;
    private final Map<NeighbourLab, Misfit> misfits = new HashMap<>();

    /** How many more slots its jobs want. */
    long unmet;

    long nextScan = Long.MIN_VALUE;

    /** What brokers are told of the labs that are not being asked, and whether more of those will be. */
    String note = "";

    boolean searching = true;

    LenderQuery(TaskNeeds needs) {
        shape = needs.shape();
        conditions = needs.requirements().stream()
                .flatMap(each -> Expression.parse(each.expression()).conjuncts().stream())
                .toList();
    }

    /** Returns false if the lab has announced, or has answered, that none of its workers fits. */
    boolean mayFit(NeighbourLab lab, long now) {
        WorkerSummary workers = lab.workers();
        Misfit misfit = misfits.isEmpty() ? null : misfits.get(lab);
        if (misfit != null && now < misfit.until() && Objects.equals(misfit.workers(), workers)) {
            return false;
        }
        return workers == null || workers.mayFit(shape, conditions);
    }

    /** Takes in a lab's answer. Returns true if that is the first news that none of its workers fits. */
    boolean answered(NeighbourLab lab, Message.Supply supply, long now) {
        if (supply.slots() > 0
                || supply.excluded().stream().anyMatch(why -> why.cause().passes())) {
            misfits.remove(lab);
            return false;
        }
        return misfits.put(lab, new Misfit(lab.workers(), now + MISFIT_MILLIS)) == null;
    }

    void forget(NeighbourLab lab) {
        misfits.remove(lab);
    }
}
