package org.favorgrid.peer.sharing;

import java.util.List;
import java.util.Set;
import org.favorgrid.peer.ledger.Account;
import org.favorgrid.protocol.Glob;
import org.favorgrid.protocol.LabId;

/**
 * What a lab's operator has decided about lending.
 *
 * @param mostLent the most slots that other labs may hold at once
 * @param keptWorkers patterns of the names of workers that serve this lab alone
 * @param partners labs that rank above all others, whatever the ledger says
 */
public record Policy(int mostLent, List<String> keptWorkers, Set<LabId> partners) {
    public static final Policy OPEN = new Policy(Integer.MAX_VALUE, List.of(), Set.of());

    public Policy {
        keptWorkers = List.copyOf(keptWorkers);
        partners = Set.copyOf(partners);
    }

    public boolean keeps(String worker) {
        return keptWorkers.stream().anyMatch(glob -> Glob.matchesName(glob, worker));
    }

    public Rank rank(LabId lab, Account account) {
        double standing = account.standing();
        if (partners.contains(lab)) {
            return new Rank(Rank.Tier.PARTNER, 1 + standing);
        }
        return standing > 0 ? new Rank(Rank.Tier.CREDITOR, standing) : new Rank(Rank.Tier.STRANGER, 1);
    }
}
