package org.favorgrid.protocol;

/** The versions of the protocol, on one of which the ends of a link agree before either decodes a message. */
public final class Protocol {
    /** Raised with any addition to what travels. */
    public static final int NUMBER = 6;

    /** The oldest is raised only for a change that is no addition, since it makes all labs of a grid upgrade. */
    public static final VersionRange VERSIONS = new VersionRange(6, NUMBER);

    /** Why a peer closes a worker's link when a copy of that worker connects. */
    public static final String SAME_KEY = "another worker connected with the same key";

    private Protocol() {}
}
