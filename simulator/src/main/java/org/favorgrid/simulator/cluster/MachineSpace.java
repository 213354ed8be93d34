package org.favorgrid.simulator.cluster;

import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.jspecify.annotations.Nullable;

/** An immutable part of a cluster, such as what is free or what one batch job holds. */
public interface MachineSpace<S extends MachineSpace<S>> {
    /** In processors, or midplanes. */
    int size();

    /** The part of this that the job would be given, or null if it does not fit. */
    @Nullable
    S place(BatchJob job);

    /** Some part that would do, chosen without care and so more quickly. */
    @Nullable
    S any(BatchJob job);

    boolean holds(S part);

    S plus(S part);

    S minus(S part);

    /** What a job can count on if this is free at one time and the other at another. */
    S meet(S other);
}
