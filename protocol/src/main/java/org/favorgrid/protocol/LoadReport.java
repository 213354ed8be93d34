package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/** A lab's load, signed with that lab's key so that others can pass it on. It also shows that the lab is online. */
public record LoadReport(LabId lab, ContactVersion version, LabLoad load, Bytes signature) {
    public static final int MAX_SIGNATURE_BYTES = 64;

    public LoadReport {
        Require.that(signature.array().length <= MAX_SIGNATURE_BYTES, "a signature is too long");
    }
}
