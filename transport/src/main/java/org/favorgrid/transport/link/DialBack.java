package org.favorgrid.transport.link;

/** What another lab found when it tried to dial this one. */
public enum DialBack {
    /** It got through at an address that other sites can dial too. */
    OUTSIDE,

    /** It got through at a private address, which says little about other sites. */
    INSIDE,

    FAILED
}
