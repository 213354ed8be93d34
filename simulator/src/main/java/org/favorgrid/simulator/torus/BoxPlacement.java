package org.favorgrid.simulator.torus;

/** Which of the free boxes a job gets. */
public enum BoxPlacement {
    FIRST_FIT,
    /** The one that leaves the largest box which could still be wired as a mesh. */
    LARGEST_BOX
}
