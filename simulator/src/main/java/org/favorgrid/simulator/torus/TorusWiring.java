package org.favorgrid.simulator.torus;

/** The ways in which each line of midplanes can be linked. */
public enum TorusWiring {
    /** One ring. A torus on two or more of a line's midplanes needs all of it, to get back to where it began. */
    PLAIN,
    /** A second link beside each of the ring's, by which a torus gets back within its own box. */
    MULTI_TOROIDAL
}
