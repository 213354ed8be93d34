package org.favorgrid.simulator.faults;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.simulator.grid.GridObserver;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.Workload;

/**
 * Checks {@link Invariant#ONE_PASS} against what the journals of streams commit. An item must pass its stages in order, each on the
 * strength of one accepted result, and may stop short only where its task was given up.
 */
final class StageCheck implements GridObserver {
    private record Item(SimJob job, long number) {
        @Override
        public String toString() {
            return "item " + number + " of " + job;
        }
    }

    private final Map<Item, Integer> stagesPassed = new HashMap<>();

    /** For each item whose present task has been decided, whether that task succeeded. */
    private final Map<Item, Boolean> decided = new HashMap<>();

    private final Set<Item> setAside = new HashSet<>();

    @Override
    public void journalled(SimJob job, BrokerEffect effect) {
        if (effect instanceof BrokerEffect.Accept accept) {
            decide(job, accept.result().attempt().task(), true);
        } else if (effect instanceof BrokerEffect.GiveUp giveUp) {
            decide(job, giveUp.attempt().task(), false);
        }
    }

    @Override
    public void passedStage(SimJob job, long number, int stage) {
        Item item = requireAt(job, number, stage);
        Invariant.ONE_PASS.require(
                Boolean.TRUE.equals(decided.remove(item)),
                () -> item + " passed stage " + (stage + 1) + " without a result");
        stagesPassed.put(item, stage + 1);
    }

    @Override
    public void setAside(SimJob job, long number, int stage) {
        Item item = requireAt(job, number, stage);
        Invariant.ONE_PASS.require(
                Boolean.FALSE.equals(decided.remove(item)), () -> item + " was set aside, but its task had not failed");
        setAside.add(item);
    }

    /** Checks a job that has ended. */
    void conclude(SimJob job) {
        job.workload.streamShape().ifPresent(shape -> {
            for (long number = 1; number <= shape.items(); number++) {
                var item = new Item(job, number);
                int passed = stagesPassed.getOrDefault(item, 0);
                Invariant.ONE_PASS.require(
                        passed == shape.stages() || setAside.contains(item),
                        () -> item + " never passed stage " + (passed + 1));
            }
        });
    }

    private void decide(SimJob job, int task, boolean succeeded) {
        if (job.workload.isStream()) {
            Workload.StreamShape shape = job.workload.streamShape().orElseThrow();
            Item item = requireAt(job, shape.itemOf(task), shape.stageOf(task));
            Invariant.ONE_PASS.require(
                    decided.put(item, succeeded) == null,
                    () -> item + " has two results for stage " + (shape.stageOf(task) + 1));
        }
    }

    private Item requireAt(SimJob job, long number, int stage) {
        var item = new Item(job, number);
        int passed = stagesPassed.getOrDefault(item, 0);
        Invariant.ONE_PASS.require(!setAside.contains(item), () -> item + " went on after it was set aside");
        Invariant.ONE_PASS.require(
                passed == stage, () -> item + " is in stage " + (stage + 1) + " after passing " + passed);
        return item;
    }
}
