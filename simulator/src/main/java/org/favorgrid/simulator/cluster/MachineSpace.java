package org.favorgrid.simulator.cluster;

import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.jspecify.annotations.Nullable;

/** An immutable part of a cluster, such as what is free or what one batch job holds. */
public interface MachineSpace<S extends MachineSpace<S>> {
    /** Returns the size in processors, or in midplanes on a torus machine. */
    int size();

    /** Returns the part of this space that the job would be given, or null if it does not fit. */
    @Nullable
    S place(BatchJob job);

    /**
     * Returns any part in which the job fits, or null if there is none. Unlike {@link #place}, it spends no time on
     * choosing well.
     */
    @Nullable
    S any(BatchJob job);

    boolean holds(S part);

    S plus(S part);

    S minus(S part);

    /** Returns the space that a job can count on if this space is free at one time and the other at another. */
    S meet(S other);
}
