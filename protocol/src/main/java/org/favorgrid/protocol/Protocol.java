package org.favorgrid.protocol;

/** The version of the protocol, which both ends of a link compare before either decodes a message. */
public final class Protocol {
    /** Raised with any change to a record that travels. */
    public static final int NUMBER = 5;

    /** Why a peer closes a worker's link when a copy of that worker connects. */
    public static final String SAME_KEY = "another worker connected with the same key";

    private Protocol() {}
}
