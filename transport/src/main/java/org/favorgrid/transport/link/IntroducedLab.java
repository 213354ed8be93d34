package org.favorgrid.transport.link;

import java.util.Objects;

/** A member lab, as an inviter describes it to a new one. */
public record IntroducedLab(String chainPem, String address) {
    public IntroducedLab {
        Objects.requireNonNull(chainPem);
        Objects.requireNonNull(address);
    }
}
