package org.favorgrid.broker.core;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;

/** For {@code --verify}: which results to check, and what the checks have shown of each lab. */
final class LabVerification {
    private final TaskGroupConfig terms;
    private final LabSupplies supplies;
    private final Consumer<BrokerEffect> effects;
    private final Set<LabId> sampled = new HashSet<>();
    private final Set<LabId> passed = new HashSet<>();
    private final Set<LabId> caught = new LinkedHashSet<>();

    /** Labs whose sample gave no answer, so that all their results are checked. */
    private final Set<LabId> doubted = new HashSet<>();

    /** Labs that have unchecked results in the journal. */
    private final Set<LabId> holding = new LinkedHashSet<>();

    /** How many times the shell has yet to say how many tasks it reopened. */
    int reopening;

    LabVerification(TaskGroupConfig terms, LabSupplies supplies, Consumer<BrokerEffect> effects) {
        this.terms = terms;
        this.supplies = supplies;
        this.effects = effects;
    }

    void recall(Set<LabId> honest, Set<LabId> wrong, Set<LabId> held) {
        passed.addAll(honest);
        caught.addAll(wrong);
        holding.addAll(held);
    }

    Set<LabId> caught() {
        return caught;
    }

    /** A lab's first result is always checked, so that a small sample is never an empty one. */
    boolean mustCheck(SchedulableTask task, WorkerId site) {
        double share = terms.strategy().verifyShare();
        boolean stranger = !site.lab().equals(terms.job().lab());
        return share > 0
                && ((stranger && (sampled.add(site.lab()) || doubted.contains(site.lab()))) || task.lot(site) < share);
    }

    /** Whether an unchecked result from this lab must wait until the whole sample is in. */
    boolean holds(LabId lab) {
        if (terms.strategy().verifyShare() == 0 || lab.equals(terms.job().lab())) {
            return false;
        }
        holding.add(lab);
        return true;
    }

    void passed(LabId lab) {
        if (!caught.contains(lab) && passed.add(lab)) {
            effects.accept(new BrokerEffect.Judged(lab, supplies.name(lab), true));
        }
    }

    /** Returns false if it was caught before. */
    boolean expel(LabId lab) {
        if (!caught.add(lab)) {
            return false;
        }
        effects.accept(new BrokerEffect.Judged(lab, supplies.name(lab), false));
        effects.accept(new BrokerEffect.Send(new Message.Disown(terms.job(), lab)));
        holding.remove(lab);
        reopen(lab);
        return true;
    }

    /** Every task has a result and every check is in, so what is held either stands or runs again. */
    void conclude() {
        for (LabId lab : holding) {
            if (passed.contains(lab) || terms.strategy().verifyShare() == 0) {
                effects.accept(new BrokerEffect.Release(lab));
            } else {
                doubted.add(lab);
                reopen(lab);
            }
        }
        holding.clear();
    }

    boolean isSettled() {
        return holding.isEmpty() && reopening == 0;
    }

    private void reopen(LabId lab) {
        reopening++;
        effects.accept(new BrokerEffect.Reopen(lab));
    }
}
