package org.favorgrid.peer.sharing;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.favorgrid.base.Glob;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.protocol.LabId;

/**
 * What a lab's operator has decided about lending.
 *
 * @param maxLent the most slots that other labs may hold at once
 * @param keptWorkers patterns of the names of workers that serve this lab alone
 * @param partners labs that rank above all others, whatever the ledger says
 * @param usualLimit holds for each lab that has no limit of its own
 */
public record LendingPolicy(
        int maxLent,
        List<String> keptWorkers,
        Set<LabId> partners,
        Map<LabId, LendingLimit> limits,
        LendingLimit usualLimit) {
    public static final LendingPolicy OPEN = new LendingPolicy(Integer.MAX_VALUE, List.of(), Set.of());

    public LendingPolicy {
        keptWorkers = List.copyOf(keptWorkers);
        partners = Set.copyOf(partners);
        limits = Map.copyOf(limits);
    }

    /** A policy that limits no lab by itself. */
    public LendingPolicy(int maxLent, List<String> keptWorkers, Set<LabId> partners) {
        this(maxLent, keptWorkers, partners, Map.of(), LendingLimit.NONE);
    }

    public LendingLimit limit(LabId lab) {
        return limits.getOrDefault(lab, usualLimit);
    }

    public boolean keeps(String worker) {
        return keptWorkers.stream().anyMatch(glob -> Glob.matchesName(glob, worker));
    }

    public SharePriority rank(LabId lab, LabAccount account) {
        double standing = account.standing();
        if (partners.contains(lab)) {
            return new SharePriority(SharePriority.Tier.PARTNER, 1 + standing);
        }
        return standing > 0
                ? new SharePriority(SharePriority.Tier.CREDITOR, standing)
                : new SharePriority(SharePriority.Tier.STRANGER, 1);
    }
}
