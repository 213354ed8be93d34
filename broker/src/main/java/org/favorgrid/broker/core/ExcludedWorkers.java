package org.favorgrid.broker.core;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;

/** The workers and labs that get none of a task group's tasks, because they cannot give those tasks the files that they need. */
final class ExcludedWorkers {
    /** After this many void attempts, the tasks stay in their own lab, if that has a worker for them. */
    private static final int MAX_VOID_ATTEMPTS = 10;

    private final LabId home;
    private final LabSupplies supplies;
    private final Map<WorkerId, String> declined = new LinkedHashMap<>();
    private int voidAttempts;
    private boolean stayAtHome;

    ExcludedWorkers(LabId home, LabSupplies supplies) {
        this.home = home;
        this.supplies = supplies;
    }

    void declined(WorkerId site, String reason) {
        declined.put(site, reason);
    }

    /** Notes that an attempt in another lab needed a file that was not named. */
    void voided() {
        stayAtHome |= ++voidAttempts >= MAX_VOID_ATTEMPTS && supplies.hasWorkerBeyond(barred(), home::equals);
    }

    boolean bars(WorkerId site) {
        return (stayAtHome && !site.lab().equals(home)) || (!declined.isEmpty() && declined.containsKey(site));
    }

    boolean barsAllOf(LabId lab) {
        return (barred().labs().contains(lab)
                        || declined.keySet().stream()
                                .anyMatch(site -> site.lab().equals(lab)))
                && !supplies.hasWorkerBeyond(barred(), lab::equals);
    }

    AvoidList barred() {
        return AvoidList.NONE.and(declined.keySet(), stayAtHome ? supplies.otherLabs() : Set.of());
    }

    /** Says why the tasks have no worker, if the reason is that all are excluded. */
    Optional<String> whyNoWorker() {
        if (barred().isEmpty() || supplies.hasWorkerBeyond(barred(), lab -> true)) {
            return Optional.empty();
        }
        return Optional.of(declined.entrySet().stream()
                .filter(each -> !stayAtHome || each.getKey().lab().equals(home))
                .findFirst()
                .map(each -> "worker " + each.getKey().worker() + " declined them: " + each.getValue())
                .orElse("the tasks need files that are not named, so they wait for a worker in lab "
                        + supplies.name(home)));
    }

    /** Whether every worker has declined, so that waiting would be in vain. */
    boolean allHaveDeclined() {
        return !declined.isEmpty()
                && !stayAtHome
                && whyNoWorker().isPresent()
                && !supplies.hasHeldUpWorkerBeyond(barred())
                && supplies.namesAllWorkers();
    }
}
