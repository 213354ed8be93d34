package org.favorgrid.protocol;

/** What a certificate lets its holder be. */
public enum Role {
    PEER,
    WORKER,
    USER
}
