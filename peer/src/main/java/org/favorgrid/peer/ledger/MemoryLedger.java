package org.favorgrid.peer.ledger;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lru;

/** The books of a peer that keeps nothing on disk. */
public final class MemoryLedger implements Ledger {
    /** A result is repeated only until its broker has it, so old keys are of no use. */
    private static final int KEYS_KEPT = 4096;

    private final Map<LabId, Account> accounts = new HashMap<>();
    private final Set<Favor> entered = Collections.newSetFromMap(new Lru<>(KEYS_KEPT));

    @Override
    public Account account(LabId lab) {
        return accounts.getOrDefault(lab, Account.NONE);
    }

    @Override
    public void enter(Favor favor) {
        if (entered.add(new Favor(favor.lab(), favor.direction(), favor.key(), 0))) {
            accounts.put(favor.lab(), account(favor.lab()).plus(favor));
        }
    }
}
