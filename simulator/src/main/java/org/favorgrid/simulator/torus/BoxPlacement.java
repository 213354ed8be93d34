package org.favorgrid.simulator.torus;

/** The rule that chooses which of the free boxes of midplanes a job gets. */
public enum BoxPlacement {
    FIRST_FIT,
    /** The job gets the box that leaves the largest free box which could still be wired as a mesh. */
    LARGEST_BOX
}
