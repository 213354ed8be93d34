package org.favorgrid.transport.link;

import java.util.List;
import java.util.Objects;

/**
 * The answer to an applicant.
 *
 * @param labs for a lab: all members, the inviter included
 */
public record Admitted(String chainPem, List<KnownLab> labs) {
    public Admitted {
        Objects.requireNonNull(chainPem);
        labs = List.copyOf(labs);
    }
}
