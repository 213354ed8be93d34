package org.favorgrid.replication;

import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleSupplier;
import org.favorgrid.protocol.LabId;

/**
 * Decides which results {@code --verify} checks, and remembers what the checks have shown of each lab. A sample of each lab's
 * results is checked by running those tasks again. Another lab's unchecked results are held back until the whole sample is in.
 */
public final class LabVerification {
    private final LabId home;
    private final double share;
    private final Set<LabId> sampled = new HashSet<>();
    private final Set<LabId> passed = new HashSet<>();
    private final Set<LabId> caught = new LinkedHashSet<>();
    private final Set<LabId> caughtView = Collections.unmodifiableSet(caught);

    /** Labs whose sample gave no answer, so that all their results are checked. */
    private final Set<LabId> doubted = new HashSet<>();

    /** Labs whose unchecked results are held in the journal. */
    private final Set<LabId> holding = new LinkedHashSet<>();

    /** The share is that of the results to check, from 0 to 1. */
    public LabVerification(LabId home, double share) {
        this.home = home;
        this.share = share;
    }

    /** Adds what the journal knows: the labs that passed, those that were caught, and those whose results are held. */
    public void restore(Set<LabId> honest, Set<LabId> wrong, Set<LabId> held) {
        passed.addAll(honest);
        caught.addAll(wrong);
        holding.addAll(held);
    }

    /** The labs that have returned a wrong result. */
    public Set<LabId> caught() {
        return caughtView;
    }

    /**
     * Whether to check a result from this lab. Another lab's first result is always checked, so that no sample is empty.
     *
     * @param draw gives a number from 0 to 1 that the worker cannot foresee
     */
    public boolean mustCheck(LabId lab, DoubleSupplier draw) {
        return share > 0
                && ((!lab.equals(home) && (sampled.add(lab) || doubted.contains(lab))) || draw.getAsDouble() < share);
    }

    /** Returns whether an unchecked result from this lab must be held, and if so notes that one is. */
    public boolean hold(LabId lab) {
        if (share == 0 || lab.equals(home)) {
            return false;
        }
        holding.add(lab);
        return true;
    }

    public boolean holdsResults() {
        return !holding.isEmpty();
    }

    /** Notes that a result from this lab was right. Returns whether that changes the lab's standing. */
    public boolean pass(LabId lab) {
        return !caught.contains(lab) && passed.add(lab);
    }

    /** Notes that a result from this lab was wrong, so that none of its held results stands. Returns false if it was caught before. */
    public boolean expel(LabId lab) {
        if (!caught.add(lab)) {
            return false;
        }
        holding.remove(lab);
        return true;
    }

    /** Ends the holding, once every check is in. Returns for each lab whether its held results stand; if not, they run again. */
    public Map<LabId, Boolean> conclude() {
        Map<LabId, Boolean> stands = new LinkedHashMap<>();
        for (LabId lab : holding) {
            boolean trusted = passed.contains(lab) || share == 0;
            stands.put(lab, trusted);
            if (!trusted) {
                doubted.add(lab);
            }
        }
        holding.clear();
        return stands;
    }
}
