package org.favorgrid.transport.link;

import java.util.List;
import java.util.Objects;

/**
 * The peer's answer to a request to enrol or to renew a certificate.
 *
 * @param labs for a lab: all members, the inviter included
 */
public record EnrolmentReply(String chainPem, List<IntroducedLab> labs) {
    public EnrolmentReply {
        Objects.requireNonNull(chainPem);
        labs = List.copyOf(labs);
    }
}
