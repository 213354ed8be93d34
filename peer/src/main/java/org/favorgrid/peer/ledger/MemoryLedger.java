package org.favorgrid.peer.ledger;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.favorgrid.base.LruMap;
import org.favorgrid.protocol.LabId;

/** A ledger that keeps nothing on disk, for a run on one machine and for the simulator. */
public final class MemoryLedger implements Ledger {
    /** A result is repeated only until its broker has it, so old keys are of no use. */
    private static final int KEYS_KEPT = 4096;

    private final Map<LabId, LabAccount> accounts = new HashMap<>();
    private final Set<Favor> entered = Collections.newSetFromMap(new LruMap<>(KEYS_KEPT));

    /** By lab and job. */
    private final Map<String, Double> received = new LruMap<>(KEYS_KEPT);

    @Override
    public LabAccount account(LabId lab) {
        return accounts.getOrDefault(lab, LabAccount.NONE);
    }

    @Override
    public void enter(Favor favor) {
        if (entered.add(new Favor(favor.lab(), favor.direction(), favor.key(), 0))) {
            accounts.put(favor.lab(), account(favor.lab()).plus(favor));
            if (favor.direction() == Favor.Direction.RECEIVED) {
                received.merge(
                        favor.lab() + favor.key().substring(0, favor.key().indexOf('/') + 1),
                        favor.coreSeconds(),
                        Double::sum);
            }
        }
    }

    @Override
    public void reverse(LabId lab, String keyPrefix) {
        accounts.put(
                lab, account(lab).withoutReceived(Objects.requireNonNullElse(received.remove(lab + keyPrefix), 0.0)));
    }
}
