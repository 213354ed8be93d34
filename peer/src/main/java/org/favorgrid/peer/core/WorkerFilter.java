package org.favorgrid.peer.core;

import java.util.BitSet;
import java.util.function.Predicate;
import org.favorgrid.protocol.expr.EvaluationBudget;

/**
 * The workers that pass one test. The test is made when a verdict is needed, once for each of the {@link WorkerGroups},
 * and a verdict stands until its worker changes groups. While the budget has run out, untested workers do not pass.
 */
final class WorkerFilter {
    final WorkerGroups groups;
    private final Predicate<WorkerGroups.Group> test;
    private final EvaluationBudget budget;
    private final BitSet tested = new BitSet();
    private final BitSet passed = new BitSet();

    WorkerFilter(WorkerGroups groups, EvaluationBudget budget, Predicate<WorkerGroups.Group> test) {
        this.groups = groups;
        this.budget = budget;
        this.test = test;
        groups.filters.add(this);
    }

    boolean passes(ConnectedWorker worker) {
        if (!tested.get(worker.number())) {
            test(worker.number());
        }
        return passed.get(worker.number());
    }

    /** Takes the workers that do not pass out of the set, and returns them. */
    BitSet reject(BitSet workers) {
        var untested = (BitSet) workers.clone();
        untested.andNot(tested);
        for (int next = untested.nextSetBit(0);
                next >= 0 && !budget.hasRunOut();
                next = untested.nextSetBit(next + 1)) {
            test(next);
            if (groups.of(next).size() > 1) {
                groups.of(next).removeFrom(untested);
            }
        }
        var rejected = (BitSet) workers.clone();
        rejected.andNot(passed);
        workers.and(passed);
        return rejected;
    }

    void forget(ConnectedWorker worker) {
        tested.clear(worker.number());
        passed.clear(worker.number());
    }

    void forgetAll() {
        tested.clear();
        passed.clear();
    }

    /** Gives a verdict to the whole group of the worker with that number. */
    private void test(int number) {
        WorkerGroups.Group group = groups.of(number);
        int sample = group.sample().number();
        if (!tested.get(sample) && budget.hasRunOut()) {
            return;
        }
        boolean passes = tested.get(sample) ? passed.get(sample) : test.test(group);
        if (group.size() == 1) {
            tested.set(number);
            passed.set(number, passes);
        } else {
            group.addTo(tested);
            if (passes) {
                group.addTo(passed);
            }
        }
    }
}
