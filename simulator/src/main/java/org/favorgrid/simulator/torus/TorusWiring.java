package org.favorgrid.simulator.torus;

/** The ways in which each line of midplanes can be linked. */
public enum TorusWiring {
    /** Each line is one ring. A torus on two or more of a line's midplanes needs the whole ring to close its loop. */
    PLAIN,
    /** Each link of the ring has a second one beside it, by which a torus closes its loop within its own box. */
    MULTI_TOROIDAL
}
