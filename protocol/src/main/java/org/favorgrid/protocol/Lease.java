package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/** A slot granted to a job. The epoch counts its peer's starts, so no two leases are ever equal. */
public record Lease(WorkerId site, int slot, long epoch, long serial) {
    public Lease {
        Require.that(slot >= 0 && slot < Limits.SLOTS_PER_WORKER, "no such slot");
    }
}
