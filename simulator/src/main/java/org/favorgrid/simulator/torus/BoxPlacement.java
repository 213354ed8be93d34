package org.favorgrid.simulator.torus;

/** The rule that chooses which of the free boxes of midplanes a job gets. */
public enum BoxPlacement {
    FIRST_FIT,
    /** The one that leaves the largest box which could still be wired as a mesh. */
    LARGEST_BOX
}
