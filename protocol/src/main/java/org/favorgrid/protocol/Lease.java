package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/**
 * The right of a job to use one slot of a worker. The epoch counts the starts of the peer that granted it, so no two
 * leases are ever equal.
 */
public record Lease(WorkerId site, int slot, long epoch, long serial) {
    public Lease {
        Require.that(slot >= 0 && slot < Limits.SLOTS_PER_WORKER, "no such slot");
    }
}
