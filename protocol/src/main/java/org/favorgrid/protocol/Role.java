package org.favorgrid.protocol;

import java.util.Locale;

/** The kind of member that a certificate is for. */
public enum Role {
    PEER,
    WORKER,
    USER;

    /** The word that messages use for a member with this role. */
    public String word() {
        return this == PEER ? "lab" : name().toLowerCase(Locale.ROOT);
    }
}
