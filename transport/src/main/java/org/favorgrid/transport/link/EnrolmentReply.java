package org.favorgrid.transport.link;

import java.util.List;
import java.util.Objects;

/**
 * The answer to an applicant.
 *
 * @param labs for a lab: all members, the inviter included
 */
public record EnrolmentReply(String chainPem, List<IntroducedLab> labs) {
    public EnrolmentReply {
        Objects.requireNonNull(chainPem);
        labs = List.copyOf(labs);
    }
}
