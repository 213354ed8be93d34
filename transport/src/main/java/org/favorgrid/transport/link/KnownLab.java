package org.favorgrid.transport.link;

import java.util.Objects;

/** A member lab, as an inviter describes it to a new one. */
public record KnownLab(String chainPem, String address) {
    public KnownLab {
        Objects.requireNonNull(chainPem);
        Objects.requireNonNull(address);
    }
}
